package clang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSplitWords(t *testing.T) {
	for text, want := range map[string][]string{
		" \r\n":             nil,
		"a\tb\r\nc":         {"a", "b", "c"},
		`'' a"b 'c"d`:       {"", "ab 'cd"},
		`a\ b '\'' "\n"`:    {"a b", "'", "n"},
		"$HOME #a `b` \xff": {"$HOME", "#a", "`b`", "\xff"},
		`'left open`:        {"left open"},
		`last\`:             {"last"},
	} {
		if got := SplitArgs(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzJobsAreReadAsPrinted(f *testing.F) {
	f.Add("-DTEXT=\"a\\nb\"", "two\n \"lines\"")
	f.Add("", "\\")
	f.Fuzz(func(t *testing.T, first, second string) {
		want := []Job{{"clang", first, second}, {"lld", second}}
		got, lines := parseJobs("clang version 1\n" + want[0].String() + "\n (in-process)\n" + want[1].String() + "\n")
		if diff := cmp.Diff(want, got); diff != "" || !slices.Contains(lines, "clang version 1") {
			t.Error(diff, lines)
		}
		if args := SplitArgs(JoinArgs(want[0])); !slices.Equal(args, want[0]) {
			t.Errorf("an argument file of %q gives %q", want[0], args)
		}
	})
}

func parse(line string) Options { return Parse(strings.Fields(line)) }

func TestHostOnly(t *testing.T) {
	for line, want := range map[string]string{
		"-O2 -fcf-protection=full --coverage -fprofile-generate=x -fsanitize=address,undefined": "-O2",
		"-fsanitize=address -fgpu-sanitize":                                                     "-fsanitize=address -fgpu-sanitize",
		"-fsanitize=address -fgpu-sanitize -fno-gpu-sanitize":                                   "-fgpu-sanitize -fno-gpu-sanitize",
		"-Xarch_device -fsanitize=address -Xclang -pg -mllvm -pg -pg":                           "-Xarch_device -fsanitize=address -Xclang -pg -mllvm -pg",
	} {
		if got := strings.Join(slices.DeleteFunc(parse(line), parse(line).HostOnly).Args(), " "); got != want {
			t.Errorf("the GPU gets %q of %q, want %q", got, line, want)
		}
	}
}

func TestBlames(t *testing.T) {
	options := parse("-fa -fa=1 -fsanitize=address,bounds-strict -Wa,--gsframe -mtls-dialect=gnu2 libmvec")
	for message, want := range map[Refusal]string{
		"unknown argument: '-fa'":                                      "-fa",
		"unknown argument '-fa=1'; did you mean '-fb'?":                "-fa=1",
		"unsupported argument 'bounds-strict' to option '-fsanitize='": "-fsanitize=bounds-strict",
		"unsupported argument 'bounds-strict' to option 'fsanitize='":  "-fsanitize=bounds-strict",
		"unsupported argument '--gsframe' to option '-Wa,'":            "-Wa,--gsframe",
		"unsupported option '-mtls-dialect=' for target 'amdgcn'":      "-mtls-dialect=gnu2",
		"no such file or directory: 'libmvec'":                         "",
	} {
		blamed := slices.DeleteFunc(slices.Clone(options), func(o Option) bool { return !message.Blames(o) })
		if got := strings.Join(blamed.Args(), " "); got != want {
			t.Errorf("%s blames %q, want %q", message, got, want)
		}
	}
}

func TestLibraryFlags(t *testing.T) {
	gnu, llvm := []string{"/include/c++/12", "/include"}, []string{"/include/c++/v1"}
	for _, c := range []struct {
		line string
		path []string
		want string
	}{
		{"-O2", gnu, "-stdlib++-isystem /include/c++/12"},
		{"-stdlib=libc++ -stdlib=libstdc++", gnu, "-stdlib++-isystem /include/c++/12"},
		{"-stdlib=libc++", gnu, ""},
		{"-nostdinc++", gnu, ""},
		{"-stdlib++-isystem/mine", gnu, ""},
		{"-stdlib=libc++", llvm, "-stdlib++-isystem /include/c++/v1"},
		{"-stdlib=libstdc++", llvm, ""},
	} {
		if got := strings.Join(parse(c.line).LibraryFlags(c.path), " "); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.line, c.path, got, c.want)
		}
	}
}

func TestReadDependencies(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a.d")
	if err := os.WriteFile(file, []byte("reads: a.hip two\\ args.h \\\n  c:d.h \\#$$.h\n\ntwo\\ args.h:\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := ReadDependencies(file)
	if want := []string{"a.hip", "two args.h", "c:d.h", "#$.h"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}
