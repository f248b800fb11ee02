package compilers

import (
	"debug/elf"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func given(names ...string) (labels []string) {
	for _, name := range names {
		labels = append(labels, "//given:"+name)
	}
	return labels
}

// givenProgram returns the path of a program of given.txtar.
func givenProgram(p *harness.Project, name string) string { return p.Path("bazel-bin/given/" + name) }

// launchesGiven builds programs of given.txtar, and checks that each prints so many right answers.
func launchesGiven(t *testing.T, p *harness.Project, c compiler, answers map[string]int) {
	t.Helper()
	names := slices.Sorted(maps.Keys(answers))
	p.Bazel(t, c.command("build", append(given(names...), harness.PinTwo, "--keep_going")...)...)
	for _, name := range names {
		printed, _, _ := strings.Cut(p.Launch(t, "gfx90a", givenProgram(p, name)), "size ")
		check.Equal(t, "what "+name+" prints", printed, strings.Repeat("42\n", answers[name]))
	}
}

func TestDeviceCodeFromElsewhere(t *testing.T) {
	harness.Slow(t)
	// For each driver, the oldest clang that has it. clang 19's is the oldest to link an archive by its path, and 23 and 24 each write another format.
	for name, major := range map[string]int{"the oldest clang": 0, "19": 19, "21, new driver": 21, "23, new driver": 23, "24": 24} {
		if (major == 21 || major == 23) && !harness.All() {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			answers := map[string]int{
				"on_old": 2, "in_srcs": 2, "on_object": 1, "host_only": 1, "whole_bitcode": 1, "relocatable_bitcode": 1, "named": 1,
				"modules": 6, "by_hand": 1, "two_links": 2, "three_links": 2, "on_vendor_link": 1,
			}
			if major == 0 {
				p := harness.NewProject(t, harness.OnHost(t), "given")
				launchesGiven(t, p, compiler{}, answers)
				return
			}
			if major == 24 {
				answers = map[string]int{"on_new": 2, "two_links": 2, "modules": 6, "whole_bitcode": 1, "relocatable_bitcode": 1}
				launchesGiven(t, harness.NewProject(t, harness.OnNewest(t), "given"), clangOfNewest(major), answers)
				return
			}
			p, c := harness.NewProject(t, harness.OnCompilers(t), "given"), newerClang(t, major)
			if major > 19 {
				c.flags = append(c.flags, harness.HIPCopts+harness.NewDriver)
			}
			answers["on_new"] = 2
			if major == 23 {
				answers = map[string]int{"on_new": 2, "two_links": 2, "modules": 6}
			}
			launchesGiven(t, p, c, answers)
			if major == 21 {
				t.Run("rocSHMEM", func(t *testing.T) { linksRocSHMEM(t, p, c) })
			}
			if major == 19 {
				t.Run("layout", func(t *testing.T) { deviceCodeLiesOutside(t, p, c) })
				t.Run("against the driver's own link", func(t *testing.T) { linksAsTheDriver(t, p, c) })
				t.Run("edits", func(t *testing.T) { ordinaryEditsLinkNoDeviceCode(t, p, c) })
				t.Run("embedded code is seen", func(t *testing.T) { embeddedCodeIsSeen(t, p, c) })
				t.Run("mistakes", func(t *testing.T) { mistakesAreNamed(t, p, c) })
			}
		})
	}
}

// linksRocSHMEM installs a model as rocSHMEM's CMake does: an archive of -fgpu-rdc objects that call HSA, for more GPUs than the build's.
func linksRocSHMEM(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	prefix := harness.TempDir(t)
	for _, name := range []string{"rocshmem.hpp", "rocshmem_config.h"} {
		harness.WriteFile(t, prefix+"/include/rocshmem/"+name, harness.ReadFile(t, p.Path("shmem/"+name)))
	}
	p.Run(t, "mkdir", prefix+"/lib")
	for _, name := range []string{"rocshmem", "rocshmem_gpu"} {
		p.Run(t, "hipcc", "--offload-arch=gfx90a,gfx942", "-fgpu-rdc", "-nogpuinc", "-fPIC", "-I.", "-c", "shmem/"+name+".cpp", "-o", name+".cpp.o")
		p.Run(t, "ar", "rcs", prefix+"/lib/librocshmem.a", name+".cpp.o")
	}
	c.flags = append(slices.Clone(c.flags), "--repo_env=TF_ROCM_MULTIPLE_PATHS=/usr:"+prefix)
	p.Bazel(t, c.command("build", "//shmem:app")...)
	check.Equal(t, "the answer", p.Launch(t, "gfx90a", p.Path("bazel-bin/shmem/app")), "42\n")
	check.Mentions(t, p.BazelFails(t, c.command("build", "--@rules_rocm//rocm:amdgpu_targets=gfx1030", "//shmem:app")...),
		"librocshmem.a(rocshmem.cpp.o) has code only for gfx90a, gfx942")
}

// deviceCodeLiesOutside checks what lets a program have over 2 GiB of it. The benchmark `large` builds such a program.
func deviceCodeLiesOutside(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	answers := map[string]int{"hip_bfd": 1, "hip_gold": 1, "hip_lld": 1, "cc_gold": 1, "cc_lld": 1, "cc_asking": 1, "hip_asking": 1}
	c.flags = append(slices.Clone(c.flags), "--linkopt=-B"+c.llvm)
	for _, linker := range []string{"", "bfd"} {
		if linker != "" {
			c.flags, answers = append(c.flags, "--linkopt=-fuse-ld="+linker), map[string]int{"cc_asking": 1, "hip_asking": 1}
		}
		launchesGiven(t, p, c, answers)
		for name := range answers {
			file, err := elf.Open(givenProgram(p, name))
			check.NoError(t, err)
			check.Equal(t, name+" is linked by gold", file.Section(".note.gnu.gold-version") != nil, linker == "" && !strings.HasSuffix(name, "d") || strings.HasSuffix(name, "gold"))
			address := file.Section(".hip_fatbin").Addr
			if address > file.Section(".rodata").Addr && address < file.Section(".bss").Addr {
				t.Errorf("the device code of %s lies between the host's code and its data", name)
			}
			check.NoError(t, file.Close())
		}
	}
}

func linksAsTheDriver(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	launchesGiven(t, p, c, map[string]int{"by_driver": 2, "on_old": 2, "left_out": 2, "no_device_code": 1})
	want := p.Instructions(t, c.llvm, givenProgram(p, "by_driver"))
	check.Mentions(t, strings.Join(want, ""), "unused_kernel", "gfx1030", "s_endpgm")
	check.Equal(t, "the instructions", p.Instructions(t, c.llvm, givenProgram(p, "on_old")), want)
}

func ordinaryEditsLinkNoDeviceCode(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	build := func() []string {
		return harness.ActionsRun(p.Logged(t, slices.Concat(c.flags, given("on_old"), []string{harness.PinTwo})...))
	}
	build()
	p.Append(t, "given/ordinary.cc", "int more = 2;\n")
	check.Equal(t, "after an edit of a cc_library", build(), []string{})
	p.Append(t, "given/archived.c", "int further = 3;\n")
	check.Equal(t, "after an edit of an archive without device code", build(), []string{"HipUnbundle"})
	p.Append(t, "given/twice.hip", "__attribute__((device)) int added;\n")
	check.Mentions(t, strings.Join(build(), " "), "HipDeviceLink")
}

func embeddedCodeIsSeen(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	p.Bazel(t, c.command("build", append(given("modules", "by_hand", "from_ir", "from_ir_module"), harness.PinTwo)...)...)
	size := len(harness.ReadFile(t, givenProgram(p, "from_ir_module.hsaco")))
	check.Mentions(t, p.Launch(t, "gfx90a", givenProgram(p, "modules")), fmt.Sprintf("size %d\n", size))
	for _, name := range []string{"modules", "by_hand", "libfrom_ir.a"} {
		inspect := []string{harness.Program, "inspect", "--kernels", givenProgram(p, name), "--amdgpu-targets"}
		check.Mentions(t, p.Run(t, append(inspect, "gfx90a")...), "answer")
		check.Mentions(t, harness.Fails(t, p.Machine.Command(p.Dir, nil, append(inspect, "gfx942")...)), "cannot run on gfx942")
	}
	check.Mentions(t, p.BazelFails(t, c.command("test", harness.PinTwo, "//given:too_few_registers")...), "is over its limits in 2 of 2 kernels")
}

func mistakesAreNamed(t *testing.T, p *harness.Project, c compiler) {
	t.Helper()
	messages := map[string]string{
		"on_one_gpu":                "//given:on_one_gpu is built for gfx1030, but bazel-out/k8-fastbuild/bin/given/libone_gpu.a(twice.o) has code only for gfx90a",
		"lacking_0":                 "calls_twice.hip does not compile for gfx1030: lld: exit status 1\nIf a symbol is undefined: bazel-out/k8-fastbuild/bin/given/twice_gfx90a.bc has code only for gfx90a, and not for gfx1030",
		"lacking_1":                 "\nlld: exit status 1\nIf a symbol is undefined: bazel-out/k8-fastbuild/bin/given/twice_gfx90a.bc",
		"from_assembly_lacking":     "is built for gfx1030, but bazel-out/k8-fastbuild/bin/given/other_gfx90a.s has code only for gfx90a",
		"from_ir_lacking":           "is built for gfx1030, but bazel-out/k8-fastbuild/bin/given/answer_gfx90a.ll has code only for gfx90a",
		"from_code_objects_lacking": "is built for gfx1030, but bazel-out/k8-fastbuild/bin/given/answer_gfx90a.co has code only for gfx90a",
		"two_for_one_gpu":           "has two code objects for gfx90a",
		"no_code":                   "answer_gfx90a.s, which is neither a bundle nor a linked code object",
		"unusable_bitcode":          "and no HIP source that could use it. Set rdc = True",
		"for_the_cpu":               "given/host.ll cannot be used as device code: it is for x86-64",
		"sharing":                   "has the device code of @@//given:left_device twice: both @@//given:left_link and @@//given:both_link link it",
		"cc_sharing":                "//given:left (k8-fastbuild) is below two device links",
		"spirv":                     "lists amdgcnspirv, and rules_rocm does not build SPIR-V",
		"offload":                   "gets --offload-arch=gfx90a, and rules_rocm does not build OpenMP offload",
	}
	output := p.BazelFails(t, c.command("build", append(given(slices.Collect(maps.Keys(messages))...), harness.PinTwo, "--keep_going")...)...)
	check.Mentions(t, output, slices.Collect(maps.Values(messages))...)
}
