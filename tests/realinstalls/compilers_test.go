package realinstalls

import (
	"path/filepath"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// without returns an LLVM of links to the install's, less one program. The bundler is a copy, since it looks beside itself.
func (u *user) without(r report, program string) string {
	u.t.Helper()
	u.run("sh", "-ec", `mkdir -p "$2/bin"; ln -s "$1"/* "$2/bin"; ln -s "$1/../lib" "$2/lib"
		cp --remove-destination "$1/clang-offload-bundler" "$2/bin"; rm "$2/bin/$2"`, "sh", r.LLVM.BinDir, program)
	return "--llvm-path=" + filepath.Join(u.dir, program)
}

func TestOnlyANewerBundlerNeedsObjcopy(t *testing.T) {
	u := newSidUser(t)
	llvm := u.without(u.doctor(0), "llvm-objcopy")
	if r := u.doctor(1, llvm); !r.says("compiler-missing", "lacks llvm-objcopy") {
		t.Errorf("the diagnostics are %v", r.Diagnostics)
	}
	u.run(u.program, "generate", "--out", "out", llvm)
	u.env = []string{"PATH=" + u.doctor(0).LLVM.BinDir + ":/usr/bin"}
	u.run(u.program, "generate", "--out", "out", llvm)
	u.run("env", "-i", "out/rocm/rocm_dist/lib/llvm/bin/clang-offload-bundler", "-type=o", "-list", "-input=/dev/null")

	u = newDebian12User(t)
	u.doctor(0, u.without(u.doctor(0), "llvm-objcopy"))
}

func TestBitcodeOfANewerClang(t *testing.T) {
	sid := newSidUser(t)
	newer := "--device-lib-path=" + sid.machine.Path(sid.doctor(0).Bitcode.Dir)
	u := newDebian12User(t)
	if r := u.doctor(1, newer); !r.says("bitcode-missing", "Clang 15 cannot read") || !r.says("bitcode-missing", "Reader: 'LLVM 15") {
		t.Errorf("the diagnostics are %v", r.Diagnostics)
	}
	u.run(u.program, "generate", "--out", "out", newer)

	// The mark alone decides nothing: this bitcode only claims to be newer.
	u.run("sh", "-ec", `cp -r "$0" claims; sed -i 's/clang version 15/clang version 16/' claims/ocml.bc`, u.doctor(0).Bitcode.Dir)
	if r := u.doctor(0, "--device-lib-path=claims"); !r.says("release-mismatch", "built by clang 16") {
		t.Errorf("the diagnostics are %v", r.Diagnostics)
	}
}

func TestOffloadProgramsRunFromTheTree(t *testing.T) {
	u := newSidUser(t)
	u.checkGenerate()
	for _, name := range []string{"clang-linker-wrapper", "llvm-ar"} {
		u.run("out/rocm/rocm_dist/lib/llvm/bin/"+name, "--help")
	}
}

func newDebian12User(t *testing.T) *user {
	t.Helper()
	u := newUser(t)
	must(t, devenv.HostROCm())
	if u.doctor(0).LLVM.BinDir != "/usr/lib/llvm-15/bin" {
		t.Skip("needs Debian 12's clang 15, and this host has another")
	}
	return u
}
