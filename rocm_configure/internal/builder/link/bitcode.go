package link

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
)

// Bitcode joins those of a target's .bc and .ll files that are for one GPU, with what they need of the device libraries.
type Bitcode struct {
	Target string   `flag:"offload-arch"`
	Files  []string `flag:"file"`
	ID     string   `flag:"id"`
	// Hint is a file to write. It names the files that this GPU does not get, for a link that then fails.
	Hint string `flag:"hint"`
}

// module is the bitcode of a file, or of one entry of a bundle.
type module struct {
	prebuiltCode
	path       string
	hasKernels bool
}

// Run writes the joined bitcode and the hint.
func (a *Bitcode) Run(e *driver.Env) error {
	built, err := gpu.ParseTarget(a.Target)
	if err != nil {
		return err
	}
	s, err := e.PlanDevice(driver.Call{Sections: driver.WithoutSavedFiles(e.Sections), Mode: e.Mode, RDC: true}, a.Target, driver.Unit{Source: os.DevNull, ID: a.ID}, "-c")
	if err != nil {
		return err
	}
	compile := s.Compiles[0].WithoutHeaders().Replace(s.Compiled(), e.Output).With("-disable-llvm-passes")

	var all []prebuiltCode
	var linked []string
	lacksKernels := false
	for i, path := range a.Files {
		modules, err := readModules(e.Runner, compile, path, filepath.Join(e.Dir, fmt.Sprint(i)), built)
		if err != nil {
			return err
		}
		for _, m := range modules {
			if all = append(all, m.prebuiltCode); m.target.LinksInto(built) {
				linked = append(linked, "-mlink-bitcode-file", m.path)
			} else {
				lacksKernels = lacksKernels || m.hasKernels
			}
		}
	}
	hint := ""
	if others := leftOutFor(built, all); len(others) > 0 {
		// A source may call a function only on the GPUs that have it. A kernel would be missed only at its launch.
		if lacksKernels {
			return lacksCode(e, built, others)
		}
		hint = fmt.Sprintf("If a symbol is undefined: %s, and not for %s.\n", describeCode(others), built)
	}
	// They come ahead of the device libraries, which give only what is needed by then.
	if err := e.Run(slices.Insert(compile, 2, linked...), ""); err != nil {
		return fmt.Errorf("the bitcode of %s does not link for %s: %w", e.Label, built, err)
	}
	return os.WriteFile(a.Hint, []byte(hint), 0o666)
}

// readModules returns those of a file. The ones that it must write start with stem.
func readModules(r clang.Runner, compile clang.Job, path, stem string, built gpu.Target) ([]module, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if !offload.IsBundle(content) {
		m, err := readModule(r, compile, path, stem, content)
		return []module{m}, err
	}
	var modules []module
	var all []prebuiltCode
	err = offload.EachCode(path, func(target gpu.Target, code *io.SectionReader) error {
		content, err := io.ReadAll(code)
		m := module{prebuiltCode: prebuiltCode{path, target}, path: fmt.Sprintf("%s.%d.bc", stem, len(modules))}
		modules, all = append(modules, m), append(all, m.prebuiltCode)
		return errors.Join(err, os.WriteFile(m.path, content, 0o666))
	})
	if best := bestFor(built, all); len(best) > 0 {
		return modules[best[0] : best[0]+1], err
	}
	// A bundle is meant to have every GPU.
	for i := range modules {
		modules[i].hasKernels = true
	}
	return modules, err
}

func readModule(r clang.Runner, compile clang.Job, path, stem string, content []byte) (m module, err error) {
	m.name, m.path = path, path
	text := content
	switch {
	case bytes.HasPrefix(content, []byte("BC\xc0\xde")):
		text, err = disassemble(r, compile, path)
	case bytes.Contains(content, []byte("__CLANG_OFFLOAD_BUNDLE____START__")):
		err = errors.New("it is a bundle in text. Write it with --no-gpu-bundle-output, or as bitcode")
	default:
		m.path = stem + ".bc"
		err = r.Run(clang.Job{compile[0], "-cc1", "-triple", compile.Value("-triple"), "-Wno-override-module", "-emit-llvm-bc", "-disable-llvm-passes", "-o", m.path, "-x", "ir", path}, "")
	}
	if err == nil {
		m.target, m.hasKernels, err = readModuleText(text)
	}
	if err != nil {
		return m, fmt.Errorf("%s cannot be used as device code: %w", path, err)
	}
	return m, nil
}

// disassemble keeps a triple that names a GPU. clang replaces that of its input, but a link into a module for no GPU takes it over.
func disassemble(r clang.Runner, compile clang.Job, path string) ([]byte, error) {
	if triple := compile.Value("-triple"); strings.HasPrefix(triple, "amdgpu") {
		return r.Disassemble(compile.Replace(triple, "amdgpu-amd-amdhsa"), os.DevNull, "-mlink-bitcode-file", path)
	}
	return r.Disassemble(compile, path)
}
