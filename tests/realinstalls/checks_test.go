package realinstalls

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// checkCompiler holds the probe, which read only files, against the compiler's own answers.
func (u *user) checkCompiler(r report) {
	u.t.Helper()
	clang := filepath.Join(r.LLVM.BinDir, "clang")
	u.equal("resource directory", u.run("realpath", r.LLVM.ResourceDir), u.run("realpath", u.run(clang, "-print-resource-dir")))
	known := strings.Fields(u.run("sh", "-c", `"$0" --target=amdgcn-amd-amdhsa -nogpulib --print-supported-cpus 2>&1`, clang))
	for _, target := range r.Targets.Supported {
		if !slices.Contains(known, target) {
			u.t.Errorf("%s counts as supported, but %s does not know it", target, clang)
		}
	}
	if !slices.Contains(r.Targets.Supported, "gfx90a") {
		u.t.Errorf("gfx90a is not among %v", r.Targets.Supported)
	}
}

var (
	loaded = regexp.MustCompile(`(?m)^\s*(\S+) => /`)
	// ofToolchain are the libraries that come with any C++ program.
	ofToolchain = regexp.MustCompile(`^lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so`)
)

// checkNeeds holds what a component is said to need against what the loader opens for it.
func (u *user) checkNeeds(c component) {
	u.t.Helper()
	opened := loaded.FindAllStringSubmatch(u.run("ldd", c.Library), -1)
	if opened == nil {
		u.t.Errorf("ldd lists nothing for %s", c.Library)
	}
	for _, match := range opened {
		if soname := match[1]; !ofToolchain.MatchString(soname) && !slices.Contains(c.Needs, soname) {
			u.t.Errorf("%s loads %s, which is not among %v", c.Library, soname, c.Needs)
		}
	}
}

// checkGenerate shows that the directory is current, and that each of its links leads somewhere.
func (u *user) checkGenerate() {
	u.t.Helper()
	u.run(u.program, "generate", "--out", "out")
	u.run(u.program, "generate", "--out", "out", "--check")
	u.equal("links to nothing", u.run("find", "out", "-xtype", "l"), "")
}

// checkKernelCompiles builds with what was found and nothing else, and reads the targets back.
func (u *user) checkKernelCompiles(r report) {
	u.t.Helper()
	must(u.t, os.WriteFile(filepath.Join(u.dir, "k.hip"), []byte("#include <hip/hip_runtime.h>\n__global__ void k(float* x) { *x = sinf(*x); }\n"), 0o644))
	u.run(filepath.Join(r.LLVM.BinDir, "clang++"), "-std=c++17", "-c", "k.hip", "--rocm-path="+r.Prefixes[0], "--rocm-device-lib-path="+r.Bitcode.Dir,
		"--offload-arch=gfx90a:xnack-", "--offload-arch=gfx1030")
	u.equal("targets", targetsIn(u.run(u.program, "inspect", "k.o", "--amdgpu-targets=MI250X,gfx1030")), "gfx1030 gfx90a:xnack-")
	u.expect(1, u.program, "inspect", "k.o", "--amdgpu-targets=gfx950")
}

var targetID = regexp.MustCompile(`gfx[0-9][\w:+-]*`)

func targetsIn(text string) string {
	targets := targetID.FindAllString(text, -1)
	slices.Sort(targets)
	return strings.Join(slices.Compact(targets), " ")
}
