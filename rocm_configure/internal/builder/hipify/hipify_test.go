package hipify

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

var toHIP = strings.NewReplacer("cuda_runtime.h", "hip/hip_runtime.h", "cuda", "hip", "__CUDACC__", "__HIPCC__")

// preprocess is the oracle: what gcc makes of a file, without its spaces.
func preprocess(t *testing.T, dir, file string, options ...string) string {
	t.Helper()
	cmd := exec.Command("gcc", append(options, "-E", "-P", "-x", "c++", file)...)
	cmd.Dir = dir
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return strings.Join(strings.Fields(string(printed)), " ")
}

// pieces are what a file is made of. Each @ becomes a number of its own.
var pieces = []string{
	"int cuda@ = __LINE__;", "cudaFree(p@, __LINE__, __FILE__);", "", "// cuda @", "/* a comment @\n#include \"absent.h\"\n*/ __LINE__",
	"auto s@ = R\"x(\n#include \"absent.h\"\n)\" )x\"; __LINE__", "#define M@ \\\n  cudaMalloc \\\n  __LINE__\nM@", "#if 0\nADD @\n#else\nf(@, __LINE__);\n#endif",
	"ADD @", "#include \"beside.h\"", "#include \"../above.h\" // why", "char c@ = '\"'; int n@ = 1'000; __LINE__",
}

func TestATranslationMeansWhatItsOriginalDoes(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"pkg/inc/beside.h": "beside", "pkg/above.h": "above", "beside.h": "wrong", "added.h": ""} {
		modelgpu.Write(t, filepath.Join(dir, name), []byte(text+"\n"))
	}
	rapid.Check(t, func(r *rapid.T) {
		original := ""
		for i, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(r, "pieces") {
			// A line tells where it is from only by its neighbours.
			original += strings.ReplaceAll(piece, "@", fmt.Sprint(i)) + fmt.Sprintf("\nint a[%d];\nint b(%[1]d);\nint c{%[1]d};\n", i)
		}
		top := rapid.SampledFrom([]string{"", "#include \"added.h\"\n", "// Translated.\n#include \"added.h\"\n"}).Draw(r, "top")
		translation := regexp.MustCompile(`ADD \d+\n`).ReplaceAllString(toHIP.Replace(original), "$0// <added>\n")
		if rapid.Bool().Draw(r, "saved on Windows") {
			original, translation = byteOrderMark+strings.ReplaceAll(original, "\n", "\r\n"), byteOrderMark+strings.ReplaceAll(translation, "\n", "\r\n")
		}
		modelgpu.Write(t, dir+"/pkg/inc/a.h", []byte(original))
		modelgpu.Write(t, dir+"/out/a.h", []byte(File{Path: "pkg/inc/a.h", InRepository: "pkg/inc/a.h"}.Finish(original, top+translation)))
		if got, want := preprocess(t, dir, "out/a.h", "-iquote", "."), toHIP.Replace(preprocess(t, dir, "pkg/inc/a.h", "-iquote", ".")); got != want {
			r.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestAChangedFirstLineKeepsItsNumber(t *testing.T) {
	const original = "#include <cuda_runtime.h>\ncudaError_t e;\n"
	got := File{Path: "a.cu", OnlyForHIP: true}.Finish(original, "#include \"hip/hip_runtime.h\"\n"+toHIP.Replace(original))
	if want := "#include <hip/hip_runtime.h>\n#include \"hip/hip_runtime.h\"\n#line 1\n" + toHIP.Replace(original); got != want {
		t.Errorf("got %q", got)
	}
}

func TestRenames(t *testing.T) {
	const original = "#include <cuda_runtime.h>\n#include \"own.h\"\n#ifdef __CUDACC__\ncudaError_t e = cudaFree(0);\n#endif\n"
	r := Renames{map[string]string{}, map[string]string{}}
	r.Add(original, File{Path: "p/a.h", InRepository: "p/a.h"}.Finish(original, "#include \"hip/hip_runtime.h\"\n"+toHIP.Replace(original)))
	if got := fmt.Sprint(r); got != "{map[__CUDACC__:__HIPCC__ cudaError_t:hipError_t cudaFree:hipFree] map[cuda_runtime.h:hip/hip_runtime.h]}" {
		t.Errorf("got %s", got)
	}
}

func TestMessages(t *testing.T) {
	got := Messages("  a b.cu:5: warning: unsupported HIP identifier: cuX\n  warning: a b.cu:#7 :     cudaY();\n")
	if want := "a b.cu:5: warning: unsupported HIP identifier: cuX\na b.cu:7: warning: not translated: cudaY();\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzFinish(f *testing.F) {
	for _, piece := range pieces {
		f.Add(piece, "added\n"+piece)
	}
	f.Fuzz(func(t *testing.T, original, translation string) {
		finished := File{Path: "a.cc", OnlyForHIP: true}.Finish(original, translation)
		without := func(text string) string { return regexp.MustCompile(`#line \d+\n`).ReplaceAllString(text, "") }
		if want := strings.Join(splitLines(translation), ""); without(finished) != without(want) {
			t.Errorf("%q became %q", translation, finished)
		}
	})
}
