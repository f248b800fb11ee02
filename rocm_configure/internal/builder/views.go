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

// view is a readable form of device code. Its action has the arguments of the real compile or link.
type view struct {
	extension string
	// emit has the compiler proper write it, and linkOption has the linker leave it in files that match saved.
	emit, linkOption string
	saved            *regexp.Regexp
}

var (
	// Up to LLVM 16, the linker writes the assembly in place of its output.
	assembly = view{".s", "-S", "--lto-emit-asm", regexp.MustCompile(`\.lto(\.\d+)?\.s$|/linked$`)}
	llvmIR   = view{".ll", "-emit-llvm", "--save-temps", regexp.MustCompile(`\.0\.4\.opt\.bc$`)}
)

// show writes a view beside the output of the real action.
func (r *request) show(v view) error {
	r.output, r.unused = strings.TrimSuffix(r.output, filepath.Ext(r.output))+v.extension, ""
	// A view's text has places in the source, which a precompiled header would number otherwise.
	r.precompiled = nil
	for i, s := range r.sections {
		r.sections[i].words = clang.Parse(s.words).Without("-save-temps", "--save-temps").Words()
	}
	if r.source == "" {
		jobs, err := r.planLink(r.targets[0], "-Xoffload-linker", v.linkOption)
		if err != nil {
			return err
		}
		return r.showLink(v, jobs, r.code, r.output)
	}
	return r.eachUnit(func(u clang.Unit) error {
		if r.isForC(u.Source) {
			return nil
		}
		if r.shards > 0 {
			u.Output = strings.TrimSuffix(u.Output, ".o") + v.extension
		}
		return r.showUnit(v, u)
	})
}

func (r *request) showUnit(v view, u clang.Unit) error {
	jobs, err := r.planDevice(r.targets[0], u, "-c", "-Xoffload-linker", v.linkOption)
	if err != nil {
		return err
	}
	// With the new driver, the link makes the machine code even without rdc.
	last := &jobs.compiles[len(jobs.compiles)-1]
	byLink := !r.rdc && !slices.Contains(*last, "-emit-obj")
	if !byLink {
		*last = last.Replace("-emit-obj", v.emit).Replace("-emit-llvm-bc", v.emit).Replace("-emit-llvm-uselists").Replace(jobs.compiled(), u.Output)
	}
	if err := r.compile(jobs.compiles); err != nil {
		return fmt.Errorf("%s does not compile for %s: %w", u.Source, r.targets[0], err)
	}
	if byLink {
		return r.showLink(v, jobs, []string{jobs.compiled()}, u.Output)
	}
	return nil
}

// showLink runs a link for what it leaves behind. That may end without a code object.
func (r *request) showLink(v view, jobs deviceJobs, bitcode []string, output string) (err error) {
	if len(bitcode) == 0 {
		if bitcode, err = r.emptyBitcode(jobs); err != nil {
			return err
		}
	}
	var printed bytes.Buffer
	quiet := *r
	quiet.Messages = &printed
	linkErr := quiet.link(jobs, bitcode, filepath.Join(r.Dir, "linked"))

	// The linker may split the code into parts.
	var parts [][]byte
	err = filepath.WalkDir(r.Dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !v.saved.MatchString(path) {
			return err
		}
		text, err := r.asText(jobs, path)
		parts = append(parts, text)
		return errors.Join(err, os.Remove(path))
	})
	if err != nil || len(parts) == 0 {
		return errors.Join(fmt.Errorf("the device link of %s for %s left no %s file\n%s", r.label, r.targets[0], v.extension, &printed), linkErr, err)
	}
	return os.WriteFile(output, slices.Concat(parts...), 0o666)
}

func (r *request) asText(jobs deviceJobs, path string) ([]byte, error) {
	if filepath.Ext(path) != ".bc" {
		return os.ReadFile(path)
	}
	return r.Disassemble(jobs.compiles[0], path)
}
