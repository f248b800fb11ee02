package fatbin

import (
	"bytes"
	"debug/elf"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	registering = "void " + registersBundle + "(void); void start(void) { " + registersBundle + "(); }\n"
	inSection   = `__attribute__((section("` + sectionName + `"), used)) `
)

func compile(t *testing.T, source string) string {
	t.Helper()
	object := filepath.Join(t.TempDir(), "a.o")
	cmd := exec.Command("gcc", "-c", "-x", "c", "-", "-o", object)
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
	if got, err := f.Section(sectionName).Data(); string(got) != "the bundle" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := fill(t, "int no_kernel;"); err != nil {
		t.Errorf("an object without device code: %v", err)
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

func TestAUnitMustLeaveItsBundleOpen(t *testing.T) {
	if _, err := ReadUnits([]string{compile(t, registering)}); err == nil || !strings.Contains(err.Error(), "leaves no symbol open") {
		t.Errorf("got %v", err)
	}
	units, err := ReadUnits([]string{compile(t, registering+"extern char __hip_fatbin_1; void* wrapper = &__hip_fatbin_1;")})
	if err != nil || !strings.Contains(units.Stub(), "__hip_fatbin_1:") {
		t.Errorf("got %v and the stub %s", err, units.Stub())
	}
}
