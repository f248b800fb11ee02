package crosstool

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
)

const toolchain = `{"host": ["gcc", "-Wall"], "hip": ["clang", "--offload-arch=gfx90a"]}`

func environment(variables map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, set := variables[name]
		return value, set
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a directory of these files the working directory, and returns it.
func enter(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(strings.ReplaceAll(content, "DIR", dir)), 0o755))
	}
	return dir
}

func TestPlan(t *testing.T) {
	enter(t, map[string]string{
		"hip": "-x\r\nrocm\r\n@inner\n@inner", "inner": "-DA='1'", "language": "rocm", "link": "-o it's\n", "directory/file": "",
	})
	must(t, syscall.Mkfifo("pipe", 0o600))
	const (
		gcc   = "gcc -Wall "
		clang = "clang --offload-arch=gfx90a "
		kept  = "-std=c++20 -Wall -ffast-math -fsanitize=address -munsafe-fp-atomics --offload-arch=gfx942 -O3 -Os -c a.hip b.cu"
	)
	for _, c := range []struct{ name, args, want, stdout string }{
		{"host code", "-x c++ -c rocm -MD -MF a.d -o a.o", gcc + "-x c++ -c rocm -MD -MF a.d -o a.o", ""},
		{"no arguments", "", gcc, ""},
		{"a last -x", "rocm -x", gcc + "rocm -x", ""},
		{"the host reads its own argument files", "@link", gcc + "@link", ""},
		{"every flag is kept", "-x rocm " + kept, clang + "-x hip " + kept, ""},
		{"the joined marker", "-xrocm -I rocm", clang + "-xhip -I rocm", ""},
		{"nested argument files", "@hip -c a.cc", clang + "-x hip -DA=1 -DA=1 -c a.cc", ""},
		{"the marker across a file's edge", "-x @language", clang + "-x hip", ""},
		{"what is no file stays", "-xrocm @absent @directory @pipe @", clang + "-xhip @absent @directory @pipe @", ""},
		{"every pass adds to the dependency file", "-xrocm -MD -MF old.d -MF a.d -o a.o",
			clang + "-xhip -MD -MF old.d -MF a.d -o a.o -Xclang -dependency-file -Xclang - -Xclang -MT -Xclang a.o -Xclang -sys-header-deps", "a.d"},
		{"the CPU's options", "-xrocm -fcf-protection -Xarch_host -mfpmath=sse", clang + "-xhip -Xarch_host -fcf-protection -Xarch_host -mfpmath=sse", ""},
		{"a generic target", "-xrocm --offload-arch=gfx11-generic", clang + "-mcode-object-version=6 -xhip --offload-arch=gfx11-generic", ""},
		{"the standard output is taken", "-xrocm -E -MD -MF a.d -o -", clang + "-xhip -E -MD -MF a.d -o -", ""},
		{"the passes take turns at that file", "-xrocm -parallel-jobs 2 -MD -MF a.d -o a.o -parallel-jobs=2 --offload-jobs=2",
			clang + "-xhip -MD -MF a.d -o a.o -Xclang -dependency-file -Xclang - -Xclang -MT -Xclang a.o -Xclang -sys-header-deps", "a.d"},
		{"without it they may run at once", "-xrocm -parallel-jobs=2", clang + "-xhip -parallel-jobs=2", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := plan(strings.Fields(c.args), environment(map[string]string{configVariable: toolchain}))
			must(t, err)
			if diff := cmp.Diff(command{Argv: strings.Fields(c.want), Stdout: c.stdout}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestExtraFlagsAndEnvironmentAreForHIPAlone(t *testing.T) {
	const config = `{"host": ["gcc"], "hip": ["clang"], "extra_flags": "-DA='b c'", "hip_environment": {"LD_LIBRARY_PATH": "lib"}}`
	env := map[string]string{"LD_LIBRARY_PATH": "lib"}
	for _, c := range []struct {
		arg, fromAction string
		want            command
	}{
		{"-xrocm", "", command{Argv: []string{"clang", "-xhip", "-DA=b c"}, Env: env}},
		{"-xrocm", " -O1  -g", command{Argv: []string{"clang", "-xhip", "-O1", "-g"}, Env: env}},
		{"-xc", "-O1", command{Argv: []string{"gcc", "-xc"}}},
	} {
		got, err := plan([]string{c.arg}, environment(map[string]string{configVariable: config, variables.ExtraFlags: c.fromAction}))
		must(t, err)
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s with %q:\n%s", c.arg, c.fromAction, diff)
		}
	}
}

func TestExecFails(t *testing.T) {
	enter(t, map[string]string{"a": "@b @b", "b": "@./a"})
	for _, c := range []struct{ config, arg, want string }{
		{"", "-c", "runs only in actions of the //crosstool toolchain"},
		{"{}", "-c", "runs only in actions of the //crosstool toolchain"},
		{toolchain, "@a", "./a includes itself"},
		{`{"host": ["./absent"]}`, "-xrocm", "-x rocm is only for compiling"},
		{`{"host": ["./absent"], "problem": "No targets."}`, "-xrocm", "No targets."},
		{`{"host": ["./absent"], "problem": "No targets."}`, "-xc", "cannot start ./absent"},
	} {
		if err := Exec([]string{c.arg}, environment(map[string]string{configVariable: c.config})); !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s under %s: got %v, want %q", c.arg, c.config, err, c.want)
		}
	}
}

// FuzzArguments checks that an argument file means the same as its words, and that none of them is lost.
func FuzzArguments(f *testing.F) {
	for _, seed := range []string{"-x rocm -c a.cc -MD -MF a.d -o 'a b.o'", `-xrocm -DA=\"b\" '' -MF`, "-x c++ 'open", "-x\r\nrocm\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words := clang.SplitArgs(text)
		if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "@") }) {
			t.Skip("would read a file outside the test's directory")
		}
		var quoted strings.Builder
		for _, word := range words {
			quoted.WriteString(`"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + "\"\n")
		}
		file := filepath.Join(t.TempDir(), "args")
		must(t, os.WriteFile(file, []byte(quoted.String()), 0o600))
		env := environment(map[string]string{configVariable: toolchain})
		direct, err := plan(words, env)
		must(t, err)
		rest := direct.Argv[2:]
		for _, word := range words {
			at := slices.IndexFunc(rest, func(got string) bool { return got == word || got == strings.Replace(word, "rocm", "hip", 1) })
			if at < 0 {
				t.Fatalf("%q is not in its place in %q", word, direct.Argv)
			}
			rest = rest[at+1:]
		}
		want := direct
		if direct.Argv[0] == "gcc" {
			want = command{Argv: []string{"gcc", "-Wall", "@" + file}}
		}
		got, err := plan([]string{"@" + file}, env)
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	})
}
