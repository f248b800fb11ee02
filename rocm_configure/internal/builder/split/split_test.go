package split

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

func job(options string) clang.Job {
	return strings.Fields("clang -cc1 -emit-obj " + options + " -o a.o -x hip a.hip")
}

func TestTheBackEndGetsNothingOfTheSource(t *testing.T) {
	whole := job("-O3 -D A=1 -DB -I -O1 -isystem system -include first.h -target-feature -avx -mlink-builtin-bitcode ocml.bc -Wall")
	back, unknown := BackEnd(whole, "a.ll")
	got := strings.Join(FrontEnd(whole, "a.ll"), " ") + "\n" + strings.Join(back, " ")
	const want = "clang -cc1 -O3 -D A=1 -DB -I -O1 -isystem system -include first.h -target-feature -avx -mlink-builtin-bitcode ocml.bc -Wall " +
		"-emit-llvm -emit-llvm-uselists -disable-llvm-passes -o a.ll -x hip a.hip\n" +
		"clang -cc1 -emit-obj -O3 -target-feature -avx -o a.o -x ir a.ll"
	if got != want || unknown != nil {
		t.Errorf("got\n%s\nand the unknown options %q", got, unknown)
	}
}

func TestUnknownOptions(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("profile", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for options, want := range map[string][]string{
		"-ffp-contract=fast-honor-pragmas -mllvm -inline-threshold=7": nil,
		"-ffp-contract=fast":                     {"-ffp-contract=fast"},
		"-fnew value":                            {"-fnew", "value"},
		"-mllvm -sample-profile-file=profile":    {"-mllvm -sample-profile-file=profile"},
		"-mllvm -relink-builtin-bitcode-postop":  {"-mllvm -relink-builtin-bitcode-postop"},
		"-mlink-builtin-bitcode-postopt -Rpass=": {"-mlink-builtin-bitcode-postopt", "-Rpass="},
		"-main-file-name \xff.hip":               {"-main-file-name \xff.hip"},
	} {
		if _, got := BackEnd(job(options), "a.ll"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", options, got)
		}
	}
}

func TestOnlyLocationsAreTakenOut(t *testing.T) {
	const module = `call void asm "a", ""(), !srcloc !1
call void asm "a", ""(), !srcloc !2
call void asm "b", ""(), !srcloc !3
load ptr, ptr %0, !align !3
store i32 5, ptr %0, !range !11
!1 = !{i64 100, i64 104}
!2 = !{i64 200}
!3 = !{i64 8}
!11 = !{i32 0, i32 9}
`
	for _, edit := range []struct {
		old, new string
		same     bool
	}{
		{"i64 100, i64 104", "i64 2147483999, i64 7", true},
		{"i64 200", "i64 201", true},
		{"!srcloc !2", "!srcloc !1", false},
		{"i64 8", "i64 16", false},
		{"i32 9", "i32 10", false},
		{`asm "b"`, `asm "c"`, false},
	} {
		if same := slices.Equal(WithoutLocations([]byte(module)), WithoutLocations([]byte(strings.Replace(module, edit.old, edit.new, 1)))); same != edit.same {
			t.Errorf("with %s for %s, the module is the same: %v", edit.new, edit.old, same)
		}
	}
}
