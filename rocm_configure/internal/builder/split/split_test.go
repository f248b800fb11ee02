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
	for options, want := range map[string]int{
		"-fnew=profile -fnew profile -mllvm -x=profile -mlink-builtin-bitcode profile":      4,
		"-DA=profile -main-file-name profile -fprofile-instrument-path=profile -MT profile": 0,
	} {
		if got := NamedFiles(job(options)); len(got) != want {
			t.Errorf("%s names %q", options, got)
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

func TestAssemblyThatMayReadFiles(t *testing.T) {
	for text, want := range map[string]bool{
		`asm(".globl x"); void f() __asm__ ("" "g"); int chasm(int); __asm__ volatile("s_nop 0\n\t.L%=:" : : "i"(1));`: false,
		`asm("." "incbin" " \"a\"");`:                 true,
		"asm(\".inc\"\n# 9 \"a.h\"\n\"bin a\");":      true,
		`__asm__ __volatile__ (".\x69nclude \"a\"");`: true,
		`asm(R"(.INCBIN "a")");`:                      true,
		`asm(".macro m x\n.inc\\x \"a\"\n.endm");`:    true,
		`asm((text()));`:                              true,
	} {
		if got, _ := clang.AssemblyReads(nil, Preprocessed(text).Assembly()); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
	for text, want := range map[string]bool{
		"module asm \".globl x\"\n  call void asm sideeffect \"s_nop 0\\0A\", \"\"()\n@s = constant [8 x i8] c\".incbin\\00\"\n": false,
		"module asm \".incbin \\22a\\22\"\n":                          true,
		"module asm\n    \".incbin \\22a\\22\"\n":                     true,
		"  call void asm sideeffect \".in${0:c}bin a\", \"i\"(i32 1)": true,
	} {
		if got, _ := clang.AssemblyReads(nil, AssemblyOfModule([]byte(text))); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestWhatDecidesTheBackEndsWarnings(t *testing.T) {
	const source = "# 1 \"a.h\" 1\nint a;\n#pragma GCC diagnostic ignored \"-Wshadow\"\nint b;\nvoid f() { asm(\"x\"); }\n" +
		"# 2 \"a.hip\" 2\n#pragma clang diagnostic ignored \"-Wpass-failed\"\nint c;\n"
	for _, edit := range []struct {
		old, new string
		same     bool
	}{
		{"int a;", "int a, added;", true}, {"int b;", "int b;\nint added;", true}, {"int c;", "\n# 70 \"a.hip\"\nint c;", true},
		{"int c;", "int d;", false}, {"ignored \"-Wpass", "error \"-Wpass", false}, {"-Wshadow", "-Weverything", false}, {"\"a.h\" 1", "\"a.h\" 1 3", false},
	} {
		if same := slices.Equal(Preprocessed(source).WarningState(), Preprocessed(strings.Replace(source, edit.old, edit.new, 1)).WarningState()); same != edit.same {
			t.Errorf("with %q for %q, the state is the same: %v", edit.new, edit.old, same)
		}
	}
}
