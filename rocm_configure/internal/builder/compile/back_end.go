package compile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/split"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// BackEnd makes machine code of a module. It has no source, header or macro, so an edit that leaves the module
// as it was finds this action in any cache. It prints nothing: only the source says which messages count.
type BackEnd struct {
	Module string `flag:"module"`
	// Code takes the machine code, and Report the progress.
	Code   string `flag:"code"`
	Report string `flag:"report"`
}

// Run runs the steps that the front end has left, if it has left any.
func (a *BackEnd) Run(e *driver.Env) error {
	done, err := readProgress(a.Module)
	if err == nil && done.Steps != nil {
		done, err = a.makeCode(e, *done.Steps)
	}
	if err == nil && !done.HasCode {
		err = os.WriteFile(a.Code, nil, 0o666)
	}
	return errors.Join(err, files.WriteJSON(a.Report, done))
}

func readProgress(module string) (p progress, err error) {
	file, err := os.Open(module)
	if err != nil {
		return p, err
	}
	defer file.Close()
	comment, err := bufio.NewReader(file).ReadBytes('\n')
	return p, errors.Join(err, json.Unmarshal(bytes.TrimPrefix(comment, []byte(";")), &p))
}

// makeCode leaves a failure to the next action, since a pragma may spare the source an error.
func (a *BackEnd) makeCode(e *driver.Env, s driver.Steps) (progress, error) {
	llvm, err := e.LLVMDir()
	if err != nil {
		return progress{}, err
	}
	s = s.Replacing(llvmMark, llvm)
	warnings, other, err := split.RunBackEnd(e.Runner, s.Compiles[0])
	var linkPrinted bytes.Buffer
	e.Messages = &linkPrinted
	if err == nil && other == "" {
		err = s.Finish(e.Runner, false, a.Code)
	}
	switch {
	case driver.WasKilled(err):
		return progress{}, err
	case err != nil:
		return progress{}, nil
	case other != "":
		return progress{Obstacle: "only the source can tell what becomes of the back end's message \"" + other + "\""}, nil
	}
	return progress{HasCode: true, Warnings: warnings, LinkMessages: linkPrinted.String()}, nil
}
