package unpack_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/unpack"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// packages lists, for each package, its line for modelapt.Control and then its entries.
type packages [][]string

// run unpacks in a directory of its own, and returns the files and links that are then in it.
func run(t *testing.T, all packages, damage func([]byte) []byte) ([]string, error) {
	t.Helper()
	var files, listing []string
	for i, p := range all {
		content := modelapt.Deb(t, p[0], "data.tar"+[]string{".xz", ".zst", ".gz", ""}[i%4], modelapt.Tar(t, p[1:]...))
		if damage != nil {
			content = damage(content)
		}
		files = append(files, filepath.Join(t.TempDir(), "p.deb"))
		modelgpu.Must(t, os.WriteFile(files[i], content, 0o644))
	}
	dir := t.TempDir()
	t.Chdir(dir)
	err := unpack.Packages("root", files)
	modelgpu.Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		name := strings.TrimPrefix(path, dir+"/root/")
		if target, _ := os.Readlink(path); target != "" && target != "usr/"+name {
			listing = append(listing, name+" -> "+target)
		} else if content, _ := os.ReadFile(path); err == nil && info.Mode().IsRegular() {
			listing = append(listing, fmt.Sprintf("%s %v %s", name, info.Mode()&^0o77, content))
		}
		return err
	}))
	return listing, err
}

func TestOneTree(t *testing.T) {
	got, err := run(t, packages{
		{"a 1", "./", "./opt/rocm/llvm/bin/tool: #!", "./usr/lib/libz.so -> /lib/libz.so.1", "./usr/share/same: 1", "./usr/share/moved: old"},
		{"b 1; Replaces: a (<< 2)", "./opt/rocm/llvm -> lib/llvm", "./lib/", "./lib/libz.so.1: z", "./usr/share/moved: new"},
		{"c 1", "usr/share/same: 1", "usr/share/twin => ./usr/share/same", "top -> /", "usr/lib/libm.so -> /lib/libm.so.6"},
		{"d 1; Replaces: e", "usr/share/kept: new"},
		{"e 1", "usr/share/kept: old"},
	}, nil)
	modelgpu.Must(t, err)
	want := []string{
		"opt/rocm/lib/llvm/bin/tool -rwx------ #!", "opt/rocm/llvm -> lib/llvm", "top -> .",
		"usr/lib/libm.so -> ../../lib/libm.so.6", "usr/lib/libz.so -> ../../lib/libz.so.1", "usr/lib/libz.so.1 -rw------- z",
		"usr/share/kept -rw------- new", "usr/share/moved -rw------- new", "usr/share/same -rw------- 1", "usr/share/twin -rw------- 1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestManyHardLinks(t *testing.T) {
	const count = 2000
	one := []string{"a 1", "0: x"}
	for i := 1; i < count; i++ {
		one = append(one, fmt.Sprintf("%d => %d", i, i-1))
	}
	if got, err := run(t, packages{one}, nil); err != nil || len(got) != count || got[count-1] != "999 -rw------- x" {
		t.Errorf("got %d files and %v", len(got), err)
	}
}

func TestFaultsLeaveNothing(t *testing.T) {
	for want, all := range map[string]packages{
		`its entry "f" is also in old, with other content`:            {{"old 2", "f: x"}, {"new 1; Replaces: old (<< 2)", "f: y"}},
		`the package a: its entry "../out" leaves the tree`:           {{"a 1", "../out: x"}},
		`the package a: its entry "usr/../../out" leaves the tree`:    {{"a 1", "usr/../../out: x"}},
		`the package a: its entry "/absolute" leaves the tree`:        {{"a 1", "/absolute -> x"}},
		`the package a: its link "usr/up" to "../.." leaves the tree`: {{"a 1", "usr/up -> ../.."}},
		`the package a: its link "up" to "/../x" leaves the tree`:     {{"a 1", "up -> /../x"}},
		`the package b: its entry "up/out" leaves the tree`:           {{"a 1", "up -> ../.."}, {"b 1", "up/out: x"}},
		`the package a: its link "c" to "a/b/.." leaves the tree`:     {{"a 1", "c -> a/b/.."}, {"b 1", "a/b -> .."}},
		`its hard link "x" to "../p.deb" leaves the tree`:             {{"a 1", "x => ../p.deb"}},
		`its link "x" to "y" leads into a loop`:                       {{"a 1", "x -> y", "y -> x"}},
		`its entry "x" is a device or a pipe`:                         {{"a 1", "x|"}},
		`the package b: its entry "x" is also in a, with other`:       {{"a 1", "x: 1"}, {"b 1", "x: 2"}},
		`the package a: its entry "x" is also in b, with other`:       {{"a 1", "x: 1"}, {"b 1", "x -> y"}},
		`the package b: its entry "x/y" cannot be made`:               {{"a 1", "x: 1"}, {"b 1", "x/y: 2"}},
	} {
		if left, err := run(t, all, nil); err == nil || !strings.Contains(err.Error(), want) || left != nil {
			t.Errorf("got %v and %q, want %s", err, left, want)
		}
	}
	for want, damage := range map[string]func([]byte) []byte{
		"p.deb is no Debian package": func([]byte) []byte { return []byte("<html>Not found</html>") },
		"the package a: ":            func(content []byte) []byte { return content[:len(content)-60] },
	} {
		if left, err := run(t, packages{{"a 1", "x: 1"}}, damage); err == nil || !strings.Contains(err.Error(), want) || left != nil {
			t.Errorf("got %v and %q, want %s", err, left, want)
		}
	}
}
