package compilers

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/readelf"
)

// checkTimeTraces finds a template in the trace of each kind of compile.
func checkTimeTraces(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	p.Write(t, "traced/a.hip", harness.BareSource+"template <int N> constexpr int slow() { return N; }\nint seven = slow<7>();\n")
	p.Write(t, "traced/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_binary", "hip_code_object", "hip_library")
COPTS = ["-nogpuinc", "-ftime-trace-granularity=0"]
hip_library(name = "whole", srcs = ["a.hip"], copts = COPTS + ["-save-temps"])
hip_binary(name = "relocatable", srcs = ["a.hip"], copts = COPTS, rdc = True)
hip_code_object(name = "module", srcs = ["a.hip"], copts = COPTS)
`)
	p.Bazel(t, c.command("build", "--output_groups=time_trace", "//traced:all")...)
	for _, trace := range []string{"whole/traced/a.hip.gfx90a", "whole/traced/a.hip.host", "relocatable/traced/a.hip.gfx90a", "relocatable/traced/a.hip.host", "module/traced/a.hip.gfx90a"} {
		check.Mentions(t, harness.ReadFile(t, p.Path("bazel-bin/traced/_objs/"+trace+".json")), `"name":"InstantiateFunction","args":{"detail":"slow<7>"`)
	}
}

// checkViews holds the output groups and `inspect --kernels` against the code that a binary really has.
func checkViews(t *testing.T, p *harness.Project, c compiler, more ...string) {
	t.Helper()
	p.Bazel(t, c.command("build", append(more, "--output_groups=+code_objects,+isa,+llvm_ir", "//kernels:whole", "//kernels:relocatable", "//kernels:far")...)...)
	check.Mentions(t, harness.ReadFile(t, p.Path("bazel-bin/kernels/_objs/far/kernels/far.hip.gfx90a.ll")), `target triple = "amd`, "define ")
	for name, stem := range map[string]string{"whole": "kernels/all.hip", "relocatable": "_linked"} {
		binary, stem := "bazel-bin/kernels/"+name+".hip_bin", "bazel-bin/kernels/_objs/"+name+"/"+stem+".gfx90a"
		check.Equal(t, stem+".hsaco is the binary's", harness.ReadFile(t, p.Path(stem+".hsaco")) == string(harness.Bundles(t, p.Path(binary))[0]["gfx90a"]), true)
		inspected := harness.FiguresOf(p.Kernels(t, binary))
		check.Equal(t, "there are kernels", len(inspected) > 5, true)
		for what, text := range map[string]string{"llvm-readelf": p.Run(t, c.llvm+"/llvm-readelf", "--notes", stem+".hsaco"), "the assembly": harness.ReadFile(t, p.Path(stem+".s"))} {
			kernels, err := readelf.Kernels(text)
			check.NoError(t, err)
			check.Equal(t, "the figures of "+name+" in "+what, harness.FiguresOf(kernels), inspected)
			for _, k := range kernels {
				check.Mentions(t, harness.ReadFile(t, p.Path(stem+".ll")), "amdgpu_kernel void @"+k.Name+"(")
			}
		}
		p.Run(t, c.llvm+"/llvm-as", stem+".ll", "-o", "assembled.bc")
	}
}
