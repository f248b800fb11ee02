package installs

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

const addedComponent = `rocm.component(name = "unheard", header = "unheard/api.h", library = "unheard_backend", deps = ["hip_runtime"], data = ["lib/unheard_plugins"])
`

// writePrograms writes a program on each component, into a package that is named for the release.
func (m model) writePrograms(t *testing.T, p *harness.Project, release string) {
	t.Helper()
	for name, part := range m {
		p.Write(t, release+"/"+name+".c", fmt.Sprintf("#include <%s>\nint main(void) { return !%s_works(); }\n", part.header, name))
	}
	p.Write(t, release+"/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_binary")
[cc_binary(name = c[:-2], srcs = [c], deps = ["@local_config_rocm//rocm:" + c[:-2]]) for c in glob(["*.c"])]
`)
}

// findsItsData starts a program that was copied with its runfiles into dir, with and without each file of its data.
func (part modelPart) findsItsData(t *testing.T, p *harness.Project, dir, release string) {
	t.Helper()
	runfiles := filepath.Join(dir, part.name+".runfiles")
	binary := filepath.Join(runfiles, "_main", release, part.name)
	p.Start(t, binary)
	var library string
	check.NoError(t, filepath.WalkDir(runfiles, func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(path, otherGPU) {
			t.Errorf("%s is carried, though the build is for %s", path, modelGPU)
		}
		if filepath.Base(path) == filepath.Base(part.library) {
			library = path
		}
		return err
	}))
	for _, name := range part.data(modelGPU, "near", "real", "pack") {
		path := filepath.Join(filepath.Dir(library), name)
		check.NoError(t, os.Rename(path, path+".away"))
		check.Mentions(t, harness.Fails(t, p.Machine.Command("/", nil, "env", "-i", binary)), name+": No such file")
		check.NoError(t, os.Rename(path+".away", path))
	}
}

func TestModelsOfAMDsReleases(t *testing.T) {
	harness.Slow(t)
	p, opt := harness.NewProject(t, harness.OnHost(t), "kernel"), harness.TempDir(t)
	module := harness.ReadFile(t, p.Path("MODULE.bazel")) + addedComponent
	p.Write(t, "MODULE.bazel", module)
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS="+modelGPU)
	at := func(release string) string { return "--repo_env=ROCM_PATH=" + filepath.Join(opt, release) }

	for _, release := range []string{"6.4", "7.2", "7.14", "10"} {
		m, root := readModel(t, release), filepath.Join(opt, release)
		m.install(t, root, release)
		m.writePrograms(t, p, release)
		t.Run(release, func(t *testing.T) {
			copies := harness.TempDir(t)
			// What Windows and careless copies leave behind.
			for _, stray := range []string{"include/hip/x.h:Zone.Identifier", "include/hsa/BUILD", "lib/rocblas/library/x.dat:Zone.Identifier"} {
				harness.WriteFile(t, filepath.Join(root, stray), "[ZoneTransfer]\n")
			}
			check.NoError(t, os.Symlink(".", filepath.Join(root, "include/hip/hip")))
			p.Bazel(t, "build", at(release), harness.Hermetic, "--spawn_strategy=sandboxed", "//"+release+":all")

			// A link would lead back to the install, and so would prove nothing.
			p.Run(t, "sh", "-c", `cp -RL bazel-bin/"$0"/*.runfiles "$1"`, release, copies)
			check.NoError(t, os.Rename(root, root+".away"))
			defer func() { check.NoError(t, os.Rename(root+".away", root)) }()
			for _, part := range m {
				part.findsItsData(t, p, copies, release)
			}
			smi, _ := filepath.Glob(filepath.Join(copies, "rccl.runfiles/_main/_solib*/*/lib/*_smi*"))
			check.Equal(t, "the SMI libraries of a program on RCCL", len(smi), 1)
		})
	}

	t.Run("the newest has every component that a program can use", func(t *testing.T) {
		names := slices.AppendSeq([]string{"unheard"}, maps.Keys(harness.Probe(t, p.Machine).Components))
		names = slices.DeleteFunc(names, func(name string) bool { return name == "hipify" })
		check.Equal(t, "the components", slices.Sorted(maps.Keys(readModel(t, "10"))), slices.Sorted(slices.Values(names)))
	})
	t.Run("with no clang only device code fails", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", at("10"), "//:kernel"), "There is no clang in", "HIP sources cannot be compiled")
	})

	p.Write(t, "added/asks.c", "#include <rocm/rocm_config.h>\nint main(void) { return 10 + RULES_ROCM_HAS_UNHEARD + RULES_ROCM_UNHEARD_VERSION; }\n")
	p.Write(t, "added/BUILD.bazel", `load("@rules_cc//cc:defs.bzl", "cc_binary")
load("@rules_rocm//rocm:defs.bzl", "requires_rocm")
cc_binary(name = "asks", srcs = ["asks.c"], deps = ["@local_config_rocm//rocm:rocm_config"])
genrule(name = "has", outs = ["has.txt"], cmd = select({"@local_config_rocm//rocm:has_unheard": "echo 11 > $@", "//conditions:default": "echo 10 > $@"}))
genrule(name = "needs", outs = ["needs.txt"], cmd = "touch $@", target_compatible_with = requires_rocm("unheard"))
`)
	t.Run("an added component is as a known one", func(t *testing.T) {
		p.Bazel(t, "build", at("10"), "//10:unheard")
		p.Start(t, p.Path("bazel-bin/10/unheard"))
		for flag, status := range map[string]string{at("10"): "11", at("7.2"): "10", harness.ROCmOff: "10"} {
			output := p.Bazel(t, "build", flag, "--show_result=9", "//added:all")
			check.Equal(t, flag+" skips what requires it", strings.Contains(output, "//added:needs was skipped"), status == "10")
			check.Equal(t, flag, harness.ReadFile(t, p.Path("bazel-bin/added/has.txt"))+p.Run(t, "sh", "-c", "bazel-bin/added/asks; echo $?"), status+"\n"+status+"\n")
		}
		check.Mentions(t, p.BazelFails(t, "build", at("7.2"), "//10:unheard"), "unheard is not installed in")
	})
	t.Run("a wrong entry is named", func(t *testing.T) {
		p.Write(t, "MODULE.bazel", module+strings.Replace(addedComponent, "lib/unheard_plugins", "share/unheard", 1)+`rocm.component(name = "clang", header = "a.h")`)
		check.Mentions(t, p.BazelFails(t, "build", at("10"), "//added:asks"), `rocm.component(name = "unheard")`, "differ in data", `rocm.component(name = "clang")`)
		check.Mentions(t, p.BazelFails(t, "build", harness.ROCmOff, "//added:asks"), `rocm.component(name = "clang")`)
	})
}

// launcherSource starts TARGET beside argv[0], as the wheels' launchers did up to 7.13. With -DBY_EXE it
// starts from its own file, as they do since. See exe_stub_gen.py in ROCm/TheRock.
const launcherSource = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
  char path[8192];
#ifdef BY_EXE
  if (!realpath("/proc/self/exe", path)) return 1;
#else
  strcpy(path, argv[0]);
#endif
  sprintf(strrchr(path, '/'), "/%s", TARGET);
  execv(path, argv);
  perror(path);
  return 1;
}
`

// The wheels are of Debian's real files, arranged as TheRock's py_packaging.py and build_python_packages.py do: no
// links, only SONAMEs, a launcher for each link to a program, and HIP's headers in the core wheel.
func TestWheelsWithoutInit(t *testing.T) {
	harness.Slow(t)
	p, venv := harness.NewProject(t, harness.OnHost(t), "kernel"), harness.TempDir(t)
	found, site := harness.Probe(t, p.Machine), filepath.Join(venv, "lib/python3.12/site-packages")
	core, libraries := filepath.Join(site, "_rocm_sdk_core"), filepath.Join(site, "_rocm_sdk_libraries")
	found.CopyComponents(t, core, "hip_runtime", "hsa_runtime", "amd_comgr")
	check.NoError(t, os.RemoveAll(filepath.Join(core, "include/hsa")))
	found.CopyLLVM(t, filepath.Join(core, "lib/llvm"))
	found.CopyInto(t, filepath.Join(core, "lib/llvm/amdgcn/bitcode"), found.Bitcode.Dir+"/.")
	bin := filepath.Join(core, "lib/llvm/bin")
	major, _, _ := strings.Cut(filepath.Base(found.LLVM.ResourceDir), ".")
	check.NoError(t, os.Rename(filepath.Join(bin, "clang"), filepath.Join(bin, "clang-"+major)))
	// Only the launcher tells of a program by this name.
	check.NoError(t, os.Rename(filepath.Join(bin, "clang-offload-bundler"), filepath.Join(bin, "bundler-itself")))
	p.Write(t, "launcher.c", launcherSource)
	p.Env = append(p.Env, "VIRTUAL_ENV="+venv, "TF_ROCM_AMDGPU_TARGETS="+modelGPU)

	for _, how := range []string{"-UBY_EXE", "-DBY_EXE"} {
		for name, target := range map[string]string{"clang": "clang-" + major, "ld.lld": "lld", "clang-offload-bundler": "bundler-itself"} {
			p.Run(t, "gcc", how, `-DTARGET="`+target+`"`, "launcher.c", "-o", filepath.Join(bin, name))
		}
		spawns := p.Logged(t, "//:plain")
		check.Equal(t, how+": the device compiles", harness.CompiledFor(spawns), []string{modelGPU})
		for _, s := range spawns {
			if strings.HasPrefix(s.Mnemonic, "Hip") && s.Mnemonic != "HipExplainSplit" {
				check.Mentions(t, fmt.Sprint(s.Inputs), "llvm/bin/clang-"+major, "llvm/bin/bundler-itself", "libclang-cpp")
			}
		}
		output := p.Launch(t, modelGPU, "LD_DEBUG=libs", p.Path("bazel-bin/plain"))
		check.Mentions(t, output, harness.Sine)
		harness.LoadedFrom(t, harness.LoadedLibraries(t, output), core, "libamdhip64")
	}

	t.Run("a real library with the section added", func(t *testing.T) {
		found.CopyComponents(t, libraries, "rocrand", "hiprand")
		harness.AddPackSection(t, filepath.Join(libraries, "lib", found.Components["rocrand"].Soname), "../.kpack/unheard_of_@GFXARCH@.kpack")
		for _, gpu := range []string{modelGPU, otherGPU} {
			harness.WriteFile(t, filepath.Join(libraries, ".kpack/unheard_of_"+gpu+".kpack"), string(modelgpu.Kpack(gpu, found.Components["rocrand"].Soname)))
		}
		p.Bazel(t, "build", harness.Hermetic, "//:random")
		binary := p.Path("bazel-bin/random")
		check.Mentions(t, p.Launch(t, modelGPU, binary), harness.Sine, "hipRAND says 0")
		check.Equal(t, "the packs in its runfiles", p.Run(t, "find", binary+".runfiles/", "-name", "?*.kpack", "-printf", "%f "), "unheard_of_gfx90a.kpack ")
		check.Mentions(t, p.Run(t, harness.Program, "inspect", "--amdgpu-targets", modelGPU, binary), "librocrand.so.1: gfx90a gfx942")
	})
}
