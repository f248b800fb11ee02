// Package bridge does what the Starlark of rules_rocm asks of this program: the steps of its
// repository rules, and small build actions. The two are released together, so none of it is public.
package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/report"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// Command is the hidden command that leads here.
const Command = "internal"

var errMismatch = errors.New("this rocm_configure is of another release than rules_rocm. Build ROCM_CONFIGURE_TOOL again, or unset it")

// request is what a repository rule asks. Dir is the repository that it is making.
type request struct {
	Dir     string            `json:"dir"`
	Environ map[string]string `json:"environ"`
	Module  settings.Module   `json:"module"`
	// Bazel and Installs are for the context's repository.
	Bazel    string                     `json:"bazel"`
	Installs map[string]settings.Module `json:"installs"`
	// Watcher is set where Bazel is to watch no large file and no listing itself.
	Watcher *watcher `json:"watcher"`
	// Configuration, Clang and Program are for the crosstool's repository.
	Configuration string `json:"configuration"`
	Clang         string `json:"clang"`
	Program       string `json:"program"`
}

// response is the answer. The rule watches Inputs, shows Messages, and fails with Failure.
type response struct {
	Inputs   host.Inputs `json:"inputs"`
	Messages string      `json:"messages"`
	Failure  string      `json:"failure"`
	// Archive asks the rule to have this unpacked.
	Archive *settings.Archive `json:"archive"`
	// PublicArchive is the same, for messages and files.
	PublicArchive *settings.Archive `json:"public_archive"`
}

type step struct {
	request
	response
	host *host.Host
}

var steps = map[string]func(*step) error{
	"repository": (*step).makeRepository,
	"archive":    (*step).describeArchive,
	"context":    (*step).writeContext,
	"crosstool":  (*step).makeCrosstool,
}

// Run runs the step or action that args[0] names.
func Run(args []string) error {
	switch {
	case len(args) == 2 && args[0] == "call":
		return call(args[1])
	case len(args) == 2 && steps[args[0]] != nil:
		return runStep(steps[args[0]], args[1])
	case len(args) > 0 && actions[args[0]].run != nil && len(args) > actions[args[0]].leastArgs:
		return actions[args[0]].run(args[1:])
	}
	return errMismatch
}

// call runs an action whose arguments are a list in JSON, or in an @FILE of that. So no command line limits their length.
func call(list string) (err error) {
	var args []string
	if file, found := strings.CutPrefix(list, "@"); found {
		err = files.ReadJSON(file, &args)
	} else {
		err = json.Unmarshal([]byte(list), &args)
	}
	if err != nil {
		return err
	}
	return Run(args)
}

// runStep replaces the request in file with the response. Bazel keeps the bytes of a file as they
// are, and may recode those of arguments, variables and output.
func runStep(run func(*step) error, file string) error {
	var s step
	if err := files.ReadJSON(file, &s.request); err != nil {
		return err
	}
	s.host = host.New("", func(name string) (string, bool) {
		value, set := s.Environ[name]
		return value, set
	})
	if err := run(&s); err != nil {
		s.Failure = err.Error()
	}
	s.Inputs = s.host.Inputs()
	// Bazel knows by other means when one of its own repositories changes.
	inArchive := func(path string) bool {
		return s.Module.ArchiveRepository != "" && (host.Within(path, s.Module.ArchiveRepository) || host.Within(path, s.host.Real(s.Module.ArchiveRepository)))
	}
	s.Inputs.Paths = slices.DeleteFunc(s.Inputs.Paths, inArchive)
	s.Inputs.Listings = slices.DeleteFunc(s.Inputs.Listings, inArchive)
	maps.DeleteFunc(s.Inputs.Stamps, func(path, _ string) bool { return inArchive(path) })
	if s.Watcher != nil {
		if err := s.Watcher.take(&s.Inputs, s.host.Problems()); err != nil {
			return err
		}
	}
	s.Inputs.Paths = append(s.Inputs.Paths, slices.Sorted(maps.Keys(s.Inputs.Stamps))...)
	return files.WriteJSON(file, s.response)
}

func text(diagnostics diag.List) string {
	var b strings.Builder
	report.NewTerminal(&b, func(string) (string, bool) { return "", false }).Diagnostics(diagnostics)
	return strings.TrimSuffix(b.String(), "\n")
}

// tell passes diagnostics on to the user. Errors come as one, with all causes.
func (s *step) tell(given *settings.Settings, diagnostics diag.List) error {
	if diagnostics.Failed() {
		return fmt.Errorf("ROCm cannot be configured.\n%s\nTo see all that was found:\n    %s", text(diagnostics.Urgent()), given.DoctorCommand())
	}
	s.Messages = text(diagnostics.Urgent())
	return nil
}
