package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var architectures = []string{"amd64", "arm64"}

func usersNeed(name string) bool {
	parts := strings.Split(name, "/")
	return !slices.Contains([]string{".ci", ".github", "CONTRIBUTING.md", "tests", "tools"}, parts[0]) && !slices.Contains(parts, "testdata")
}

// trackedFiles returns those of git's files that users need, as they are in the work tree.
func trackedFiles(checkout string) ([]file, error) {
	list := devenv.Host().Command(checkout, nil, "git", "ls-files", "-z")
	list.Stderr = os.Stderr
	names, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("git ls-files: %w", err)
	}
	var files []file
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names), "\x00"), "\x00") {
		if !usersNeed(name) {
			continue
		}
		f, err := readFile(checkout, name)
		if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

func readFile(dir, name string) (file, error) {
	f, source := file{name: name}, filepath.Join(dir, name)
	info, err := os.Lstat(source)
	if err != nil {
		return f, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		f.linkTarget, err = os.Readlink(source)
		return f, err
	}
	f.executable = info.Mode()&0o100 != 0
	f.content, err = os.ReadFile(source)
	return f, err
}

// prebuiltBinaries builds the static programs that spare a release's users from needing Go.
func prebuiltBinaries(checkout string) ([]file, error) {
	dir, err := devenv.ScratchDir("release")
	if err != nil {
		return nil, err
	}
	defer func() { _ = devenv.RemoveAll(dir) }()

	var files []file
	for _, arch := range architectures {
		name := path.Join("rocm_configure", "prebuilt", "linux_"+arch, "rocm_configure")
		// GOENV and GOFLAGS are cleared so that no setting of the user's gets into the binary.
		env := []string{"CGO_ENABLED=0", "GOOS=linux", "GOARCH=" + arch, "GOENV=off", "GOFLAGS=", "GOWORK=off"}
		build := devenv.Host().Command(checkout, env,
			"go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, name), "./rocm_configure")
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return nil, fmt.Errorf("go build for %s: %w", arch, err)
		}
		binary, err := readFile(dir, name)
		if err != nil {
			return nil, err
		}
		files = append(files, binary)
	}
	return files, nil
}
