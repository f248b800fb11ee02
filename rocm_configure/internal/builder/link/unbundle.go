package link

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
)

// Unbundle takes the relocatable device code out of prebuilt archives and objects. As with hipcc, that of every
// member goes into the device link. Its output is their fatbin.Units. No other file leaves a trace, so its edit runs no link.
type Unbundle struct {
	Files []string `flag:"file"`
	// Required are those of Files that are of no use without such code.
	Required []string `flag:"required"`
	// Directories take the code for each of Targets. A file may lack those in LeftOut.
	Targets     []string `flag:"offload-arch"`
	Directories []string `flag:"directory"`
	LeftOut     []string `flag:"left-out"`
}

// notInFileName matches what a linker or its file of arguments might not take as part of a name.
var notInFileName = regexp.MustCompile(`[^\w.()+-]`)

// Run fills the directories.
func (a *Unbundle) Run(e *driver.Env) error {
	units, count := fatbin.NewUnits(), 0
	for _, path := range a.Files {
		var problem error
		err := offload.EachUnit(path, func(unit offload.Unit) error {
			name := path
			if unit.Member != "" {
				name += "(" + filepath.Base(unit.Member) + ")"
			}
			if unit.File != "" && len(files.NotAmong([]string{unit.File}, e.Inputs)) > 0 {
				problem = fmt.Errorf("%s is a thin archive, and Bazel would not see the device code in its member %s change. Add that to additional_linker_inputs", path, unit.Member)
				return problem
			}
			count++
			// The number keeps the order. The name is for the linker's messages.
			file := fmt.Sprintf("%06d-%.200s.o", count, notInFileName.ReplaceAllString(filepath.Base(name), "_"))
			if units.Libraries[path], problem = true, a.writeCode(e, unit, name, file); problem != nil {
				return problem
			}
			return addHostObject(units, unit)
		})
		switch {
		case problem != nil:
			return problem
		case err != nil:
			return err
		case slices.Contains(a.Required, path) && !units.Libraries[path]:
			return fmt.Errorf("%s has %s in its srcs, which has no relocatable device code. Compile that with -fgpu-rdc", e.Label, path)
		}
	}
	return files.WriteJSON(e.Output, units)
}

func addHostObject(units fatbin.Units, unit offload.Unit) error {
	content, err := io.ReadAll(unit.Object)
	if err != nil {
		return err
	}
	object, err := elffile.ParseObject(content)
	if err != nil {
		return err
	}
	return units.Add(object)
}

func (a *Unbundle) writeCode(e *driver.Env, unit offload.Unit, name, file string) error {
	var all []prebuiltCode
	for _, code := range unit.Code {
		all = append(all, prebuiltCode{name, code.Target})
	}
	for i, target := range a.Targets {
		built, err := gpu.ParseTarget(target)
		if err != nil {
			return err
		}
		best := bestFor(built, all)
		if len(best) == 0 && !slices.Contains(a.LeftOut, target) {
			return lacksCode(e, built, all)
		}
		// An object that `ld -r` has made of several has an image of each.
		for part, index := range best {
			code := unit.Code[index].Content
			content, err := io.ReadAll(io.NewSectionReader(code, 0, code.Size()))
			path := filepath.Join(a.Directories[i], file)
			if part > 0 {
				path += fmt.Sprintf(".%03d.o", part)
			}
			if err := errors.Join(err, os.MkdirAll(a.Directories[i], 0o777), os.WriteFile(path, content, 0o666)); err != nil {
				return err
			}
		}
	}
	return nil
}
