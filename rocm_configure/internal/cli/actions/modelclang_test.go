package actions

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// The test's own binary stands in for LLVM's programs, under their names. Its host code is C, which gcc
// compiles. Its device code is the source's text, behind the name of the GPU.
var modelPrograms = map[string]func(args []string) error{"clang": modelClang, "lld": modelDeviceLinker, "ld.lld": func(args []string) error { return become("ld", args...) }}

func TestMain(m *testing.M) {
	program := modelPrograms[filepath.Base(os.Args[0])]
	if program == nil {
		os.Exit(m.Run())
	}
	if err := program(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func become(program string, args ...string) error {
	path, err := exec.LookPath(program)
	if err != nil {
		return err
	}
	return syscall.Exec(path, append([]string{program}, args...), os.Environ())
}

func modelClang(args []string) error {
	switch args[0] {
	case "-###":
		return modelDriver(clang.Parse(args[1:]), append(clang.Job{""}, args...))
	case "-cc1":
		return modelCompiler(os.Args)
	}
	return become("gcc", args...)
}

// modelDriver prints the jobs of the old offload driver. It knows no option that starts with -fgcc or -fno-tree.
func modelDriver(options clang.Options, call clang.Job) error {
	if unknown := options.Last("-fgcc", "-fno-tree"); unknown != "" {
		return fmt.Errorf("unknown argument: '%s'", unknown)
	}
	source, temporary := call.Input(), os.Getenv("TMPDIR")
	if at := slices.Index(call, "hip"); at >= 0 {
		source = call[at+1]
	}
	compile := func(more ...string) {
		job := slices.Concat(clang.Job{os.Args[0], "-cc1"}, options.Only("-D", "-I", "-ffast").Args(), more, []string{"-x", "hip", source})
		fmt.Fprintln(os.Stderr, job)
	}
	if file := options.Last("--config="); file != "" {
		fmt.Fprintln(os.Stderr, "Configuration file:", strings.TrimPrefix(file, "--config="))
	}
	gpu := strings.TrimPrefix(options.Last("--offload-arch="), "--offload-arch=")
	if gpu == "" {
		compile("-triple", "x86_64-linux-gnu", "-emit-obj", "-o", call.Value("-o"))
		return nil
	}
	emit := "-emit-obj"
	if options.Last("-fgpu-rdc", "-fno-gpu-rdc") == "-fgpu-rdc" {
		emit = "-emit-llvm-bc"
	}
	compile("-triple", "amdgcn-amd-amdhsa", "-target-cpu", gpu, emit, "-o", temporary+"/device.o")
	fmt.Fprintln(os.Stderr, slices.Concat(clang.Job{filepath.Dir(os.Args[0]) + "/lld", "-o", temporary + "/linked.o", temporary + "/device.o"}, call.Values("-Xoffload-linker")))
	return nil
}

func modelCompiler(job clang.Job) error {
	options := clang.Parse(job).Only("-D", "-I").Args()
	if file := job.Value("-dependency-file"); file != "" {
		options = append(options, "-MD", "-MF", file, "-MT", "reads")
	}
	if slices.Contains(options, "-DUNLOADABLE") {
		return errors.New("llvm/bin/ld.lld: error while loading shared libraries: libxml2.so.2: cannot open shared object file")
	}
	if slices.Contains(options, "-DKILLED") {
		return syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	if slices.Contains(job, "-E") {
		return become("gcc", append(options, "-DDEVICE", "-E", "-x", "c", job.Input(), "-o", job.Value("-o"))...)
	}
	if !job.ForHost() {
		return modelDeviceCompiler(job, options)
	}
	if bundle := job.Value("-fcuda-include-gpubinary"); bundle != "" {
		content, err := os.ReadFile(bundle)
		if err != nil {
			return err
		}
		options = append(options, "-DBUNDLE="+strconv.Quote(string(content)))
	}
	for _, header := range job.Values("-include") {
		options = append(options, "-include", header)
	}
	return become("gcc", append(options, "-c", "-x", "c", job.Input(), "-o", job.Value("-o"))...)
}

// modelDeviceCompiler's back end has an error for the word wrong. It names the source only if it has read that.
func modelDeviceCompiler(job clang.Job, options []string) error {
	text, err := os.ReadFile(job.Input())
	place := "<unknown>"
	if job.Value("-x") == "ir" {
		_, text, _ = bytes.Cut(text, []byte("gfx90a: "))
	} else {
		place = job.Input()
		text, err = exec.Command("gcc", append(options, "-DDEVICE", "-E", "-P", "-x", "c", job.Input())...).CombinedOutput()
	}
	if err != nil {
		return errors.New(string(text))
	}
	form := clang.Parse(job).Without("-emit-llvm-uselists").Last("-emit-", "-S")
	switch {
	case slices.Contains(job, "-disable-llvm-passes"):
	case bytes.Contains(text, []byte("wrong")):
		return errors.New(place + ": no such instruction")
	}
	return os.WriteFile(job.Value("-o"), fmt.Appendf(nil, "%s %s: %s", form, job.Value("-target-cpu"), text), 0o666)
}

// modelDeviceLinker joins its inputs. Asked for assembly, it writes that in place of its output, as LLVM 16 does.
func modelDeviceLinker(args []string) error {
	var code []byte
	for _, arg := range args[2:] {
		if arg == "--lto-emit-asm" {
			code = append(code, "as assembly"...)
			continue
		}
		content, err := os.ReadFile(arg)
		if err != nil {
			return err
		}
		code = append(code, content...)
	}
	return os.WriteFile(args[1], code, 0o666)
}
