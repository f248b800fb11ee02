package stub

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

const (
	librarySource = `
_Alignas(256) int aligned = 1;
const int constant = 2;
void* const relocated = &aligned;
int zero;
__thread int of_thread;
const char kernels[8 << 20] = {1};
int function(void) { return 3; }
__attribute__((weak)) int weak(void) { return 4; }
`
	programSource = `
extern int aligned, zero;
extern const int constant;
extern void* const relocated;
extern __thread int of_thread;
int function(void), weak(void);
int main(void) { return aligned + constant + !relocated + zero + of_thread + function() + weak(); }
`
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	modelgpu.Must(t, err)
	return content
}

// stubOf returns the stub's path, and the digest.
func stubOf(t *testing.T, library string) (string, string, error) {
	t.Helper()
	dir := t.TempDir()
	stub, digest := filepath.Join(dir, filepath.Base(library)), filepath.Join(dir, "digest")
	if err := Make(modelgpu.Write(t, filepath.Join(dir, "stamp"), []byte(Stamp(library))), stub, digest); err != nil {
		return "", "", err
	}
	return stub, string(read(t, digest)), nil
}

func newLibrary(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	versions := modelgpu.Write(t, filepath.Join(dir, "versions"), []byte("V1 { global: *; };\n"))
	return modelgpu.GCC(t, filepath.Join(dir, "libmodel.so.1"), librarySource, "-shared", "-fPIC", "-Wl,-soname,libmodel.so.1,--version-script,"+versions)
}

func TestAProgramIsTheSameAsWithTheLibrary(t *testing.T) {
	library := newLibrary(t)
	stub, _, err := stubOf(t, library)
	modelgpu.Must(t, err)
	if size := len(read(t, stub)); size > 8<<10 {
		t.Errorf("the stub has %d bytes", size)
	}
	program := filepath.Join(t.TempDir(), "program")
	for _, options := range []string{"-fPIE -pie", "-fno-PIE -no-pie", "-fPIC -shared"} {
		link := func(with string) []byte {
			return read(t, modelgpu.GCC(t, program, programSource, append(strings.Fields(options), "-Wl,--fatal-warnings", with)...))
		}
		if !bytes.Equal(link(library), link(stub)) {
			t.Errorf("with %s, the programs differ", options)
		}
	}
}

func TestAChangeThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	library := newLibrary(t)
	info, err := os.Stat(library)
	modelgpu.Must(t, err)
	stamp := Stamp(library)
	_, digest, err := stubOf(t, library)
	modelgpu.Must(t, err)
	// The kernel's clock for files is coarse.
	time.Sleep(20 * time.Millisecond)
	content := read(t, library)
	content[len(content)/2]++
	modelgpu.Must(t, os.Chtimes(modelgpu.Write(t, library, content), info.ModTime(), info.ModTime()))
	if _, changed, err := stubOf(t, library); err != nil || changed == digest || Stamp(library) == stamp {
		t.Errorf("got the digest %q after %q, the stamp %q after %q, and %v", changed, digest, Stamp(library), stamp, err)
	}
}

func TestWhatIsNoLibraryIsNamed(t *testing.T) {
	dir, whole := t.TempDir(), read(t, newLibrary(t))
	for path, want := range map[string]string{
		filepath.Join(dir, "absent"):                                        "Install it again",
		modelgpu.Write(t, filepath.Join(dir, "text"), []byte("INPUT(-lx)")): "Install it again",
		modelgpu.Write(t, filepath.Join(dir, "cut"), whole[:len(whole)/2]):  "cut-off",
	} {
		if _, _, err := stubOf(t, path); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s and %q", err, path, want)
		}
	}
}
