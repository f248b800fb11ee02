package tests

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var (
	symbolLine = regexp.MustCompile(`^[0-9a-f]+ <(\w+?)(?:\.\w+\.\w+|__static__\w+|__intern__\w+)?>:$`)
	// pcRelative is the distance to a variable or function, which depends on how the file is laid out.
	pcRelative = regexp.MustCompile(`(s_getpc_b64 .*\n(?:.*\n){0,2}?s_add_u32 \w+, \w+, )\S+(\ns_addc_u32 \w+, \w+, )\S+`)
)

// functions returns the instructions of each function in a binary's device code, sorted, each
// under its target and its name less any suffix that is unique to the compile.
func (p *project) functions(t *testing.T, llvm, binary string) []string {
	t.Helper()
	var all []string
	for _, bundle := range bundles(t, binary) {
		for target, object := range bundle {
			p.write(t, "object.hsaco", string(object))
			var listing strings.Builder
			for line := range strings.Lines(p.run(t, filepath.Join(llvm, "llvm-objdump"), "-d", "object.hsaco")) {
				instruction, _, isCode := strings.Cut(line, "//")
				if match := symbolLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
					fmt.Fprintf(&listing, "\x00%s %s\n", target, match[1])
				} else if instruction = strings.TrimSpace(instruction); isCode && instruction != "s_nop 0" && instruction != "s_code_end" {
					fmt.Fprintln(&listing, instruction)
				}
			}
			all = append(all, strings.Split(pcRelative.ReplaceAllString(listing.String(), "${1}N${2}N"), "\x00")[1:]...)
		}
	}
	slices.Sort(all)
	return all
}

var (
	deviceKernel = regexp.MustCompile(`\x00(_Z[\w.]+)\.kd\x00`)
)

// kernelsAreRegistered checks that the host's data names each kernel as its device code does. The runtime joins them by that name.
func kernelsAreRegistered(t *testing.T, binary string) {
	t.Helper()
	host, kernels := []byte(readFile(t, binary)), map[string]bool{}
	for _, bundle := range bundles(t, binary) {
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
	onBoth(t, func(t *testing.T, m devenv.Machine) {
		p, in := newProject(t, m, "code"), probe(t, m)
		targets := []string{"gfx90a:xnack-", "gfx1030"}
		build := []string{"build", "-c", "opt", "--repo_env=TF_ROCM_AMDGPU_TARGETS=" + strings.Join(targets, ",")}
		p.bazel(t, append(build, "//...")...)

		for binary, arguments := range map[string]string{
			"whole":  "a/same.hip b/same.hip main.cu.cc variables.cu",
			"linked": "-fgpu-rdc rdc/main.hip rdc/apply.hip rdc/scale.hip",
		} {
			t.Run(binary, func(t *testing.T) {
				p.run(t, slices.Concat([]string{
					filepath.Join(in.LLVM.BinDir, "clang++"), "--hip-link", "--no-offload-new-driver", "-O2", "-o", "plain", "-lamdhip64",
					"--rocm-path=" + filepath.Dir(in.Components["hip_runtime"].IncludeDir), "-L" + filepath.Dir(in.Components["hip_runtime"].Library),
					"--rocm-device-lib-path=" + in.Bitcode.Dir, "--hip-version=" + in.Components["hip_runtime"].Version,
					"--offload-arch=" + targets[0], "--offload-arch=" + targets[1], "-x", "hip",
				}, strings.Fields(arguments))...)
				want := p.functions(t, in.LLVM.BinDir, p.path("plain"))
				mentions(t, strings.Join(want, ""), "s_endpgm", targets[0], targets[1])
				equal(t, "the instructions", p.functions(t, in.LLVM.BinDir, p.path("bazel-bin/"+binary)), want)
			})
		}
		for binary, count := range map[string]int{"whole": 4, "linked": 1, "mixed": 2} {
			path := p.path("bazel-bin/" + binary)
			holdsExactly(t, path, targets...)
			equal(t, "the bundles in "+binary, len(bundles(t, path)), count)
			kernelsAreRegistered(t, path)
			mentions(t, p.start(t, path), "started")
		}
		mentions(t, p.start(t, p.path("bazel-bin/through_shared")), "started")
		for _, file := range []string{"libapply.so", "module.hsaco", "linked_module.hsaco"} {
			holdsExactly(t, p.path("bazel-bin/"+file), targets...)
		}
		mentions(t, strings.Join(p.functions(t, in.LLVM.BinDir, p.path("bazel-bin/linked_module.hsaco")), ""), "_Z5scalef", "_ZL5applyPf")

		t.Run("a device link that is missing or cannot be made", func(t *testing.T) {
			mentions(t, p.bazelFails(t, append(build, "//:unlinked")...), "rdc_library_must_be_linked_by_hip_binary_or_hip_test")
			mentions(t, p.bazelFails(t, append(build, "//:other_targets")...), "is built for gfx906", "same amdgpu_targets")
			mentions(t, p.bazelFails(t, append(build, "//:wrong_targets")...), "gfx9999, which this ROCm cannot compile for")
		})
	})
}

func TestNewerCompilersFeatures(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t), "kernel")
	inspect := func(flags ...string) string {
		return p.run(t, append([]string{program, "inspect", "bazel-bin/plain"}, flags...)...)
	}
	t.Run("compression, asked for as XLA does", func(t *testing.T) {
		p.bazel(t, "build", pinTwo, "--action_env=HIPCC_COMPILE_FLAGS_APPEND=--offload-compress", "//:plain")
		mentions(t, readFile(t, p.path("bazel-bin/plain")), "CCOB")
		mentions(t, inspect(), "gfx90a", "gfx1030")
		mentions(t, p.start(t, p.path("bazel-bin/plain")), "started")
	})
	t.Run("a generic target", func(t *testing.T) {
		p.bazel(t, "build", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx11-generic,MI300X", "//:plain")
		holdsExactly(t, p.path("bazel-bin/plain"), "gfx11-generic", "gfx942")
		inspect("--amdgpu-targets=gfx1151")
		mentions(t, fails(t, p.machine.Command(p.dir, nil, program, "inspect", "bazel-bin/plain", "--amdgpu-targets=gfx950")), "cannot run on gfx950")
	})
}
