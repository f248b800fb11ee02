package tests

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/readelf"
)

func (p *project) kernels(t *testing.T, file string) []readelf.Kernel {
	t.Helper()
	var result struct {
		Files []struct{ Kernels []readelf.Kernel }
	}
	check(t, json.Unmarshal([]byte(stdout(t, p.machine.Command(p.dir, nil, program, "inspect", "--kernels", "--json", file))), &result))
	return result.Files[0].Kernels
}

// kernelNames returns each kernel's GPU and name, sorted.
func (p *project) kernelNames(t *testing.T, file string) (names []string) {
	t.Helper()
	for _, k := range p.kernels(t, file) {
		names = append(names, k.Target+" "+k.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// figuresOf leaves out the names, which only `inspect` demangles.
func figuresOf(kernels []readelf.Kernel) (figures []string) {
	for _, k := range kernels {
		k.Name = ""
		figures = append(figures, fmt.Sprint(k))
	}
	return slices.Sorted(slices.Values(figures))
}

// checkViews holds the output groups and `inspect --kernels` against the code that a binary really has.
func (p *project) checkViews(t *testing.T, c compiler, more ...string) {
	t.Helper()
	p.bazel(t, c.command("build", append(more, "--output_groups=+code_objects,+isa,+llvm_ir", "//kernels:whole", "//kernels:relocatable", "//kernels:far")...)...)
	mentions(t, readFile(t, p.path("bazel-bin/kernels/_objs/far/kernels/far.hip.gfx90a.ll")), `target triple = "amd`, "define ")
	for name, stem := range map[string]string{"whole": "kernels/all.hip", "relocatable": "_linked"} {
		binary, stem := "bazel-bin/kernels/"+name+".hip_bin", "bazel-bin/kernels/_objs/"+name+"/"+stem+".gfx90a"
		equal(t, stem+".hsaco is the binary's", readFile(t, p.path(stem+".hsaco")) == string(bundles(t, p.path(binary))[0]["gfx90a"]), true)
		inspected := figuresOf(p.kernels(t, binary))
		equal(t, "there are kernels", len(inspected) > 5, true)
		for what, text := range map[string]string{"llvm-readelf": p.run(t, c.llvm+"/llvm-readelf", "--notes", stem+".hsaco"), "the assembly": readFile(t, p.path(stem+".s"))} {
			kernels, err := readelf.Kernels(text)
			check(t, err)
			equal(t, "the figures of "+name+" in "+what, figuresOf(kernels), inspected)
			for _, k := range kernels {
				mentions(t, readFile(t, p.path(stem+".ll")), "amdgpu_kernel void @"+k.Name+"(")
			}
		}
		p.run(t, c.llvm+"/llvm-as", stem+".ll", "-o", "assembled.bc")
	}
}

func TestKernelsPage(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t))
	text := page(t, "docs/kernels.md")
	output := p.follow(t, text)
	mentions(t, output, "All checks completed, 0 errors", "fma", "Folded Spill", "1 fails locally", "1 test passes")
	// The figures differ a little from one clang to the next.
	figure := regexp.MustCompile(` +[1-9]\d*\b`)
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		if block[0][3] == '\n' {
			mentions(t, figure.ReplaceAllString(output, " N"), figure.ReplaceAllString(block[1], " N"))
		}
	}

	t.Run("a build makes no view unasked, and the assembly is that of the code", func(t *testing.T) {
		replaceInFile(t, p.path("filter.hip"), "160", "16")
		equal(t, "for a build", actionsRun(p.logged(t, "//:filter")), []string{"HipBundle", "HipDeviceCompile", "HipHostCompile"})
		equal(t, "for the assembly", actionsRun(p.logged(t, "--output_groups=isa", "//:filter")), []string{"HipAssembly"})
		const stem = "bazel-bin/_objs/filter/filter.hip.gfx90a"
		llvm := probe(t, p.machine).LLVM.BinDir
		p.run(t, llvm+"/llvm-mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj", stem+".s", "-o", "assembled.o")
		code := func(file string) string {
			p.run(t, llvm+"/llvm-objcopy", "--dump-section=.text=text", file, "rest")
			return readFile(t, p.path("text"))
		}
		equal(t, "the machine code is the same", code("assembled.o") == code(stem+".hsaco"), true)
		equal(t, "the kernels of an object that is not linked", figuresOf(p.kernels(t, "assembled.o")), figuresOf(p.kernels(t, stem+".hsaco")))
	})
	t.Run("a compressed bundle", func(t *testing.T) {
		plain := figuresOf(p.kernels(t, "bazel-bin/libfilter.a"))
		p.bazel(t, "build", hipCopts+"--offload-compress", "//:filter")
		mentions(t, readFile(t, p.path("bazel-bin/libfilter.a")), "CCOB")
		equal(t, "the kernels", figuresOf(p.kernels(t, "bazel-bin/libfilter.a")), plain)
	})
}
