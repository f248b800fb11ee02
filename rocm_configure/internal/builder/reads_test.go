package builder

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

func TestShardsTakeEachSourceOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/a.hip", "in/b.h", "in/c.c", "in/d/e.hip"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil || os.WriteFile(name, nil, 0o600) != nil {
			t.Fatal(name, err)
		}
	}
	var got []unit
	for _, shard := range []string{"0", "1"} {
		var a deviceCompile
		e := envOf(t, &a, compilerCompat{}, "--source=in --id=id --shards=2 --hip-extensions=hip --c-extensions=c --header-extensions=h", "--output=out"+shard, "--shard="+shard)
		record := func(u unit) error { got = append(got, u); return nil }
		if err := a.eachUnit(e, e.Output, record, record); err != nil {
			t.Fatal(err)
		}
	}
	want := []unit{
		{Source: "in/a.hip", Output: "out0/a.hip.o", ID: "id/a.hip"},
		{Source: "in/d/e.hip", Output: "out0/d/e.hip.o", ID: "id/d/e.hip"},
		{Source: "in/c.c", Output: "out1/c.c.o", ID: "id/c.c"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnreadKnowsAFileByAnyPath(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("read.h", nil, 0o600) != nil || os.WriteFile("unread.h", nil, 0o600) != nil || os.Symlink("read.h", "alias.h") != nil || os.Mkdir("directory", 0o700) != nil {
		t.Fatal("cannot write the files")
	}
	for read, want := range map[string]string{"./alias.h": "unread.h", "read.h absent.h": "", "": ""} {
		if got := strings.Join(unread([]string{"read.h", "alias.h", "unread.h", "directory"}, strings.Fields(read)), " "); got != want {
			t.Errorf("after reading %q: got %q, want %q", read, got, want)
		}
	}
}

func TestUntrackedKnowsDirectoriesAndOtherPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("declared.h", nil, 0o600) != nil || os.Symlink("declared.h", "alias.h") != nil {
		t.Fatal("cannot write the files")
	}
	known := []string{"declared.h", "tree", "/usr/include", ""}
	read := []string{
		"./declared.h", "alias.h", clang.WorkingDir + "/tree/a/b.h", "/usr/lib/../include/stdio.h",
		"other.h", "tree2/a.h", "tree/../c.h", "/usr/include/../local/d.h",
	}
	if got := untracked(read, known); !slices.Equal(got, read[4:]) {
		t.Errorf("got %q, want %q", got, read[4:])
	}
}
