package tests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// spawn is an entry of Bazel's execution log.
type spawn struct {
	Mnemonic, Runner     string
	CommandArgs          []string
	EnvironmentVariables []struct{ Name, Value string }
	Inputs               []struct{ Path string }
	CacheHit             bool
}

// logged builds, and returns what Bazel ran or took from a cache other than its output directory.
func (p *project) logged(t *testing.T, args ...string) []spawn {
	t.Helper()
	p.bazel(t, append([]string{"build", "--execution_log_json_file=" + p.executionLog()}, args...)...)
	return p.spawns(t)
}

func (p *project) executionLog() string { return filepath.Join(filepath.Dir(p.dir), "execution.json") }

func (p *project) spawns(t *testing.T) []spawn {
	t.Helper()
	var spawns []spawn
	for decoder := json.NewDecoder(strings.NewReader(readFile(t, p.executionLog()))); decoder.More(); {
		var s spawn
		check(t, decoder.Decode(&s))
		spawns = append(spawns, s)
	}
	return spawns
}

func ran(spawns []spawn) []spawn {
	return slices.DeleteFunc(slices.Clone(spawns), func(s spawn) bool { return s.CacheHit })
}

var offloadArch = regexp.MustCompile(`--offload-arch=(\S+)`)

// compiledFor returns the target of each device compile that really ran.
func compiledFor(spawns []spawn) []string {
	targets := []string{}
	for _, s := range ran(spawns) {
		if s.Mnemonic == "HipDeviceCompile" {
			targets = append(targets, offloadArch.FindStringSubmatch(strings.Join(s.CommandArgs, " "))[1])
		}
	}
	slices.Sort(targets)
	return targets
}

func TestEachTargetIsCompiledOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, m devenv.Machine) {
		p := newProject(t, m, "kernel")
		cache := "--disk_cache=" + tempDir(t)
		build := func(flags ...string) []spawn { return p.logged(t, append(flags, cache, "//:plain")...) }

		equal(t, "at first", compiledFor(build(pinTwo)), []string{"gfx1030", "gfx90a"})
		first := readFile(t, p.path("bazel-bin/plain"))
		equal(t, "adding one by flag", compiledFor(build(pinTwo, "--@rules_rocm//rocm:amdgpu_targets=gfx906,gfx90a,gfx1030")), []string{"gfx906"})
		equal(t, "adding one by variable", compiledFor(build(pinTwo+",gfx908")), []string{"gfx908"})
		holdsExactly(t, p.path("bazel-bin/plain"), "gfx90a", "gfx1030", "gfx908")
		equal(t, "actions run on going back", len(ran(build(pinTwo))), 0)
		holdsExactly(t, p.path("bazel-bin/plain"), "gfx90a", "gfx1030")

		p.bazel(t, "clean")
		mentions(t, p.bazel(t, "build", pinTwo, "--subcommands", "//:plain"), "Compiling kernel.hip for gfx90a", "Compiling kernel.hip for gfx1030")
		equal(t, "a second build has the same bytes", readFile(t, p.path("bazel-bin/plain")) == first, true)
	})
}

func TestAnotherCompilerAtTheSamePathCompilesAgain(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	found, llvm := probe(t, p.machine), tempDir(t)
	found.copyLLVM(t, llvm)
	wrapper := tempDir(t)
	writeFile(t, filepath.Join(wrapper, "bin/clang"), "#!/bin/sh\nexec "+llvm+`/bin/clang "$@"`)
	for _, name := range []string{"lld", "ld.lld", "clang-offload-bundler"} {
		check(t, os.Symlink(filepath.Join(llvm, "bin", name), filepath.Join(wrapper, "bin", name)))
	}
	// Most of Debian's clang is in a library.
	files, err := filepath.Glob(filepath.Join(llvm, "lib", "libclang-cpp.so*"))
	check(t, err)
	for _, prefix := range []string{llvm, wrapper} {
		build := []string{pinOne, "--repo_env=LLVM_PATH=" + prefix, "--disk_cache=" + tempDir(t), "//:kernel"}
		equal(t, "at first", compiledFor(p.logged(t, build...)), []string{"gfx90a"})
		for _, file := range append(files, filepath.Join(llvm, "bin", "clang")) {
			f, err := os.OpenFile(file, os.O_APPEND|os.O_WRONLY, 0)
			check(t, err)
			_, err = f.WriteString("another build")
			check(t, err)
			check(t, f.Close())
			equal(t, "after changing "+file, compiledFor(p.logged(t, build...)), []string{"gfx90a"})
		}
	}
}
