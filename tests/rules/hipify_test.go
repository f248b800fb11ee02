package rules

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestHipify(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "cuda")
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	launch := func(t *testing.T, program string) string { return p.Launch(t, "gfx90a", p.Path("bazel-bin/"+program)) }
	const objects = "bazel-bin/lib/_objs/lib/lib/src/kernel.cu.o"

	t.Run("includes and places", func(t *testing.T) {
		listing := p.Run(t, "find", "lib", "plain", "app", "-printf", "%p %T@\n")
		output := p.Bazel(t, "build", "//lib:beside", "//lib:hip_app", "//app")
		check.Omits(t, output, "warning")
		check.Mentions(t, output, "//lib:lib runs the back end even after an edit that changes no code: lib/tree is a generated directory.\n")
		check.Equal(t, "the source tree", p.Run(t, "find", "lib", "plain", "app", "-printf", "%p %T@\n"), listing)
		check.Equal(t, "a C++ source beside", launch(t, "lib/beside"), "42 lib/src/kernel.cu:20 ./lib/src/common.cuh lib/lib.h:7\n")
		check.Equal(t, "a HIP source", launch(t, "lib/hip_app"), "42 7\n")
		check.Equal(t, "a C++ source elsewhere", launch(t, "app/app"), "42\n")
	})
	t.Run("one edit is one translation, and changing the mode only links", func(t *testing.T) {
		p.Bazel(t, "build", "//app")
		p.Append(t, "lib/src/other.cpp", "int added = cudaSuccess;\n")
		ran := harness.ActionsRun(p.Logged(t, "//app"))
		check.Equal(t, "the compiles and translations", slices.DeleteFunc(ran, func(name string) bool { return name != "HipFrontEnd" && name != "HipTranslate" }),
			[]string{"HipFrontEnd", "HipFrontEnd", "HipTranslate"})
		harness.ReplaceInFile(t, p.Path("lib/public/limits.cuh"), "10", "11")
		p.Bazel(t, "build", "//app")
		check.Equal(t, "after an edit of a header", launch(t, "app/app"), "43\n")
		harness.ReplaceInFile(t, p.Path("lib/public/limits.cuh"), "11", "10")
		p.Bazel(t, "build", "//app")
		for _, mode := range []string{"link_only", "hermetic"} {
			for _, spawn := range harness.Ran(p.Logged(t, "--@rules_rocm//rocm:rocm_path_type="+mode, "//app")) {
				check.Equal(t, spawn.Mnemonic+" is an action of a link", spawn.Mnemonic == "CppLink" || spawn.Mnemonic == "RocmCheckLibrary", true)
			}
		}
	})
	t.Run("the object is that of one plain job, outside the sandbox too", func(t *testing.T) {
		p.Bazel(t, "build", "//lib")
		split := harness.ReadFile(t, p.Path(objects))
		p.Bazel(t, "build", harness.Unsplit, "--strategy=HipCompile=local", "//lib")
		check.Equal(t, "the object is the same", harness.ReadFile(t, p.Path(objects)) == split, true)
	})
	t.Run("local_includes, with and without translation", func(t *testing.T) { p.Bazel(t, "build", "//local:all") })
	t.Run("mistakes", func(t *testing.T) {
		check.Mentions(t, p.BazelFails(t, "build", "--keep_going", "//lib:wrong", "//lib:forgot", "//app:ambiguous"),
			"\nlib/wrong.cu:4: warning: unsupported HIP identifier: cuTensorMapEncodeTiled", "\nlib/wrong.cu:4:3: error: use of undeclared identifier",
			"cuda_runtime.h is CUDA's. To have its sources translated, set hipify = True on //lib:forgot", "Two headers are called lib.h")
		check.Mentions(t, p.BazelFails(t, "build", "--action_env=PATH=/nowhere", "--output_groups=compilation_outputs", "--keep_going", "//lib:by_flag"), "hipify-perl needs Perl")
	})
}

func TestAnotherTranslator(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "cuda")
	if harness.Probe(t, p.Machine).Components["hipify"].State != "complete" {
		check.Mentions(t, p.BazelFails(t, "build", harness.PinOne, "//lib:by_flag"), "has hipify = True, but hipify is not installed", "Debian's package hipify-perl")
	}
	p.Bazel(t, "build", harness.PinOne, "--@rules_rocm//rocm:hipify=//lib:translate.sh", "//lib:by_flag")
	lines := p.Run(t, "readelf", "--debug-dump=decodedline,info", "--wide", "bazel-bin/lib/libby_flag.a")
	check.Mentions(t, strings.Join(strings.Fields(lines), " "), "lib/by_flag.cc", "by_flag.cc 3 ")
	check.Omits(t, lines, "_hipified")
}
