package installs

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

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// packedROCm is an archive of sid's real HIP and clang, in a directory for --distdir.
type packedROCm struct{ dir, url, sha256 string }

// layOutAsAMD copies an install's real HIP and clang into root, in the shape of AMD's builds.
func layOutAsAMD(t *testing.T, found harness.Install, root string) {
	t.Helper()
	found.CopyComponents(t, root, "hip_runtime", "hsa_runtime", "amd_comgr")
	found.CopyLLVM(t, filepath.Join(root, "lib", "llvm"))
	found.CopyInto(t, filepath.Join(root, "amdgcn", "bitcode"), found.Bitcode.Dir+"/.")
	for _, need := range found.NeedsOf(t, found.Components["hip_runtime"].Library, found.Components["amd_comgr"].Library) {
		if name := filepath.Base(need); !harness.Exists(filepath.Join(root, "lib", name)) && !harness.Exists(filepath.Join(root, "lib/llvm/lib", name)) {
			found.CopyInto(t, filepath.Join(root, "lib/rocm_sysdeps/lib"), need)
		}
	}
}

func packROCm(t *testing.T) packedROCm {
	t.Helper()
	dir := harness.TempDir(t)
	layOutAsAMD(t, harness.Probe(t, harness.OnSid(t)), filepath.Join(dir, "rocm-packed"))
	harness.Succeeds(t, harness.OnSid(t).Command(dir, nil, "tar", "--create", "--remove-files", "--file=rocm.tar", "rocm-packed"))
	f, err := os.Open(filepath.Join(dir, "rocm.tar"))
	check.NoError(t, err)
	defer f.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, f)
	check.NoError(t, err)
	return packedROCm{dir, "https://rocm.invalid/rocm.tar", fmt.Sprintf("%x", hash.Sum(nil))}
}

// pin has a project use the archive.
func (a packedROCm) pin(t *testing.T, p *harness.Project) *harness.Project {
	t.Helper()
	p.Configure(t, fmt.Sprintf(`urls = [%q], sha256 = %q, strip_prefix = "rocm-packed", amdgpu_targets = ["gfx942"]`, a.url, a.sha256))
	p.Append(t, ".bazelrc", "common --repository_cache= --distdir="+a.dir+"\n")
	return p
}

// ofTheToolchain is what the actions share with those of the C++ rules.
var ofTheToolchain = regexp.MustCompile(`(--cc|--system-dir| PATH)[= ]\S+`)

var absolutePath = regexp.MustCompile(`(^|[\s=,:]|-[ILB])/[a-z]+/\S*`)

func TestPinnedROCm(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnWorker(t), "kernel")
	archive, cache := packROCm(t), "--disk_cache="+harness.TempDir(t)
	other := archive.pin(t, p.Another(t, "kernel"))
	spawns := archive.pin(t, p).Logged(t, cache, "//:plain", "//:cpu")

	t.Run("builds a kernel from the archive alone", func(t *testing.T) {
		compiles := 0
		for _, s := range spawns {
			if !strings.HasPrefix(s.Mnemonic, "Hip") {
				continue
			}
			compiles++
			command := strings.Join(s.CommandArgs, " ")
			for _, variable := range s.EnvironmentVariables {
				command += " " + variable.Name + "=" + variable.Value
			}
			check.Equal(t, "an absolute path in "+s.Mnemonic, absolutePath.FindString(ofTheToolchain.ReplaceAllString(command, "")), "")
			inputs := fmt.Sprint(s.Inputs)
			if s.Mnemonic != "HipExplainSplit" {
				check.Mentions(t, inputs, "llvm/bin/clang", "libLLVM")
			}
			if s.StartsACompile() {
				check.Mentions(t, inputs, "ocml.bc", "hip_runtime.h", "__clang_hip_runtime_wrapper.h")
			}
		}
		check.Equal(t, "the actions of HIP", compiles, 9)
		harness.HoldsExactly(t, p.Path("bazel-bin/plain"), "gfx942")
		output := p.Launch(t, "gfx942", "LD_DEBUG=libs", p.Path("bazel-bin/plain"))
		check.Mentions(t, output, harness.Sine, "started with HIP")
		harness.LoadedFrom(t, harness.LoadedLibraries(t, output), p.Path("bazel-bin"), "libamdhip64", "libhsa-runtime64")
	})

	t.Run("the C++ library that the manual says to name", func(t *testing.T) {
		p.Write(t, "verbose/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "verbose", srcs = ["//:kernel.hip"], copts = ["-v"])`)

		p.Write(t, "library/mine", "")
		advice := regexp.MustCompile("`(\\S+-stdlib\\+\\+-isystem)DIRECTORY`").FindStringSubmatch(harness.Page(t, "docs/ci.md"))
		if advice == nil {
			t.Fatal("the manual gives no advice")
		}
		output := p.BazelFails(t, "build", "--keep_going", advice[1]+p.Path("library"), "//verbose", "//:cpu")
		check.Mentions(t, output, p.Path("library"), "file not found", "only 1 of 2 top-level targets")
	})

	t.Run("the editor's commands", func(t *testing.T) {
		p.Write(t, "editor/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_compile_commands")
hip_compile_commands(name = "editor", deps = ["//:plain"])`)
		p.Bazel(t, "run", cache, "//editor")
		var entries []struct{ Arguments []string }
		check.NoError(t, json.Unmarshal([]byte(harness.ReadFile(t, p.Path("compile_commands.json"))), &entries))
		check.Equal(t, "the files", len(entries), 2)
		for _, entry := range entries {
			// An editor brings its own clang. The archive's cannot count on its run paths.
			libraries := "LD_LIBRARY_PATH=" + filepath.Dir(entry.Arguments[0]) + "/../lib"
			p.Run(t, slices.Concat([]string{"env", libraries}, entry.Arguments, []string{"-fsyntax-only"})...)
		}
	})

	external := filepath.Join(p.Server.OutputBase(), "external")
	repository := func(t *testing.T, suffix string) string {
		matches, err := filepath.Glob(filepath.Join(external, "*local_config_rocm"+suffix))
		check.NoError(t, err)
		check.Equal(t, "the repositories", len(matches), 1)
		return matches[0]
	}
	t.Run("no generated file or link names this machine", func(t *testing.T) {
		check.Omits(t, p.Run(t, "find", repository(t, "")+"/", "-type", "l", "-printf", " %l\n", "-o", "-type", "f", "-exec", "cat", "{}", ";"), harness.Scratch, " /usr/", `"/usr/`)
	})
	t.Run("another checkout takes every action from the cache", func(t *testing.T) {
		spawns := other.Logged(t, cache, "//:plain", "//:cpu")
		check.Equal(t, "has a device compile", slices.ContainsFunc(spawns, func(s harness.Spawn) bool { return s.StartsACompile() }), true)
		check.Equal(t, "the actions that ran", len(harness.Ran(spawns)), 0)
	})
	t.Run("another checkout makes the same files", func(t *testing.T) { sameInBoth(t, p, other) })
	t.Run("other targets unpack nothing", func(t *testing.T) {
		mark := filepath.Join(repository(t, "_archive"), "root", "mark")
		harness.WriteFile(t, mark, "")
		harness.ReplaceInFile(t, p.Path("MODULE.bazel"), "gfx942", "gfx950")
		check.Mentions(t, p.BazelFails(t, "build", "--repo_env=ROCM_PATH=/usr", "//config"), "but ROCM_PATH is set too")
		check.Mentions(t, p.Configuration(t, harness.PinOne), "gfx90a")
		check.Equal(t, "the archive stayed", harness.Exists(mark), true)
		check.Mentions(t, p.Answer(t, "run", "@rules_rocm//rocm:configure", "--", "probe"), "urls in MODULE.bazel", "gfx950")
	})
	t.Run("by variables", func(t *testing.T) {
		p.Configure(t, "")
		p.Env = []string{"ROCM_CONFIGURE_TOOL=" + harness.Program, "ROCM_DISTRO_URL=" + archive.url}
		check.Mentions(t, p.BazelFails(t, "build", "//:cpu"), "needs the archive's SHA-256", "--repo_env=ROCM_DISTRO_HASH")
		check.Mentions(t, p.BazelFails(t, "build", "//:cpu", "--repo_env=ROCM_DISTRO_HASH="+strings.Repeat("0", 64)), "local_config_rocm_archive")
		p.Env = append(p.Env, "ROCM_DISTRO_HASH="+strings.ToUpper(archive.sha256),
			"ROCM_DISTRO_LINKS=rocm-packed/lib:lib,rocm-packed/include:include, rocm-packed/amdgcn:amdgcn")
		p.Bazel(t, "build", harness.PinOne, "//:plain")
		harness.HoldsExactly(t, p.Path("bazel-bin/plain"), "gfx90a")
	})
	t.Run("on a remote worker", func(t *testing.T) {
		if major, _ := p.Server.Version(); major < 9 {
			t.Skip("BuildBox needs Bazel 9: set RULES_ROCM_BAZEL and RULES_ROCM_BAZELRC")
		}
		p := archive.pin(t, p.Another(t, "kernel"))
		remote := []string{"--remote_executor=grpc://" + startBuildBox(t), "--spawn_strategy=remote"}
		spawns := p.Logged(t, append(remote, "//:plain")...)
		check.Equal(t, "the device compiles", harness.CompiledFor(spawns), []string{"gfx942"})
		for _, s := range spawns {
			check.Equal(t, "where "+s.Mnemonic+" ran", s.Runner, "remote")
		}
		harness.HoldsExactly(t, p.Path("bazel-bin/plain"), "gfx942")

		p.Write(t, "test/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_test")
hip_test(name = "test", srcs = ["//:plain.cc", "//:kernel.hip"], env = {"ROCM_TEST_GPUS": "0"})`)
		check.Mentions(t, p.Bazel(t, append([]string{"test", "--test_output=all", "//test"}, remote...)...), "started with HIP")
	})
}

// startBuildBox starts a remote execution engine on loopback, on a machine with no ROCm, and returns its address.
func startBuildBox(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	address, dir := listener.Addr().String(), harness.TempDir(t)
	check.NoError(t, listener.Close())
	// The default stager needs /dev/fuse.
	engine := harness.OnWorker(t).Command(dir, []string{"BUILDBOX_STAGER=copy-or-link"},
		"buildbox-casd", "--bind="+address, "--buildbox-run=/usr/bin/buildbox-run-hosttools", "--jobs=2", filepath.Join(dir, "cas"))
	engine.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check.NoError(t, engine.Start())
	t.Cleanup(func() {
		check.NoError(t, syscall.Kill(-engine.Process.Pid, syscall.SIGKILL))
		_ = engine.Wait()
	})
	for range 600 {
		if connection, err := net.Dial("tcp", address); err == nil {
			check.NoError(t, connection.Close())
			return address
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("BuildBox did not start")
	return ""
}
