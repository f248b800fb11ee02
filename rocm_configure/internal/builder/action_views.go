package builder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

func init() {
	for name, v := range map[string]view{
		// Up to LLVM 16, the linker writes the assembly in place of its output.
		"Assembly": {".s", "-S", "--lto-emit-asm", regexp.MustCompile(`\.lto(\.\d+)?\.s$|/linked$`)},
		"Ir":       {".ll", "-emit-llvm", "--save-temps", regexp.MustCompile(`\.0\.4\.opt\.bc$`)},
	} {
		actions["Hip"+name] = func() action { return &compileView{view: v} }
		actions["HipLinked"+name] = func() action { return &linkView{view: v} }
	}
}

// view is a readable form of device code. Its action has the arguments of the real compile or link, and writes beside their output.
type view struct {
	extension string
	// emit has the compiler proper write it, and linkOption has the linker leave it in files that match saved.
	emit, linkOption string
	saved            *regexp.Regexp
}

func (v view) beside(output string) string {
	return strings.TrimSuffix(output, filepath.Ext(output)) + v.extension
}

func withoutSavedFiles(all sections) (kept sections) {
	for _, s := range all {
		kept = append(kept, section{s.origin, clang.Parse(s.args).Without("-save-temps", "--save-temps", "-ftime-trace=").Args()})
	}
	return kept
}

// plainly returns the flags for a compile that takes no shortcut. A view has places in the source, which a precompiled header would number otherwise.
func (f compileFlags) plainly() compileFlags {
	f.OwnPCH, f.SharedPCH, f.UnusedList, f.SplitCheck = "", "", "", ""
	return f
}

// compileView is the view of a deviceCompile.
type compileView struct {
	view
	deviceCompile
}

func (a *compileView) run(e *env) error {
	c := a.call(e)
	c.sections = withoutSavedFiles(c.sections)
	return a.eachUnit(e, a.beside(e.Output), func(u unit) error {
		if a.Shards > 0 {
			u.Output = a.beside(u.Output)
		}
		s, err := e.planDevice(c, a.Target, u, "-c", "-Xoffload-linker", a.linkOption)
		if err != nil {
			return err
		}
		// With the new driver, the link makes the machine code even without rdc.
		last := &s.Compiles[len(s.Compiles)-1]
		byLink := !a.RDC && !slices.Contains(*last, "-emit-obj")
		if !byLink {
			*last = last.Replace("-emit-obj", a.emit).Replace("-emit-llvm-bc", a.emit).Replace("-emit-llvm-uselists").Replace(s.compiled(), u.Output)
		}
		if _, err := a.plainly().compile(e, a.Source, s.Compiles); err != nil {
			return fmt.Errorf("%s does not compile for %s: %w", u.Source, a.Target, err)
		}
		if byLink {
			return a.ofLink(e.Runner, s, a.Target, []string{s.compiled()}, u.Output)
		}
		return nil
	}, nil)
}

// linkView is the view of a deviceLink.
type linkView struct {
	view
	deviceLink
}

func (a *linkView) run(e *env) error {
	s, err := e.planLink(withoutSavedFiles(e.sections), a.Target, "-Xoffload-linker", a.linkOption)
	if err != nil {
		return err
	}
	bitcode, err := s.orEmpty(e.Runner, a.Code)
	if err != nil {
		return err
	}
	return a.ofLink(e.Runner, s, a.Target, bitcode, a.beside(e.Output))
}

// ofLink runs a link for what it leaves behind. That may end without a code object.
func (v view) ofLink(r clang.Runner, s steps, target string, bitcode []string, output string) error {
	var printed bytes.Buffer
	r.Messages = &printed
	linkErr := s.link(r, bitcode, filepath.Join(r.Dir, "linked"))

	// The linker may split the code into parts.
	var parts [][]byte
	err := filepath.WalkDir(r.Dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !v.saved.MatchString(path) {
			return err
		}
		text, err := os.ReadFile(path)
		if filepath.Ext(path) == ".bc" {
			text, err = r.Disassemble(s.Compiles[0], path)
		}
		parts = append(parts, text)
		return errors.Join(err, os.Remove(path))
	})
	if err != nil || len(parts) == 0 {
		return errors.Join(fmt.Errorf("the device link of %s for %s left no %s file\n%s", s.Label, target, v.extension, &printed), linkErr, err)
	}
	return os.WriteFile(output, slices.Concat(parts...), 0o666)
}
