package fatbin

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

const (
	registering = "void " + registersBundle + "(void); void start(void) { " + registersBundle + "(); }\n"
	inSection   = `__attribute__((section("` + sectionName + `"), used)) `
)

func compile(t testing.TB, source string) string {
	t.Helper()
	object := filepath.Join(t.TempDir(), "a.o")
	cmd := exec.Command("gcc", "-std=gnu17", "-c", "-x", "c", "-", "-o", object)
	cmd.Stdin = strings.NewReader(source)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return object
}

func fill(t *testing.T, source string) ([]byte, error) {
	t.Helper()
	return Fill(compile(t, source), []byte("the bundle"))
}

func TestFillReplacesThePlaceholder(t *testing.T) {
	filled, err := fill(t, registering+inSection+`const char code[] = "`+Placeholder+`";`)
	if err != nil {
		t.Fatal(err)
	}
	f, err := elf.NewFile(bytes.NewReader(filled))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := f.Section(sectionName).Data(); strings.TrimRight(string(got), "\x00") != "the bundle" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := fill(t, "int no_kernel;"); err != nil {
		t.Errorf("an object without device code: %v", err)
	}
}

// Whether gold trips depends on the sizes of the bundle and of the RELRO segment.
func TestGoldLinksABundleOfAnySize(t *testing.T) {
	if _, err := exec.LookPath("ld.gold"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs gold")
	}
	for pointers := 1; pointers <= 2; pointers++ {
		object := compile(t, fmt.Sprintf(`%sconst char code[] = "%s"; __attribute__((aligned(16))) const char* const table[%d] = {code}; int main() {}`, inSection, Placeholder, pointers))
		for _, size := range []int{4096 + 8, 4096 + 2048} {
			filled, err := Fill(object, make([]byte, size))
			modelgpu.Must(t, err)
			path := modelgpu.Write(t, filepath.Join(t.TempDir(), "filled.o"), filled)
			if output, err := exec.Command("gcc", "-fuse-ld=gold", "-Wl,-z,relro,-z,now", path, "-o", path+".out").CombinedOutput(); err != nil {
				t.Errorf("with %d pointers and %d bytes: %s", pointers, size, output)
			}
		}
	}
}

func TestFillLeavesNoKernelWithoutCode(t *testing.T) {
	for source, want := range map[string]string{
		registering: "has no section",
		registering + `__attribute__((section(".other_fatbin"))) const char code[] = "` + Placeholder + `";`: "has no section",
		`__attribute__((section("llvm_offload_entries"))) int entry = 1;`:                                    "has no section",
		registering + inSection + `const char code[] = "` + Placeholder + `", mine[] = "mine";`:              "has more than the place",
	} {
		if _, err := fill(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func unitsOf(t *testing.T, path string) (Units, error) {
	t.Helper()
	object, err := elffile.ReadObject(path)
	modelgpu.Must(t, err)
	units := NewUnits()
	return units, units.Add(object)
}

func TestAUnitMustLeaveItsBundleOpen(t *testing.T) {
	if _, err := unitsOf(t, compile(t, registering)); err == nil || !strings.Contains(err.Error(), "leaves no symbol open") {
		t.Errorf("got %v", err)
	}
}

// Up to clang 18, every unit has these two symbols.
const oldUnit = registering + "extern char __hip_fatbin; void* wrapper = &__hip_fatbin; __attribute__((weak)) void* __hip_gpubin_handle;"

func TestEachUnitGetsItsOwnNames(t *testing.T) {
	path := compile(t, oldUnit)
	modelgpu.Must(t, PrepareUnit(path, "id"))
	units, err := unitsOf(t, path)
	if suffix := suffixOf("id"); err != nil || !units.Bundles[bundleSymbol+suffix] || !units.Handles[handleSymbol+suffix] || len(units.Bundles)+len(units.Handles) != 2 {
		t.Errorf("got %v, %v", units, err)
	}
}

const listing = `int variable;
__attribute__((section("llvm_offload_entries"), used)) static struct { void* address; const char* name; } entries[] = {{&variable, "mine"}, {&variable, "also?\"mine"}};
const char* unrelated = "other";
`

func TestOnlyALinksOwnKernelsAreRegistered(t *testing.T) {
	units, err := unitsOf(t, compile(t, listing))
	modelgpu.Must(t, err)
	units.Libraries["@x//:y\"z"] = true
	wrapper, err := Redirect(compile(t, `void __hipRegisterVar(); void* __hipRegisterFatBinary();
void start(void) {
  const char* names[] = {"mine", "other", "also?\"mine", "a", "z"};
  for (int i = 0; i < 5; i++) __hipRegisterVar(__hipRegisterFatBinary(0), 0, 0, names[i]);
}`), "link")
	modelgpu.Must(t, err)
	dir := t.TempDir()
	program := modelgpu.GCC(t, dir+"/program", `#include <stdio.h>
void* __hipRegisterFatBinary(void* bundle) { puts("bundle"); return stdout; }
void __hipRegisterVar(void* handle, void* a, void* b, const char* name) { fprintf(handle, "%s\n", name); }
void __hipUnregisterFatBinary() {} void __hipRegisterFunction() {} void __hipRegisterManagedVar() {} void __hipRegisterSurface() {} void __hipRegisterTexture() {}
void start(void);
int main(void) { start(); }`, compile(t, units.Stub("link")), modelgpu.Write(t, dir+"/wrapper.o", wrapper))
	if printed, err := exec.Command(program).Output(); string(printed) != "bundle\nmine\nalso?\"mine\n" {
		t.Errorf("got %q, %v", printed, err)
	}
}

func FuzzUnit(f *testing.F) {
	for _, source := range []string{oldUnit, listing} {
		content, err := os.ReadFile(compile(f, source))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		object, err := elffile.ParseObject(content)
		if units := NewUnits(); err == nil && units.Add(object) == nil {
			if stub := units.Stub("link"); strings.ContainsFunc(stub, func(c rune) bool { return c > '~' }) {
				t.Errorf("a name is not quoted in %q", stub)
			}
		}
	})
}
