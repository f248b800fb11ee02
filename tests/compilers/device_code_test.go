package compilers

import (
	"bytes"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var (
	deviceKernel = regexp.MustCompile(`\x00(_Z[\w.]+)\.kd\x00`)
)

// kernelsAreRegistered checks that the host's data names each kernel as its device code does. The runtime joins them by that name.
func kernelsAreRegistered(t *testing.T, binary string) {
	t.Helper()
	host, kernels := []byte(harness.ReadFile(t, binary)), map[string]bool{}
	for _, bundle := range harness.Bundles(t, binary) {
		for _, object := range bundle {
			host = bytes.ReplaceAll(host, object, nil)
			for _, match := range deviceKernel.FindAllSubmatch(object, -1) {
				kernels[string(match[1])] = true
			}
		}
	}
	if len(kernels) == 0 {
		t.Errorf("%s has no kernels", binary)
	}
	for name := range maps.Keys(kernels) {
		if !bytes.Contains(host, []byte(name+"\x00")) {
			t.Errorf("the host code of %s does not name the kernel %s", binary, name)
		}
	}
}

func TestSplitCompileEqualsOneCall(t *testing.T) {
	harness.OnBoth(t, func(t *testing.T, m devenv.Machine) {
		p, in := harness.NewProject(t, m, "code"), harness.Probe(t, m)
		targets := []string{"gfx90a:xnack-", "gfx1030"}
		build := []string{"build", "-c", "opt", "--repo_env=TF_ROCM_AMDGPU_TARGETS=" + strings.Join(targets, ",")}
		p.Bazel(t, append(build, "//...")...)

		for binary, arguments := range map[string]string{
			"whole":  "a/same.hip b/same.hip main.cu.cc variables.cu",
			"linked": "-fgpu-rdc rdc/main.hip rdc/apply.hip rdc/scale.hip",
		} {
			t.Run(binary, func(t *testing.T) {
				p.Run(t, slices.Concat([]string{
					filepath.Join(in.LLVM.BinDir, "clang++"), "--hip-link", "--no-offload-new-driver", "-O2", "-o", "plain", "-lamdhip64",
					"--rocm-path=" + filepath.Dir(in.Components["hip_runtime"].IncludeDir), "-L" + filepath.Dir(in.Components["hip_runtime"].Library),
					"--rocm-device-lib-path=" + in.Bitcode.Dir, "--hip-version=" + in.Components["hip_runtime"].Version,
					"--offload-arch=" + targets[0], "--offload-arch=" + targets[1], "-x", "hip",
				}, strings.Fields(arguments))...)
				want := p.Instructions(t, in.LLVM.BinDir, p.Path("plain"))
				check.Mentions(t, strings.Join(want, ""), "s_endpgm", targets[0], targets[1])
				check.Equal(t, "the instructions", p.Instructions(t, in.LLVM.BinDir, p.Path("bazel-bin/"+binary)), want)
			})
		}
		for binary, count := range map[string]int{"whole": 4, "linked": 1, "mixed": 2} {
			path := p.Path("bazel-bin/" + binary)
			harness.HoldsExactly(t, path, targets...)
			check.Equal(t, "the bundles in "+binary, len(harness.Bundles(t, path)), count)
			kernelsAreRegistered(t, path)
			check.Mentions(t, p.Start(t, path), "started")
		}
		check.Mentions(t, p.Start(t, p.Path("bazel-bin/through_shared")), "started")
		for _, file := range []string{"libapply.so", "module.hsaco", "linked_module.hsaco"} {
			harness.HoldsExactly(t, p.Path("bazel-bin/"+file), targets...)
		}
		check.Mentions(t, strings.Join(p.Instructions(t, in.LLVM.BinDir, p.Path("bazel-bin/linked_module.hsaco")), ""), "_Z5scalef", "_ZL5applyPf")

		t.Run("a device link that is missing or cannot be made", func(t *testing.T) {
			check.Mentions(t, p.BazelFails(t, append(build, "//:unlinked")...), "rdc_library_must_be_linked_by_hip_binary_or_hip_test")
			check.Mentions(t, p.BazelFails(t, append(build, "//:other_targets")...), "is built for gfx906", "same amdgpu_targets")
			check.Mentions(t, p.BazelFails(t, append(build, "//:wrong_targets")...), "gfx9999, which this ROCm cannot compile for")
		})
	})
}

func TestNewerCompilersFeatures(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "kernel")
	inspect := func(flags ...string) string {
		return p.Run(t, append([]string{harness.Program, "inspect", "bazel-bin/plain"}, flags...)...)
	}
	t.Run("compression, asked for as XLA does", func(t *testing.T) {
		p.Bazel(t, "build", harness.PinTwo, "--action_env=HIPCC_COMPILE_FLAGS_APPEND=--offload-compress", "//:plain")
		check.Mentions(t, harness.ReadFile(t, p.Path("bazel-bin/plain")), "CCOB")
		check.Mentions(t, inspect(), "gfx90a", "gfx1030")
		check.Mentions(t, p.Start(t, p.Path("bazel-bin/plain")), "started")
	})
	t.Run("a generic target", func(t *testing.T) {
		p.Bazel(t, "build", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx11-generic,MI300X", "//:plain")
		harness.HoldsExactly(t, p.Path("bazel-bin/plain"), "gfx11-generic", "gfx942")
		inspect("--amdgpu-targets=gfx1151")
		check.Mentions(t, harness.Fails(t, p.Machine.Command(p.Dir, nil, harness.Program, "inspect", "bazel-bin/plain", "--amdgpu-targets=gfx950")), "cannot run on gfx950")
	})
}
