package tests

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	clangd    = "clangd-21"
	clangTidy = "clang-tidy-21"
	// noRefactoring keeps clangd from trying to move a header's functions, which fails where it has no source.
	noRefactoring = "--check-locations=false"
)

// filesWithCommands returns the files in compile_commands.json.
func (p *project) filesWithCommands(t *testing.T) (files []string) {
	t.Helper()
	var entries []struct{ File string }
	check(t, json.Unmarshal([]byte(readFile(t, p.path("compile_commands.json"))), &entries))
	for _, entry := range entries {
		files = append(files, entry.File)
	}
	return files
}

// clangdAccepts checks that a file has a command of its own, and no error.
func (p *project) clangdAccepts(t *testing.T, file string, flags ...string) {
	t.Helper()
	output := p.run(t, append([]string{clangd, "--compile-commands-dir=.", "--check=" + file}, flags...)...)
	mentions(t, output, "Compile command from CDB is", "All checks completed, 0 errors")
}

func TestEditor(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t), "editor").precompiling(t)
	p.write(t, "MODULE.bazel", readFile(t, p.path("MODULE.bazel"))+`bazel_dep(name = "dep")
local_path_override(module_name = "dep", path = "dep")`)
	const source, named = "app/my kernels é.hip", "--define=NAME=Size"
	p.bazel(t, "run", pinTwo, named, "--execution_log_json_file="+p.executionLog(), "//app:commands")
	equal(t, "the HIP actions", slices.Compact(actionsRun(p.spawns(t))), []string{"HipCommands", "HipCompilers"})
	omits(t, readFile(t, p.path("compile_commands.json")), ".pch", "/execroot/")
	files, names := p.filesWithCommands(t), []string{}
	for _, file := range files {
		names = append(names, filepath.Base(file))
	}
	equal(t, "the files", strings.Join(slices.Sorted(slices.Values(names)), " "),
		"common.h dep.cc dep.h first.h glue.c instance.hip kernels.h lane.h my kernels é.hip plain.c plain.h private.h sizes.h square.cuh test.cc")
	equal(t, "a local module's file has its own path", slices.Contains(files, p.path("dep/dep.cc")), true)

	// These replace the generated header, ROCm's repository and the execution root.
	p.bazel(t, "build", rocmOff, "--define=NAME=Other", "//app:sizes", "@local_config_rocm//rocm:rocm_config")
	p.bazel(t, "clean")
	for _, file := range files {
		p.clangdAccepts(t, file, noRefactoring)
	}
	tidy := []string{clangTidy, "--checks=-*,bugprone-integer-division", "--warnings-as-errors=*", source, "app/test.cc", "app/lane.h"}
	p.run(t, tidy...)

	replaceInFile(t, p.path(source), "square(sizeof TEXT)", "1.5 * (lane() / 2)")
	mentions(t, fails(t, p.machine.Command(p.dir, nil, tidy...)), "[bugprone-integer-division")
	replaceInFile(t, p.path(source), "lane() / 2", "from_dep()")
	mentions(t, fails(t, p.machine.Command(p.dir, nil, clangd, "--check="+source)), "'from_dep'")
	replaceInFile(t, p.path(source), "1.5 * (from_dep())", "square(1)")

	mentions(t, p.bazelFails(t, "run", named, "--@rules_rocm//rocm:amdgpu_targets=gfx9o8", "//app:commands"), "Did you mean gfx908?")

	t.Run("with no GPU, the sibling layout and the layering check", func(t *testing.T) {
		p.bazel(t, "run", "--repo_env=ROCR_VISIBLE_DEVICES=-1", "--experimental_sibling_repository_layout", "--repo_env=CC=clang-21", "--features=layering_check", named, "//app:commands")
		mentions(t, readFile(t, p.path("compile_commands.json")), "--cuda-host-only")
		p.clangdAccepts(t, source, noRefactoring)
		p.clangdAccepts(t, "app/test.cc", noRefactoring)
	})
}

// editorAcceptsExample checks each source and header of the example that the workspace is.
func (p *project) editorAcceptsExample(t *testing.T) {
	t.Helper()
	build := readFile(t, p.path("BUILD.bazel"))
	if !strings.Contains(build, "hip_compile_commands") {
		targets, err := json.Marshal(strings.Fields(p.answer(t, "query", "kind('(hip|cc)_', //:all)")))
		check(t, err)
		p.write(t, "BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_compile_commands")`+"\n"+build+`hip_compile_commands(name = "compile_commands", deps = `+string(targets)+")\n")
	}
	p.bazel(t, "run", "//:compile_commands")
	files, err := filepath.Glob(p.path("*.[ch]*"))
	check(t, err)
	equal(t, "the example has sources", len(files) > 0, true)
	for _, file := range files {
		p.clangdAccepts(t, file)
	}
}
