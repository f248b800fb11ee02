package pch

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// Compile runs a job, which lists its reads, from the header. With Unfit it has printed nothing, and the job must run as it is.
// keepsBitcode says that the job's bitcode is a result, and no step on the way to machine code. If it makes bitcode, module is its text.
func (h *Header) Compile(r clang.Runner, job clang.Job, keepsBitcode bool) (module []byte, err error) {
	if loss := h.objection(r, job); loss != "" {
		return nil, Unfit(loss)
	}
	printed, err := r.Capture(h.into(job), "")
	if err != nil {
		return nil, Unfit("clang refuses it")
	}
	// clang knows the header's files by their absolute paths, and has forgotten what included them.
	if names(printed, "<built-in>") || slices.ContainsFunc(h.Read, func(f File) bool { return names(printed, f.Path) }) {
		return nil, Unfit("a warning names a file that is included first")
	}
	read, err := r.Reads(job.Value("-dependency-file"))
	if err != nil {
		return nil, err
	}
	if h.mayMissMacros(printed, read) {
		return nil, Unfit("the source may need one of its pragmas")
	}
	result, err := os.ReadFile(job.Value("-o"))
	if err != nil {
		return nil, Unfit("an option keeps clang from making code")
	}
	isBitcode := bytes.HasPrefix(result, []byte("BC\xc0\xde"))
	if isBitcode {
		if module, err = r.Disassemble(job, job.Value("-o")); err != nil {
			return nil, err
		}
		result = module
	}
	switch {
	case bytes.Contains(result, []byte(clang.WorkingDir)):
		return nil, Unfit("the code would name one of its files by another path")
	case isBitcode && keepsBitcode && bytes.Contains(result, []byte("!srcloc")):
		return nil, Unfit("the bitcode would give inline assembly another place")
	}
	fmt.Fprint(r.Messages, printed)
	return module, nil
}

// names reports whether a message is about a place in the file, in any of clang's formats.
func names(messages, path string) bool {
	base := filepath.Base(path)
	return strings.Contains(messages, base+":") || strings.Contains(messages, base+"(") || strings.Contains(messages, base+" +")
}
