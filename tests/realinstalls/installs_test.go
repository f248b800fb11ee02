package realinstalls

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func (u *user) checkStates(r report, state string, names ...string) {
	u.t.Helper()
	for _, name := range names {
		u.equal(name, r.Components[name].State, state)
	}
}

// The host has Debian 12's ROCm, unless the user has another.
func TestHost(t *testing.T) {
	u := newUser(t)
	must(t, devenv.HostROCm())
	r := u.doctor(0)
	u.checkStates(r, "complete", "hip_runtime", "hsa_runtime", "hipsparse", "hiprand")
	u.checkCompiler(r)
	u.checkNeeds(r.Components["hipsparse"])
	u.checkGenerate()
	u.checkKernelCompiles(r)

	if release, _ := os.ReadFile("/etc/debian_version"); !strings.HasPrefix(string(release), "12.") || r.Prefixes[0] != "/usr" {
		return
	}
	u.equal("version", u.run(u.program, "version", "--rocm"), "5.2.0")
	u.equal("hipSPARSE", r.Components["hipsparse"].Version, "2.3.2")
	u.equal("resource directory", r.LLVM.ResourceDir, "/usr/lib/llvm-15/lib/clang/15.0.6")
	u.equal("rpaths", strings.Join(r.Rpaths, ":"), "")
	u.checkStates(r, "complete", "amd_comgr", "rocprim")
	unmet := u.doctor(1, "--require=hipblas,rocm>=6", "--amdgpu-targets=gfx1100")
	if !r.says("version-derived", "5.2") || !unmet.says("requirement-unmet", "hipblas") || !unmet.says("requirement-unmet", "rocm>=6") ||
		!unmet.says("target-unsupported", "gfx1100") {
		t.Errorf("the diagnostics are %v and %v", r.Diagnostics, unmet.Diagnostics)
	}
}

func TestInspectListsWhatRocObjLsLists(t *testing.T) {
	u := newUser(t)
	must(t, devenv.HostROCm())
	library := u.doctor(0).Components["rocsparse"].Library
	theirs := targetsIn(u.run("roc-obj-ls", library))
	if theirs == "" {
		t.Fatal("roc-obj-ls lists nothing")
	}
	u.equal("targets", targetsIn(u.run(u.program, "inspect", "--json", library)), theirs)
}

func newSidUser(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	var err error
	u.machine, err = devenv.Sid()
	must(t, err)
	return u
}

func TestSid(t *testing.T) {
	u := newSidUser(t)
	r := u.doctor(0, "--require=rocm>=6.4,hipblas>=2.4,hipsparse>=3.2", "--amdgpu-targets=gfx90a")
	u.checkStates(r, "complete", "hip_runtime", "hipblas", "hipblas_common", "hipsparse", "rocblas")
	u.checkStates(r, "runtime_only", "rocsparse")
	u.equal("prefixes and rpaths", fmt.Sprint(r.Prefixes, r.Rpaths), "[/usr] []")
	if hipconfig := u.run("hipconfig", "--version"); !strings.HasPrefix(hipconfig, r.Components["hip_runtime"].Version) {
		t.Errorf("hipconfig says %s, and the probe %s", hipconfig, r.Components["hip_runtime"].Version)
	}
	if r.says("kernels-missing", "") || r.says("release-mismatch", "") || r.says("need-unresolved", "") {
		t.Errorf("the diagnostics are %v", r.Diagnostics)
	}
	u.checkCompiler(r)
	u.checkNeeds(r.Components["hipblas"])
	u.checkGenerate()
	u.checkKernelCompiles(r)
}

// sid moves, so rocBLAS's own files say which GPUs it lacks. With ROCm 6.4, gfx1151 is one.
func TestSidLacksKernels(t *testing.T) {
	u := newSidUser(t)
	r := u.doctor(0)
	indexes := u.run("find", r.Components["rocblas"].Data[0], "-name", "TensileLibrary_lazy_*")
	targets := []string{"gfx1151", "gfx90a", "gfx942", "gfx1100", "gfx705"}
	lacking := slices.DeleteFunc(slices.Clone(targets), func(target string) bool { return strings.Contains(indexes, "_"+target+".") })
	if r.Version.Major == 6 && !slices.Contains(lacking, "gfx1151") {
		t.Errorf("rocBLAS has an index for gfx1151:\n%s", indexes)
	}
	if r = u.doctor(0, "--amdgpu-targets", strings.Join(targets, ",")); !r.says("kernels-missing", "rocblas has no kernels for "+strings.Join(lacking, ", ")+".") {
		t.Errorf("%v have no index, but the diagnostics are %v", lacking, r.Diagnostics)
	}
}

func TestSidAsSysrootIsSidFromInside(t *testing.T) {
	u := newSidUser(t)
	root := u.machine.Path("/")
	// Inside, hipcc on PATH leads to /usr first.
	source := regexp.MustCompile(`"prefix_source".*`)
	inside := source.ReplaceAllString(u.run(u.program, "probe", "--json", "--amdgpu-targets=gfx1151"), "")
	u.machine, u.env = devenv.Host(), noLocations
	outside := source.ReplaceAllString(u.run(u.program, "probe", "--json", "--amdgpu-targets=gfx1151", "--sysroot", root), "")
	// The host's GPUs are not below the sysroot.
	detected := regexp.MustCompile(`"detected": \[[^]]*\]`)
	u.equal("report", detected.ReplaceAllString(strings.ReplaceAll(outside, root, ""), ""), detected.ReplaceAllString(inside, ""))
}

// noLocations empties the variables that lead to the user's own ROCm.
var noLocations = strings.Fields("ROCM_PATH= TF_ROCM_MULTIPLE_PATHS= HIP_PATH= HIP_CLANG_PATH= LLVM_PATH= HIP_DEVICE_LIB_PATH= DEVICE_LIB_PATH= VIRTUAL_ENV=")

func TestConda(t *testing.T) {
	u := newUser(t)
	prefix, err := devenv.CondaROCm()
	must(t, err)
	bitcode := filepath.Join(prefix, "lib/amdgcn/bitcode")
	u.env = append(slices.Clone(noLocations), "CONDA_PREFIX="+prefix, "DEVICE_LIB_PATH="+bitcode)
	// It has a clang, and no bundler.
	r := u.doctor(1)
	u.equal("prefixes and rpaths", fmt.Sprint(r.Prefixes, r.Rpaths), fmt.Sprintf("[%s] [%[1]s/lib]", prefix))
	u.equal("bitcode", fmt.Sprint(r.Bitcode), "{"+bitcode+" DEVICE_LIB_PATH}")
	u.equal("version", u.run(u.program, "version", "--rocm"), "7.2.4")
	u.checkStates(r, "runtime_only", "hip_runtime")
	// The host's own hipSPARSE is of another install.
	u.checkStates(r, "absent", "hipsparse")
	if !r.says("release-mismatch", "ROCm 7.2.4, but the HIP runtime is 6.3") || !r.says("runtime-only", "hip/hip_version.h") ||
		!r.says("compiler-missing", "lacks clang-offload-bundler") {
		t.Errorf("the diagnostics are %v", r.Diagnostics)
	}
	if unmet := u.doctor(1, "--require=hip_runtime"); !unmet.says("requirement-unmet", "not its header") {
		t.Errorf("the diagnostics are %v", unmet.Diagnostics)
	}
	u.checkCompiler(r)
	u.checkNeeds(r.Components["hip_runtime"])
	u.checkGenerate()
}
