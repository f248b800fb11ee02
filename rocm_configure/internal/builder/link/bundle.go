package link

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/compile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// Bundle writes a bundle of device code or, given a unit's host object, that object with the bundle in it.
type Bundle struct {
	bundleFlags
	Object string `flag:"object"`
	// CExtensions are given where Object and Code are directories.
	CExtensions string `flag:"c-extensions"`
}

// Run writes the bundle, the object, or a directory of objects.
func (a *Bundle) Run(e *driver.Env) error {
	switch {
	case a.CExtensions != "":
		return a.fillEach(e)
	case a.Object != "":
		return a.fill(e, a.Object, a.Code, e.Output)
	}
	content, err := a.pack(e, a.Code)
	if err != nil {
		return err
	}
	return os.WriteFile(e.Output, content, 0o666)
}

func (a *Bundle) fillEach(e *driver.Env) error {
	names, err := files.Below(a.Object)
	if err != nil {
		return err
	}
	for _, name := range names {
		object, output := filepath.Join(a.Object, name), filepath.Join(e.Output, name)
		var code []string
		for _, directory := range a.Code {
			code = append(code, filepath.Join(directory, name))
		}
		if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
			return err
		}
		if compile.HasExtension(strings.TrimSuffix(name, ".o"), a.CExtensions) {
			err = files.Copy(object, output)
		} else {
			err = a.fill(e, object, code, output)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
