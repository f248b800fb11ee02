package pch

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// clang does not save the stacks of push_macro and of diagnostic push. Its own header and the C++ library's leave
// something on both. That matters only to a source with one pop too many.

// failedPop is in clang's warning about an empty stack. The macro follows it, in quotes.
const failedPop = " could not pop"

// deepestPush is far more than headers leave open.
const deepestPush = 16

// pops returns source that empties the stacks, with a warning for each pop that finds nothing. A pop may switch the warnings off.
func pops(macros []string) string {
	text := strings.Repeat("#pragma clang diagnostic warning \"-Wunknown-pragmas\"\n#pragma clang diagnostic pop\n", deepestPush)
	text += "#pragma clang diagnostic warning \"-Wignored-pragmas\"\n"
	for _, name := range macros {
		text += fmt.Sprintf("#pragma pop_macro(%q)\n", name)
	}
	return text
}

// keepMacros records the pops that fail only with the headers, and the macros that a source must not name. A project's
// header must add no such pop: its sources may count on its pushes.
func keepMacros(chain []*Header, lost, annotated []string) error {
	if h := chain[0]; h.IsOwn() && len(minus(lost, h.base.LostPushes)) > 0 {
		return Unfit("it has a pragma's push without the pop, which clang would forget")
	}
	macros := annotated
	for _, stack := range lost {
		if quoted := strings.Split(stack, "'"); len(quoted) > 1 {
			macros = append(macros, quoted[1])
		}
	}
	for _, h := range chain {
		h.LostPushes, h.WatchedMacros = lost, macros
	}
	return nil
}

func minus(all, some []string) []string {
	rest := slices.Clone(all)
	for _, item := range some {
		if at := slices.Index(rest, item); at >= 0 {
			rest = slices.Delete(rest, at, at+1)
		}
	}
	return rest
}

// mayMissMacros reports whether a compile that printed this, and read these files, may have needed a push or a macro's warning.
func (h *Header) mayMissMacros(printed string, read []string) bool {
	inHeader := h.Files()
	return strings.Contains(printed, failedPop) || len(h.WatchedMacros) > 0 && slices.ContainsFunc(read, func(path string) bool {
		if slices.Contains(inHeader, clang.FromWorkingDir(path)) || strings.HasSuffix(path, ".pch") {
			return false
		}
		content, err := os.ReadFile(path)
		return err != nil || slices.ContainsFunc(h.WatchedMacros, func(name string) bool { return strings.Contains(string(content), name) })
	})
}
