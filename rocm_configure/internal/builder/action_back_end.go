package builder

import (
	"bytes"
	"os"
	"regexp"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["HipBackEnd"] = func() action { return new(backEnd) } }

// backEnd makes machine code of a front end's bitcode. Without the source, clang cannot say
// where a message belongs. So this action prints none, and leaves them to diagnostics.
type backEnd struct {
	Prune bool `flag:"prune"`
}

// backEndResult is what backEnd writes.
type backEndResult struct {
	// Code is nil after an error.
	Code []byte
	// Printed says that the compiler had messages, and Warnings are the options that they name.
	Printed  bool
	Warnings []string
	// LinkMessages follow those. They stay as they are, since a link never has the source.
	LinkMessages string
}

var warningOption = regexp.MustCompile(`\[(-W[\w=-]+)\]`)

func (a *backEnd) run(e *env) error {
	var order backEndOrder
	if err := files.ReadJSON(e.Output+orderSuffix, &order); err != nil {
		return err
	}
	if a.Prune {
		// The order has the bitcode's digest, which stays the same when inline assembly only moves.
		if err := os.WriteFile(e.Output+backEndSuffix+unusedSuffix, []byte(e.Output+frontEndSuffix), 0o666); err != nil {
			return err
		}
	}
	llvm, err := e.llvmDir()
	if err != nil {
		return err
	}
	result, err := runBackEnd(e, order.Steps.replacing(llvmMark, llvm))
	if err != nil {
		return err
	}
	return files.WriteJSON(e.Output+backEndSuffix, result)
}

func runBackEnd(e *env, s steps) (result backEndResult, err error) {
	if len(s.Compiles) == 0 {
		result.Code, err = os.ReadFile(e.Output + frontEndSuffix)
		return result, err
	}
	var linkPrinted bytes.Buffer
	link, code := e.Runner, e.Dir+"/code"
	link.Messages = &linkPrinted
	printed, err := e.Capture(s.Compiles[0], "")
	if err == nil {
		err = s.finish(link, false, code)
	}
	if wasKilled(err) {
		return result, err
	} else if err != nil {
		return result, nil
	}
	for _, match := range warningOption.FindAllStringSubmatch(printed, -1) {
		result.Warnings = append(result.Warnings, match[1])
	}
	result.Printed, result.Warnings = printed != "", slices.Compact(slices.Sorted(slices.Values(result.Warnings)))
	result.LinkMessages = linkPrinted.String()
	result.Code, err = os.ReadFile(code)
	return result, err
}
