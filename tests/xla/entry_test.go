package xla

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const (
	xlaRepository = "@local_config_rocm"
	xlaOn         = "--config=rocm"
)

// xlaLabels are XLA's, those of its older releases included.
var xlaLabels = map[string]string{
	"rocm": `rocm_headers build_defs.bzl hip hip_runtime rccl rocprofiler_sdk rocm_smi hipblaslt rocblas hipblas hipsolver rocsolver
		hipsparse miopen hipfft hiprand hsa_runtime roctracer hsakmt rocprim rocm_config rocm_rpath toolchain_data rocminfo
		build_defs_bzl using_hipcc link_only build_hermetic multiple_rocm_paths rocm_path_type linux_x64
		rocm rocm_hip rocfft rocsparse rocrand hipblas-common rocprofiler-sdk rocm_root all_files amdsmi drm drm_amdgpu numa rocprofiler_sdk_roctx`,
	"crosstool": "toolchain-linux-x86_64 toolchain cc-compiler-local cc-compiler-local-config crosstool_wrapper_driver_is_not_gcc empty",
}

const xlaIfROCm = `select({using_hipcc: ["-x", "rocm"], default: []})`

// xlaFunctionsOff is what interface/functions.bzl gets with ROCm off, and xlaFunctionsOn what differs with it on.
var (
	xlaFunctionsOff = map[string]string{
		"get_rbe_amdgpu_pool":    `["linux_x64_multigpu", "linux_x64_gpu"]`,
		"if_cuda_or_rocm":        `select({default: ["n"]})`,
		"if_gpu_is_configured":   `select({default: ["n"]})`,
		"if_rocm":                `select({using_hipcc: ["y"], default: ["n"]})`,
		"if_rocm_hipblaslt":      `select({default: ["y"]})`,
		"if_rocm_is_configured":  `["n", []]`,
		"is_rocm_configured":     "False",
		"rocm_copts":             xlaIfROCm + ` + select({using_hipcc: [""], default: []}) + []`,
		"rocm_default_copts":     xlaIfROCm,
		"rocm_gpu_architectures": "[]",
		"rocm_hipblaslt":         "False",
		"rocm_version_number":    "0",
		"select_threshold":       `["n", "y"]`,
	}
	xlaFunctionsOn = map[string]string{
		"if_cuda_or_rocm":        `select({default: ["y"]})`,
		"if_gpu_is_configured":   `select({default: ["y"]})`,
		"if_rocm_is_configured":  `["y", ["y"]]`,
		"is_rocm_configured":     "True",
		"rocm_copts":             xlaIfROCm + ` + select({using_hipcc: [""], default: []}) + ["y"]`,
		"rocm_gpu_architectures": `["gfx90a", "gfx1030"]`,
		"rocm_version_number":    "70201",
	}
)

// xlaToolchainFiles are what rules_ml_toolchain looks for in rocm_dist, besides HIP's and clang's own.
var xlaToolchainFiles = strings.Fields(`bin/hipcc bin/rocm_agent_enumerator include/rocm-core/rocm_version.h include/miopen/version.h
	include/rocblas/internal/rocblas-version.h include/rocrand/rocrand_version.h include/rocfft/rocfft-version.h
	include/hipfft/hipfft-version.h include/roctracer/roctracer.h include/hipsparse/hipsparse-version.h
	include/hipsolver/internal/hipsolver-version.h include/rocsolver/rocsolver-version.h`)

// xlaModule takes the repository from another module's extension, as JAX does from XLA's.
func xlaModule(t *testing.T, m devenv.Machine) *harness.Project {
	t.Helper()
	p := harness.NewProject(t, m, "xla")
	p.Write(t, "MODULE.bazel", harness.ModuleHeader()+`bazel_dep(name = "framework")
local_path_override(module_name = "framework", path = "framework")
use_repo(use_extension("@framework//:extension.bzl", "gpus"), "local_config_rocm", "second_toolchain")
`)
	return p
}

// xlaInstall is ROCm 7.2.1 in two prefixes: a real runtime, and stand-ins for the libraries' headers.
type xlaInstall struct {
	root, clangHeader string
	variables         []string
}

func xlaNewInstall(t *testing.T, m devenv.Machine) xlaInstall {
	t.Helper()
	found, root, rest := harness.Probe(t, m), harness.TempDir(t), harness.TempDir(t)
	found.CopyComponents(t, root, "hip_runtime", "hsa_runtime")
	found.CopyInto(t, filepath.Join(root, "amdgcn/bitcode"), found.Bitcode.Dir+"/.")
	for _, file := range xlaToolchainFiles {
		harness.WriteFile(t, filepath.Join(rest, file), "")
	}
	for _, name := range strings.Fields("miopen rocblas rocrand rocfft hipfft hipsparse hipsolver rocsolver") {
		harness.WriteFile(t, filepath.Join(rest, "include", name, name+".h"), "")
	}
	version := "#define %[1]s_VERSION_MAJOR %[2]d\n#define %[1]s_VERSION_MINOR %[3]d\n#define %[1]s_VERSION_PATCH 1\n"
	harness.WriteFile(t, filepath.Join(rest, "include/rocm-core/rocm_version.h"), fmt.Sprintf(version, "ROCM", 7, 2))
	harness.WriteFile(t, filepath.Join(rest, "include/miopen/version.h"), fmt.Sprintf(version, "MIOPEN", 3, 5))
	return xlaInstall{root, "lib/llvm/lib/clang/" + filepath.Base(found.LLVM.ResourceDir) + "/include/iso646.h",
		[]string{"ROCM_PATH=" + root, "TF_ROCM_MULTIPLE_PATHS=" + rest, "LLVM_PATH=" + filepath.Dir(found.LLVM.BinDir)}}
}

var xlaCondition = regexp.MustCompile(`(?:Label\()?"[^"]*//(?:rocm|conditions):(\w+)"\)?`)

// xlaFunctionsAre checks each function's result against xlaFunctionsOff with these changes.
func xlaFunctionsAre(t *testing.T, p *harness.Project, changes map[string]string, flags ...string) {
	t.Helper()
	p.Bazel(t, append([]string{"build", "//interface:functions"}, flags...)...)
	results := maps.Clone(xlaFunctionsOff)
	maps.Copy(results, changes)
	var want []string
	for _, name := range slices.Sorted(maps.Keys(results)) {
		want = append(want, name+" "+results[name])
	}
	got := xlaCondition.ReplaceAllString(harness.ReadFile(t, p.Path("bazel-bin/interface/functions.txt")), "$1")
	check.Equal(t, "the functions", strings.Split(got, "\n"), want)
}

// xlaHasLabels checks that each label is there, that any package may use it, and that it can be analysed.
func xlaHasLabels(t *testing.T, p *harness.Project, flags ...string) {
	t.Helper()
	var labels []string
	for directory, names := range xlaLabels {
		for _, name := range strings.Fields(names) {
			labels = append(labels, xlaRepository+"//"+directory+":"+name)
		}
	}
	slices.Sort(labels)
	set := "set(" + strings.Join(labels, " ") + ")"
	visible := strings.Fields(p.Answer(t, append([]string{"query", "visible(//:app, " + set + ")"}, flags...)...))
	check.Equal(t, "the labels", slices.Sorted(slices.Values(visible)), labels)
	p.Bazel(t, append([]string{"cquery", set}, flags...)...)
}

// xlaInterface is the same however the repository is declared.
func xlaInterface(t *testing.T, p *harness.Project, in xlaInstall) {
	macros := func(t *testing.T, flags ...string) string {
		t.Helper()
		return p.Answer(t, append([]string{"run", `--copt=-DCLANG_HEADER="rocm/` + in.clangHeader + `"`, "//interface:macros"}, flags...)...)
	}
	withProgram := slices.Concat(p.Env, in.variables)

	p.WithoutGo(t)
	p.Env = append(p.Env, in.variables...)
	t.Run("off unless asked for, with no Go", func(t *testing.T) {
		xlaHasLabels(t, p)
		xlaFunctionsAre(t, p, nil)
		check.Equal(t, "the macros", macros(t), "path <> ROCm 0 MIOpen 0 hipBLASLt 1")
		p.Bazel(t, "build", "--extra_toolchains="+xlaRepository+"//crosstool:toolchain-linux-x86_64", "//:all")
		check.Equal(t, "the program's output", p.Start(t, p.Path("bazel-bin/app")), "CPU only, 7\n")
	})
	p.Env = withProgram
	t.Run("on", func(t *testing.T) {
		xlaHasLabels(t, p, xlaOn)
		xlaFunctionsAre(t, p, xlaFunctionsOn, xlaOn)
		check.Equal(t, "the macros", macros(t, xlaOn), "path <"+in.root+"> ROCm 70201 MIOpen 30501 hipBLASLt 0")
	})
	t.Run("the hermetic header names no path", func(t *testing.T) {
		check.Mentions(t, macros(t, xlaOn, "--"+xlaRepository+"//rocm:rocm_path_type=hermetic"), "path <> ROCm 70201")
	})
	t.Run("rocm_dist serves a second toolchain", func(t *testing.T) {
		tree := p.Answer(t, "query", xlaOn, "labels(srcs, @second_toolchain//:tree)") + "\n"
		for _, file := range append([]string{in.clangHeader, "include/hip/hip_version.h", "lib/libamdhip64.so",
			"llvm/bin/clang-offload-bundler", "amdgcn/bitcode/ocml.bc"}, xlaToolchainFiles...) {
			if !strings.Contains(tree, ":dist/"+file+"\n") {
				t.Errorf("rocm_dist lacks %s", file)
			}
		}
	})
}

func TestXLAEntryInAModule(t *testing.T) {
	harness.Slow(t)
	p := xlaModule(t, harness.OnHost(t))
	in := xlaNewInstall(t, p.Machine)
	xlaInterface(t, p, in)
	platform := func(t *testing.T, flags ...string) string {
		t.Helper()
		return p.Answer(t, append([]string{"query", "--output=build", xlaRepository + "//rocm:linux_x64"}, flags...)...)
	}

	t.Run("the probe needs no Python and no shell", func(t *testing.T) {
		check.Mentions(t, p.Answer(t, "query", xlaOn, "--repo_env=PATH=/nonexistent", "--repo_env=PYTHON_BIN_PATH=/nonexistent",
			"--repo_env=BAZEL_SH=/nonexistent", "labels(hdrs, deps("+xlaRepository+"//rocm:rocm_headers, 1))"), "miopen/miopen.h")
	})
	t.Run("a header that only XLA's toolchain wants", func(t *testing.T) {
		p.Write(t, "absent/tracer.cc", "#include <roctracer/roctracer.h>\n")
		p.Write(t, "absent/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_library")
cc_library(name = "tracer", srcs = ["tracer.cc"], deps = ["@local_config_rocm//rocm:rocm_headers"])`)
		const alone = "--repo_env=TF_ROCM_MULTIPLE_PATHS="
		check.Mentions(t, p.BazelFails(t, "build", xlaOn, alone, "//absent:tracer"), "roctracer/roctracer.h")
		check.Mentions(t, p.BazelFails(t, "build", xlaOn, alone, xlaRepository+"//rocm:roctracer"), "roctracer is not installed")
		tree := p.Answer(t, "query", xlaOn, alone, "labels(srcs, @second_toolchain//:tree)")
		check.Mentions(t, tree, xlaToolchainFiles[2:]...)
		check.Mentions(t, tree, "dist/lib/"+filepath.Base(filepath.Dir(harness.Probe(t, p.Machine).LLVM.BinDir))+"/bin/clang++")
	})
	t.Run("the conditions", func(t *testing.T) {
		p.Write(t, "conditions/BUILD.bazel", `[filegroup(name = c, srcs = select({"@local_config_rocm//rocm:" + c: [c + ".holds"], "//conditions:default": []}))
    for c in ["using_hipcc", "link_only", "build_hermetic", "multiple_rocm_paths"]]`)
		for flag, want := range map[string]string{
			"--define=using_rocm_hipcc=true":                      "using_hipcc",
			"--@local_config_rocm//rocm:rocm_path_type=link_only": "link_only",
			"--@local_config_rocm//rocm:rocm_path_type=hermetic":  "build_hermetic",
			"--@local_config_rocm//rocm:rocm_path_type=multiple":  "multiple_rocm_paths",
		} {
			check.Equal(t, flag, p.Answer(t, "cquery", flag, "--output=files", "//conditions:all"), "conditions/"+want+".holds")
		}
	})
	t.Run("other GPUs count while ROCm is off", func(t *testing.T) {
		const yes = `select({default: ["y"]})`
		xlaFunctionsAre(t, p, map[string]string{"if_gpu_is_configured": yes, "if_cuda_or_rocm": yes}, "--repo_env=TF_NEED_CUDA=1")
		xlaFunctionsAre(t, p, map[string]string{"if_gpu_is_configured": yes}, "--repo_env=TF_NEED_CUDA=0", "--repo_env=TF_NEED_SYCL=0")
	})
	t.Run("remote execution's variables", func(t *testing.T) {
		check.Mentions(t, platform(t), `"Pool": "default"`, `"container-image": "docker://rocm/tensorflow-build@sha256:`, `"OSFamily": "Linux"`,
			"cpu:x86_64", "os:linux", "cpp:clang")
		given := []string{"--repo_env=TF_ROCM_RBE_DOCKER_IMAGE=my/image", `--repo_env=TF_ROCM_RBE_POOL=a "pool"`,
			"--repo_env=TF_ROCM_RBE_SINGLE_GPU_POOL=one", "--repo_env=TF_ROCM_RBE_MULTI_GPU_POOL=many"}
		for flag, functions := range map[string]map[string]string{harness.ROCmOff: {}, xlaOn: maps.Clone(xlaFunctionsOn)} {
			functions["get_rbe_amdgpu_pool"] = `["many", "one"]`
			xlaFunctionsAre(t, p, functions, append(given, flag)...)
			check.Mentions(t, platform(t, append(given, flag)...), `"Pool": "a \"pool\""`, `"container-image": "docker://my/image"`)
		}
	})
	t.Run("only a canonical list of targets", func(t *testing.T) {
		for list, want := range map[string]string{
			"gfx90a; MI100,gfx90a": "Set --repo_env=TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx908.",
			"gfx90a, gfx908":       "Set --repo_env=TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx908.",
			"gfxbanana":            "gfxbanana",
		} {
			check.Mentions(t, p.BazelFails(t, "query", xlaOn, "--repo_env=TF_ROCM_AMDGPU_TARGETS="+list, "//interface:all"), want)
		}
	})
	t.Run("a stored directory, by each kind of name", func(t *testing.T) {
		harness.Succeeds(t, p.Machine.Command(p.Dir, in.variables, harness.Program, "generate", "--out", "stored/directory", "--amdgpu-targets", "gfx90a,gfx1030"))
		for _, name := range []string{"//stored/directory", "@//stored/directory:", p.Path("stored/directory")} {
			xlaFunctionsAre(t, p, xlaFunctionsOn, xlaOn, "--repo_env=TF_ROCM_CONFIG_REPO="+name)
		}
		check.Mentions(t, p.BazelFails(t, "query", xlaOn, "--repo_env=TF_ROCM_CONFIG_REPO=//stored", "//interface:all"), "TF_ROCM_CONFIG_REPO names "+p.Path("stored"))
	})
	t.Run("JAX's recipe replaces the ROCm that rules_ml_toolchain downloads", func(t *testing.T) {
		defer p.Write(t, "MODULE.bazel", harness.ReadFile(t, p.Path("MODULE.bazel")))
		p.Append(t, "MODULE.bazel", `bazel_dep(name = "rules_ml_toolchain")
local_path_override(module_name = "rules_ml_toolchain", path = "rules_ml_toolchain")
`)
		query := []string{"query", xlaOn, "deps(@rules_ml_toolchain//:tree)"}
		check.Mentions(t, p.BazelFails(t, query...), "another ROCm is downloaded")
		section, _ := harness.Section(t, "docs/migrating.md", "JAX")
		p.Append(t, "MODULE.bazel", harness.Fenced.FindStringSubmatch(section)[1])
		check.Mentions(t, p.Answer(t, query...), ":dist/bin/hipcc", ":dist/"+in.clangHeader)
	})
	t.Run("one install serves both entry points, and follows the flag", func(t *testing.T) {
		p.Append(t, "MODULE.bazel", fmt.Sprintf(`rocm = use_extension("@rules_rocm//rocm:extensions.bzl", "rocm")
rocm.install(name = "host", rocm_paths = [%q])
`, filepath.Dir(harness.Probe(t, p.Machine).Components["hip_runtime"].IncludeDir)))
		for install, prefix := range map[string]string{"default": in.root, "host": "/usr"} {
			flags := []string{"--config=resolved", "--@rules_rocm//rocm:install=" + install}
			p.Bazel(t, append([]string{"build", "//:app", "//rules"}, flags...)...)
			for _, binary := range []string{"app", "rules/rules"} {
				harness.LoadedFrom(t, harness.LoadedLibraries(t, p.Launch(t, "gfx90a", "LD_DEBUG=libs", p.Path("bazel-bin/"+binary))), prefix, "libamdhip64")
			}
			toolchains := p.Answer(t, append([]string{"cquery", `kind("^_toolchain", deps(//:app + //rules))`}, flags...)...)
			check.Equal(t, "the installs in the build", len(harness.Matches(regexp.MustCompile(`(\S+):_toolchain`), toolchains)), 1)
		}
		check.Equal(t, "the probes of XLA's own", len(p.External(t, "*gpus*local_config_rocm/rocm_configure.json")), 0)
	})
	t.Run("the extension of rules_rocm itself", func(t *testing.T) {
		p.Write(t, "MODULE.bazel", harness.ModuleHeader()+
			`use_repo(use_extension("@rules_rocm//third_party/gpus:rocm_configure.bzl", "rocm_configure_ext"), "local_config_rocm")`)
		xlaFunctionsAre(t, p, nil)
		xlaFunctionsAre(t, p, xlaFunctionsOn, xlaOn)
	})
}

func TestXLAEntryInAWorkspace(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "xla")
	repositories, err := p.Server.WorkspaceRepositories()
	if major, _ := p.Server.Version(); major > 7 && errors.Is(err, devenv.ErrUnavailable) {
		t.Skip(err)
	}
	check.NoError(t, err)
	check.NoError(t, errors.Join(os.Remove(p.Path("MODULE.bazel")), os.Remove(p.Path("WORKSPACE.bzlmod"))))
	p.Append(t, ".bazelrc", "common --noenable_bzlmod\n")
	p.Write(t, "framework/WORKSPACE", "")
	p.Write(t, "stored/WORKSPACE", "")
	p.Write(t, "WORKSPACE", repositories+fmt.Sprintf(`local_repository(name = "rules_rocm", path = %q)
local_repository(name = "framework", path = "framework")
local_repository(name = "stored", path = "stored")

load("@framework//:extension.bzl", "second")
load("@rules_rocm//third_party/gpus:rocm_configure.bzl", "remote_rocm_configure", "rocm_configure")

rocm_configure(name = "local_config_rocm")
second(name = "second_toolchain", rocm_dist = "@local_config_rocm//rocm:toolchain_data")
remote_rocm_configure(
    name = "ubuntu20.04-gcc9_config_rocm",
    environ = {"TF_ROCM_AMDGPU_TARGETS": "gfx906"},
    exec_properties = {"Pool": "default"},
)
`, harness.Checkout))
	in := xlaNewInstall(t, p.Machine)
	xlaInterface(t, p, in)
	const remote, required = "@ubuntu20.04-gcc9_config_rocm", "--repo_env=TF_NEED_ROCM=1"
	onlyGfx906 := maps.Clone(xlaFunctionsOn)
	onlyGfx906["rocm_gpu_architectures"] = `["gfx906"]`

	t.Run("a remote configuration is on by itself", func(t *testing.T) {
		check.Mentions(t, p.Answer(t, "query", "--output=build", remote+"//rocm:_install"), `default_targets = ["gfx906"]`)
	})
	t.Run("TF_ROCM_CONFIG_REPO names a package of a repository", func(t *testing.T) {
		harness.Succeeds(t, p.Machine.Command(p.Dir, in.variables, harness.Program, "generate", "--out", "stored/directory", "--amdgpu-targets", "gfx906"))
		flags := []string{required, "--repo_env=TF_ROCM_CONFIG_REPO=@stored//directory"}
		xlaFunctionsAre(t, p, onlyGfx906, flags...)

		// The config's pin wins over the directory's targets.
		p.Bazel(t, append([]string{"build", "--config=suite", "//:app", "//rules"}, flags...)...)
		harness.HoldsExactly(t, p.Path("bazel-bin/rules/rules"), "gfx90a", "gfx1030")
		harness.HoldsExactly(t, p.Path("bazel-bin/app"), "gfx90a", "gfx1030")
		check.Mentions(t, p.Start(t, p.Path("bazel-bin/app")), "ROCm and gcc, 7\n")
	})
	t.Run("TF_ROCM_CONFIG_REPO names a repository", func(t *testing.T) {
		xlaFunctionsAre(t, p, onlyGfx906, required, "--repo_env=TF_ROCM_CONFIG_REPO="+remote)
	})
}
