package tests

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// packedROCm is an archive of sid's real HIP and clang, in a directory for --distdir.
type packedROCm struct{ dir, url, sha256 string }

// layOutAsAMD copies sid's real HIP and clang into root, in the shape of AMD's builds.
func layOutAsAMD(t *testing.T, root string) {
	t.Helper()
	found := probe(t, onSid(t))
	found.copyComponents(t, root, "hip_runtime", "hsa_runtime", "amd_comgr")
	found.copyLLVM(t, filepath.Join(root, "lib", "llvm"))
	found.copyInto(t, filepath.Join(root, "amdgcn", "bitcode"), found.Bitcode.Dir+"/.")
	for _, need := range found.needsOf(t, found.Components["hip_runtime"].Library, found.Components["amd_comgr"].Library) {
		if name := filepath.Base(need); !exists(filepath.Join(root, "lib", name)) && !exists(filepath.Join(root, "lib/llvm/lib", name)) {
			found.copyInto(t, filepath.Join(root, "lib/rocm_sysdeps/lib"), need)
		}
	}
}

func packROCm(t *testing.T) packedROCm {
	t.Helper()
	dir := tempDir(t)
	layOutAsAMD(t, filepath.Join(dir, "rocm-packed"))
	succeeds(t, onSid(t).Command(dir, nil, "tar", "--create", "--remove-files", "--file=rocm.tar", "rocm-packed"))
	f, err := os.Open(filepath.Join(dir, "rocm.tar"))
	check(t, err)
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	check(t, err)
	return packedROCm{dir, "https://rocm.invalid/rocm.tar", fmt.Sprintf("%x", hash.Sum(nil))}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// pinnedProject is a project on a machine that has no ROCm but the archive.
func (a packedROCm) pinnedProject(t *testing.T) *project {
	t.Helper()
	p := newProject(t, onWorker(t), "kernel").precompiling(t)
	p.configure(t, fmt.Sprintf(`urls = [%q], sha256 = %q, strip_prefix = "rocm-packed", amdgpu_targets = ["gfx942"]`, a.url, a.sha256))
	p.write(t, ".bazelrc", readFile(t, p.path(".bazelrc"))+"common --repository_cache= --distdir="+a.dir+"\n")
	return p
}

// ofTheToolchain is what the actions share with those of the C++ rules.
var ofTheToolchain = regexp.MustCompile(`(--cc|--system-dir| PATH)=\S+`)

var absolutePath = regexp.MustCompile(`(^|[\s=,:]|-[ILB])/[a-z]+/\S*`)

func TestPinnedROCm(t *testing.T) {
	slow(t)
	archive, cache := packROCm(t), "--disk_cache="+tempDir(t)
	p, other := archive.pinnedProject(t), archive.pinnedProject(t)

	t.Run("builds a kernel from the archive alone", func(t *testing.T) {
		p.env = append(p.env, "ROCM_PATH=/nonexistent")
		compiles := 0
		for _, s := range p.logged(t, cache, "//:plain", "//:cpu") {
			if !strings.HasPrefix(s.Mnemonic, "Hip") {
				continue
			}
			compiles++
			command := strings.Join(s.CommandArgs, " ")
			for _, variable := range s.EnvironmentVariables {
				command += " " + variable.Name + "=" + variable.Value
			}
			equal(t, "an absolute path in "+s.Mnemonic, absolutePath.FindString(ofTheToolchain.ReplaceAllString(command, "")), "")
			inputs := fmt.Sprint(s.Inputs)
			mentions(t, inputs, "llvm/bin/clang", "libLLVM")
			if s.Mnemonic == "HipDeviceCompile" {
				mentions(t, inputs, "ocml.bc", "hip_runtime.h", "__clang_hip_runtime_wrapper.h")
			}
		}
		equal(t, "the actions of HIP", compiles, 6)
		holdsExactly(t, p.path("bazel-bin/plain"), "gfx942")
		output := p.launch(t, "gfx942", "LD_DEBUG=libs", p.path("bazel-bin/plain"))
		mentions(t, output, sine, "started with HIP")
		loadedFrom(t, loadedLibraries(t, output), p.path("bazel-bin"), "libamdhip64", "libhsa-runtime64")
	})

	t.Run("precompiled headers, and the C++ library that the manual says to name", func(t *testing.T) {
		p.write(t, "verbose/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "verbose", srcs = ["//:kernel.hip"], copts = ["-v"])`)
		equal(t, "the header", precompiledHeader(p.bazel(t, "build", cache, "//verbose"), "kernel.hip", "gfx942"), "pch/runtime.pch")

		p.write(t, "library/mine", "")
		advice := regexp.MustCompile("`(\\S+-stdlib\\+\\+-isystem)DIRECTORY`").FindStringSubmatch(page(t, "docs/ci.md"))
		if advice == nil {
			t.Fatal("the manual gives no advice")
		}
		output := p.bazelFails(t, "build", "--keep_going", advice[1]+p.path("library"), "//verbose", "//:cpu")
		mentions(t, output, p.path("library"), "file not found", "only 1 of 2 top-level targets")
	})

	t.Run("the editor's commands", func(t *testing.T) {
		p.write(t, "editor/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_compile_commands")
hip_compile_commands(name = "editor", deps = ["//:plain"])`)
		p.bazel(t, "run", cache, "//editor")
		var entries []struct{ Arguments []string }
		check(t, json.Unmarshal([]byte(readFile(t, p.path("compile_commands.json"))), &entries))
		equal(t, "the files", len(entries), 2)
		for _, entry := range entries {
			// An editor brings its own clang. The archive's cannot count on its run paths.
			libraries := "LD_LIBRARY_PATH=" + filepath.Dir(entry.Arguments[0]) + "/../lib"
			p.run(t, slices.Concat([]string{"env", libraries}, entry.Arguments, []string{"-fsyntax-only"})...)
		}
	})

	external := filepath.Join(p.answer(t, "info", "output_base"), "external")
	repository := func(t *testing.T, suffix string) string {
		matches, err := filepath.Glob(filepath.Join(external, "*local_config_rocm"+suffix))
		check(t, err)
		equal(t, "the repositories", len(matches), 1)
		return matches[0]
	}
	t.Run("no generated file or link names this machine", func(t *testing.T) {
		omits(t, p.run(t, "find", repository(t, "")+"/", "-type", "l", "-printf", " %l\n", "-o", "-type", "f", "-exec", "cat", "{}", ";"), scratch, " /usr/", `"/usr/`)
	})
	t.Run("another checkout takes every action from the cache", func(t *testing.T) {
		spawns := other.logged(t, cache, "//:plain", "//:cpu")
		equal(t, "has a device compile", slices.ContainsFunc(spawns, func(s spawn) bool { return s.Mnemonic == "HipDeviceCompile" }), true)
		equal(t, "the actions that ran", len(ran(spawns)), 0)
	})
	t.Run("another checkout makes the same files", func(t *testing.T) { sameInBoth(t, p, other) })
	t.Run("other targets unpack nothing", func(t *testing.T) {
		mark := filepath.Join(repository(t, "_archive"), "root", "mark")
		writeFile(t, mark, "")
		replaceInFile(t, p.path("MODULE.bazel"), "gfx942", "gfx950")
		mentions(t, p.bazel(t, "build", "//config"), "ROCM_PATH had no effect")
		mentions(t, p.configuration(t, pinOne), "gfx90a")
		equal(t, "the archive stayed", exists(mark), true)
		mentions(t, p.answer(t, "run", "@rules_rocm//rocm:configure", "--", "probe"), "urls in MODULE.bazel", "gfx950")
	})
	t.Run("by variables", func(t *testing.T) {
		p.configure(t, "")
		p.env = []string{"ROCM_CONFIGURE_TOOL=" + program, "ROCM_DISTRO_URL=" + archive.url}
		mentions(t, p.bazelFails(t, "build", "//:cpu"), "needs the archive's SHA-256", "--repo_env=ROCM_DISTRO_HASH")
		mentions(t, p.bazelFails(t, "build", "//:cpu", "--repo_env=ROCM_DISTRO_HASH="+strings.Repeat("0", 64)), "local_config_rocm_archive")
		p.env = append(p.env, "ROCM_DISTRO_HASH="+strings.ToUpper(archive.sha256),
			"ROCM_DISTRO_LINKS=rocm-packed/lib:lib,rocm-packed/include:include, rocm-packed/amdgcn:amdgcn")
		p.bazel(t, "build", pinOne, "//:plain")
		holdsExactly(t, p.path("bazel-bin/plain"), "gfx90a")
	})
	t.Run("on a remote worker", func(t *testing.T) {
		if major, _ := p.server.Version(); major < 9 {
			t.Skip("BuildBox needs Bazel 9: set RULES_ROCM_BAZEL and RULES_ROCM_BAZELRC")
		}
		p := archive.pinnedProject(t)
		remote := []string{"--remote_executor=grpc://" + startBuildBox(t), "--spawn_strategy=remote"}
		spawns := p.logged(t, append(remote, "//:plain")...)
		equal(t, "the device compiles", compiledFor(spawns), []string{"gfx942"})
		for _, s := range spawns {
			equal(t, "where "+s.Mnemonic+" ran", s.Runner, "remote")
		}
		holdsExactly(t, p.path("bazel-bin/plain"), "gfx942")

		p.write(t, "test/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_test")
hip_test(name = "test", srcs = ["//:plain.cc", "//:kernel.hip"], env = {"ROCM_TEST_GPUS": "0"})`)
		mentions(t, p.bazel(t, append([]string{"test", "--test_output=all", "//test"}, remote...)...), "started with HIP")
	})
}

// startBuildBox starts a remote execution engine on loopback, on a machine with no ROCm, and returns its address.
func startBuildBox(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	address, dir := listener.Addr().String(), tempDir(t)
	check(t, listener.Close())
	// The default stager needs /dev/fuse.
	engine := onWorker(t).Command(dir, []string{"BUILDBOX_STAGER=copy-or-link"},
		"buildbox-casd", "--bind="+address, "--buildbox-run=/usr/bin/buildbox-run-hosttools", "--jobs=2", filepath.Join(dir, "cas"))
	engine.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check(t, engine.Start())
	t.Cleanup(func() {
		check(t, syscall.Kill(-engine.Process.Pid, syscall.SIGKILL))
		_ = engine.Wait()
	})
	for range 600 {
		if connection, err := net.Dial("tcp", address); err == nil {
			check(t, connection.Close())
			return address
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("BuildBox did not start")
	return ""
}
