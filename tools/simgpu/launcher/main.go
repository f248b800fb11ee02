// Command launcher becomes a program that sees the stand-in GPU, and no other.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rules-rocm/rules_rocm/tools/simgpu"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("simgpu: ")
	var models []string
	for _, model := range simgpu.Models {
		models = append(models, model.Name)
	}
	if len(os.Args) < 3 || !slices.Contains(models, os.Args[1]) {
		log.Printf("usage: %s %s PROGRAM [ARGUMENT...]", simgpu.Launcher, strings.Join(models, "|"))
		os.Exit(2)
	}
	log.Print(launch(os.Args[1], os.Args[2:]))
	os.Exit(127)
}

// launch returns only if it fails.
func launch(model string, argv []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir := filepath.Dir(self)
	if strings.ContainsAny(dir, " :") {
		return fmt.Errorf("LD_PRELOAD cannot name a file in %q. Set XDG_CACHE_HOME to a path with no space or colon", dir)
	}
	// Bazel has "." on a test's PATH.
	program, err := exec.LookPath(argv[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return err
	}
	for name, value := range map[string]string{
		"LD_PRELOAD":       join(os.Getenv("LD_PRELOAD"), filepath.Join(dir, simgpu.Driver)),
		"SIMGPU_TOPOLOGY":  filepath.Join(dir, model),
		"SIMGPU_PROCESSOR": filepath.Join(dir, simgpu.Processor),
		// There is no copy engine, so the runtime must copy with kernels.
		"HSA_ENABLE_SDMA": "0",
		// A shared ASan refuses to start behind a preloaded library.
		"ASAN_OPTIONS": join("verify_asan_link_order=0", os.Getenv("ASAN_OPTIONS")),
		"LSAN_OPTIONS": join("print_suppressions=0:suppressions='"+filepath.Join(dir, simgpu.LeaksFile)+"'", os.Getenv("LSAN_OPTIONS")),
		"TSAN_OPTIONS": join("suppressions='"+filepath.Join(dir, simgpu.RacesFile)+"'", os.Getenv("TSAN_OPTIONS")),
	} {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return fmt.Errorf("cannot start %s: %w", program, syscall.Exec(program, argv, os.Environ()))
}

// join joins two lists that colons part. Either may be empty.
func join(first, second string) string { return strings.Trim(first+":"+second, ":") }
