package builder

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/compdb"
)

// writeCommands tells an editor how the target's files are compiled: for its first GPU, or without one for the host.
func (r *request) writeCommands() error {
	var sources, headers []string
	for _, file := range r.files {
		if hasExtension(file, r.extensions.hip) {
			sources = append(sources, file)
		} else if hasExtension(file, r.extensions.header) {
			headers = append(headers, file)
		}
	}
	// The editor's clang has headers of its own, which that of the facts would clash with.
	if at := slices.Index(r.facts.Flags, "-isystem"); at >= 0 {
		r.facts.Flags = slices.Delete(r.facts.Flags, at, at+2)
	}
	arguments := r.editorArguments()
	commands := []compdb.Command{{Arguments: arguments, Sources: sources, Headers: headers}}
	if r.header != "" {
		// A header that is open on its own must not have been included already.
		inside := r.readFirst(arguments)
		isInside := func(header string) bool { return !slices.Contains(unread([]string{header}, inside), header) }
		r.header = ""
		commands[0].Headers = slices.DeleteFunc(slices.Clone(headers), isInside)
		commands = append(commands, compdb.Command{Arguments: r.editorArguments(), Headers: headers})
	}
	content, err := json.Marshal(commands)
	return errors.Join(err, os.WriteFile(r.output, content, 0o666))
}

func (r *request) editorArguments() []string {
	var options clang.Options
	if len(r.targets) > 0 {
		options = append(r.deviceOptions(r.targets[0]), clang.Option{"--cuda-device-only"}, clang.Option{"--offload-arch=" + r.targets[0]})
	} else {
		options = append(r.hostOptions(), clang.Option{"--cuda-host-only"})
	}
	return slices.Concat([]string{r.Path}, options.Words(), []string{"-nogpulib", "-x", "hip"})
}

// readFirst returns the files that are read ahead of any source, or nil if that fails.
func (r *request) readFirst(arguments []string) []string {
	u := clang.Unit{Source: os.DevNull}
	plan, _, err := r.plan(clang.Parse(arguments[1:]), u, "-E", u.Source, "-o", filepath.Join(r.Dir, "first"))
	reads := filepath.Join(r.Dir, "first.d")
	if err != nil {
		return nil
	}
	if _, err := r.Output(plan.Jobs[0].ListingReads(reads), ""); err != nil {
		return nil
	}
	files, _ := clang.ReadDependencies(reads)
	return files
}
