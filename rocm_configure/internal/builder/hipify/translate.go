package hipify

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/compile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// Translate has a translator turn a CUDA file, or those of a directory, into HIP.
type Translate struct {
	compile.Extensions
	Source       string `flag:"source"`
	InRepository string `flag:"in-repository"`
	// Compiled is set where the source is in srcs, so that only ROCm's clang reads it if it is C++.
	Compiled bool `flag:"compiled"`
	// Translator is a program, or with Perl a script for that.
	Translator string `flag:"translator"`
	Perl       bool   `flag:"perl"`
}

// Run translates each file.
func (a *Translate) Run(e *driver.Env) error {
	if info, err := os.Stat(a.Source); err == nil && !info.IsDir() {
		return a.translateFile(e, "")
	}
	names, err := files.Below(a.Source)
	for i := 0; i < len(names) && err == nil; i++ {
		err = a.translateFile(e, names[i])
	}
	return err
}

func (a *Translate) translateFile(e *driver.Env, name string) error {
	source, output := filepath.Join(a.Source, name), filepath.Join(e.Output, name)
	content, err := os.ReadFile(source)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(output), 0o777)); err != nil {
		return err
	}
	if isAssembly := compile.HasExtension(source, a.CExtensions) && filepath.Ext(source) != ".c"; !isAssembly {
		translation, err := a.call(e, source)
		if err != nil {
			return err
		}
		if len(translation) == 0 && len(bytes.TrimSpace(content)) > 0 {
			return fmt.Errorf("%s has printed nothing for %s. The program in --@rules_rocm//rocm:hipify must print the translation of the file that it is given", a.Translator, source)
		}
		file := File{Path: source, InRepository: filepath.Join(a.InRepository, name), OnlyForHIP: a.Compiled && compile.HasExtension(source, a.HIPExtensions)}
		content = []byte(file.Finish(string(content), string(translation)))
	}
	return os.WriteFile(output, content, 0o666)
}

func (a *Translate) call(e *driver.Env, source string) ([]byte, error) {
	cmd := exec.Command("./"+a.Translator, source)
	if a.Perl {
		if cmd = exec.Command("perl", a.Translator, source); cmd.Err != nil {
			return nil, fmt.Errorf("%s has hipify = True, and hipify-perl needs Perl, which is not on the build's PATH. "+
				"Install the package perl, or add its directory with --action_env=PATH=", e.Label)
		}
		// Its messages then come in one order.
		cmd.Env = append(os.Environ(), "PERL_HASH_SEED=0", "LC_ALL=C")
	}
	var messages bytes.Buffer
	cmd.Stderr = &messages
	translation, err := cmd.Output()
	fmt.Fprint(e.Messages, Messages(messages.String()))
	if err != nil {
		return nil, fmt.Errorf("%s does not translate %s: %w", a.Translator, source, err)
	}
	return translation, nil
}
