package link

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
)

// Embed makes an object that holds a bundle or a code object as an array.
type Embed struct {
	Code   string `flag:"code"`
	Symbol string `flag:"symbol"`
}

// Run refuses code that the runtime could not load.
func (a *Embed) Run(e *driver.Env) error {
	content, err := os.ReadFile(a.Code)
	if err != nil {
		return err
	}
	file, err := offload.Inspect(a.Code)
	if err != nil && !errors.Is(err, offload.ErrFormat) {
		return err
	}
	if len(file.Bundles) == 0 || !offload.IsBundle(content) && !isCodeObject(content) {
		return fmt.Errorf("%s embeds %s, which is neither a bundle nor a linked code object. Give it to a hip_code_object first", e.Label, a.Code)
	}
	return hostlib.Add(e.Runner, e.MachineOptions(), fatbin.Embedding(a.Code, a.Symbol), e.Output)
}

// isCodeObject reports whether the runtime can load this as it is.
func isCodeObject(content []byte) bool {
	f, err := elf.NewFile(bytes.NewReader(content))
	return err == nil && f.Machine == elf.EM_AMDGPU && f.Type == elf.ET_DYN
}
