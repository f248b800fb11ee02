package devenv

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/simgpu"
)

// StandIn returns the launcher of the stand-in GPU, which runs kernels on the CPU. On every Machine,
// `LAUNCHER gfx90a PROGRAM ARGS...` starts a program on it, and so does gfx942.
func StandIn() (launcher string, err error) {
	checkout, err := CheckoutDir()
	if err != nil {
		return "", err
	}
	sources := filepath.Join(checkout, "tools", "simgpu")
	digest, err := digestOfSources(os.DirFS(sources))
	if err != nil {
		return "", err
	}
	if err := ensureProgram("gcc", "g++"); err != nil {
		return "", err
	}
	// Each version has its own directory, as another checkout may be running on an older one.
	dir, err := install("simgpu-"+digest[:12], digest, func(dir string) error { return buildStandIn(sources, dir) })
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, simgpu.Launcher), nil
}

func buildStandIn(sources, dir string) error {
	announce("the stand-in GPU", dir)
	if err := writeFiles(dir, map[string]string{simgpu.LeaksFile: simgpu.Leaks, simgpu.RacesFile: simgpu.Races}); err != nil {
		return err
	}
	for _, model := range simgpu.Models {
		if err := writeFiles(filepath.Join(dir, model.Name), model.Topology()); err != nil {
			return err
		}
	}
	driver, err := fs.Glob(os.DirFS(sources), "driver/*.c")
	if err != nil {
		return err
	}
	gcc := []string{"gcc", "-O1", "-Wall", "-D_GNU_SOURCE", "-Idriver/include", "-shared", "-fPIC", "-o", filepath.Join(dir, simgpu.Driver)}
	goBuild := func(cgo, mode, output, pkg string) *exec.Cmd {
		return Host().Command(sources, []string{"CGO_ENABLED=" + cgo},
			"go", "build", "-trimpath", "-buildvcs=false", "-buildmode="+mode, "-o", filepath.Join(dir, output), pkg)
	}
	for _, cmd := range []*exec.Cmd{
		Host().Command(sources, nil, append(gcc, driver...)...),
		goBuild("1", "c-shared", simgpu.Processor, "./processor"),
		// Static, so that the user's LD_PRELOAD does not act on it.
		goBuild("0", "exe", simgpu.Launcher, "./launcher"),
	} {
		if err := run(cmd); err != nil {
			return err
		}
	}
	return nil
}

// digestOfSources hashes a tree, less its tests and documents.
func digestOfSources(tree fs.FS) (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(path, "testdata/") || strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, ".md") {
			return err
		}
		text, err := fs.ReadFile(tree, path)
		fmt.Fprintf(hash, "%q %d\n%s", path, len(text), text)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
