package compdb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestOnlyPathsAreRelocated(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	modelgpu.Must(t, err)
	modelgpu.Must(t, os.MkdirAll(base+"/external/dep", 0o755))
	p := newPlaces(base+"/execroot/_main", "/work", "external/rocm")
	for word, want := range map[string]string{
		"-Iexternal/dep/include":     "-IBASE/external/dep/include",
		"../dep":                     "BASE/external/dep",
		"--sysroot=external/dep/sys": "--sysroot=BASE/external/dep/sys",
		"@bazel-out/k8/bin/options":  "@BASE/rules_rocm_editor/bazel-out/k8/bin/options",
		"-isystemexternal/rocm/hip":  "-isystemBASE/rules_rocm_editor/configuration/hip",
		"-DDATA=external/dep/x":      "",
		"-Imy_external/dep":          "",
		"-Iexternal/of_the_project":  "",
		"pkg/include":                "",
	} {
		if want == "" {
			want = word
		}
		if got := strings.ReplaceAll(p.relocate([]string{"gcc", word})[1], base, "BASE"); got != want {
			t.Errorf("%s: got %s, want %s", word, got, want)
		}
	}
}

func TestTranslation(t *testing.T) {
	t.Chdir(t.TempDir())
	modelgpu.Write(t, "device.h", []byte("__device__ int f();"))
	modelgpu.Write(t, "plain.h", []byte("int my__device__count;"))
	tr := newTranslator(clang.Runner{Path: "/absent", Dir: t.TempDir()})
	tr.generic, tr.refused["c++ -fgcc"] = strings.Fields("clang -resource-dir=r --cuda-device-only -x hip"), true
	const cxx = "gcc -fgcc -O2 -MD -MF a.d -frandom-seed=a.o -Xclang -fmodules-embed-all-files -iquote . -D -o -c a.cc -o a.o"
	for _, c := range []struct{ arguments, file, want string }{
		{cxx, "a.cc", "gcc -O2 -iquote . -D -o -x c++"},
		{cxx, "plain.h", "gcc -O2 -iquote . -D -o -x c++-header"},
		{cxx, "device.h", "clang --cuda-device-only -iquote . -D -o -x hip"},
		{"gcc -std=c11 -c a.c", "plain.h", "gcc -std=c11 -x c-header"},
		{"gcc -include plain.h -includeother.h -c a.cc", "plain.h", "gcc -includeother.h -x c++-header"},
		{"gcc -xc++ -c a.c", "a.c", "gcc -x c++"},
		{"wrapper -x rocm -Ii -fgcc -c a.cu.cc", "a.cu.cc", "clang --cuda-device-only -Ii -x hip"},
	} {
		words := tr.translate(strings.Fields(c.arguments), c.file, strings.HasSuffix(c.file, ".h"))
		if got := strings.Join(clang.Parse(words).Without("-Wno-").Args(), " "); got != c.want {
			t.Errorf("%s for %s: got %s, want %s", c.arguments, c.file, got, c.want)
		}
	}
}
