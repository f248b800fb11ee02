package compile

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/split"
)

// progress is how far a split compile has got. The front end writes it as a comment ahead of the module, and
// the back end as its report. It is all of the sources that enters the key of the next action.
type progress struct {
	// Steps are left for the back end, if it can start from the module.
	Steps *driver.Steps `json:",omitempty"`
	// HasCode says that the back end has run those, with these messages.
	HasCode      bool            `json:",omitempty"`
	Warnings     []split.Warning `json:",omitempty"`
	LinkMessages string          `json:",omitempty"`
	// Digest stands for the module where an option needs the source: that is compiled again whenever the digest changes.
	Digest string `json:",omitempty"`
	// Obstacle says why the source must be compiled in one call after any edit. ReadsFiles is set if that is its assembly.
	Obstacle   string `json:",omitempty"`
	ReadsFiles bool   `json:",omitempty"`
}

// llvmMark stands for LLVM's directory in the steps, since that of a pinned compiler differs between checkouts.
const llvmMark = "\x00"

// FrontEnd starts a split compile.
type FrontEnd struct {
	Compile
	// Module takes the input of the back end, and Log what the compiler has printed.
	Module string `flag:"module"`
	Log    string `flag:"log"`
}

// Run turns the source into a module, and says what is left to do.
func (a *FrontEnd) Run(e *driver.Env) error {
	u := driver.Unit{Source: a.Source, Output: e.Output, ID: a.ID}
	s, err := a.plan(e, u)
	if err != nil {
		return err
	}
	fmt.Fprint(e.Messages, s.Warnings)
	var printed bytes.Buffer
	e.Messages = io.MultiWriter(e.Messages, &printed)
	next, module, err := a.divide(e, s)
	if err != nil {
		return a.failure(e, u, err)
	}
	comment, err := json.Marshal(next)
	return errors.Join(err, os.WriteFile(a.Module, slices.Concat([]byte(";"), comment, []byte("\n"), module), 0o666), os.WriteFile(a.Log, printed.Bytes(), 0o666), a.listUnread(e))
}

// divide returns no module unless the back end is to start from it.
func (a *FrontEnd) divide(e *driver.Env, s driver.Steps) (next progress, module []byte, err error) {
	job := s.Compiles[0]
	backEnd, unknown := a.backEndJob(e, s)
	switch {
	case len(s.Compiles) > 1:
		return progress{Obstacle: "clang compiles in several steps, as with -save-temps"}, nil, nil
	case split.MustRun(job) != "":
		return progress{Obstacle: split.MustRun(job) + " asks for a whole compile"}, nil, nil
	case unknown != "" && a.UnusedList == "":
		return progress{Obstacle: "it is a test, and has " + unknown + ". Move its kernels into a library"}, nil, nil
	}
	if err := a.runJobs(e, split.FrontEnd(job, a.Module)); err != nil {
		return next, nil, err
	}
	if module, err = os.ReadFile(a.Module); err != nil {
		return next, nil, err
	}
	if reads, named := clang.AssemblyReads(job, split.AssemblyOfModule(module)); reads {
		next = progress{Obstacle: "the inline assembly of " + a.Source + " may read files", ReadsFiles: true}
		return next, nil, e.CheckNamedFiles("Its assembly", named, a.Source)
	}
	module = split.WithoutLocations(module)
	if unknown != "" {
		source := a.preprocess(e, s)
		if source == nil {
			return progress{Obstacle: "clang cannot preprocess " + a.Source + " on its own"}, nil, nil
		}
		return progress{Digest: fmt.Sprintf("%x %x", sha256.Sum256(module), source.WarningState())}, nil, nil
	}
	llvm, err := e.LLVMDir()
	// The object itself is another action's.
	s.Compiles = []clang.Job{backEnd.Replace(e.Output, e.Dir+"/host.o")}
	s = s.Replacing(llvm, llvmMark)
	return progress{Steps: &s}, module, err
}

// backEndJob also names what keeps that job from being exact, if anything does.
func (a *FrontEnd) backEndJob(e *driver.Env, s driver.Steps) (job clang.Job, unknown string) {
	checked := e.Compat.Device
	if a.Target == "" {
		checked = e.Compat.Host
	}
	job, options := split.BackEnd(s.Compiles[0], a.Module)
	options = slices.DeleteFunc(options, func(option string) bool { return slices.Contains(checked.Defaults, option) })
	switch {
	case len(options) > 0:
		return job, "the option " + options[0]
	case s.LinkReadsMore():
		return job, "further inputs of the device link"
	case !checked.Same:
		return job, "a clang whose back end needs the source"
	}
	return job, ""
}
