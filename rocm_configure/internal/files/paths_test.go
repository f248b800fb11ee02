package files

import (
	"os"
	"slices"
	"testing"
)

func TestNotAmongKnowsDirectoriesAndOtherPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("declared.h", nil, 0o600) != nil || os.Symlink("declared.h", "alias.h") != nil {
		t.Fatal("cannot write the files")
	}
	known := []string{"declared.h", "tree", "/usr/include", "", "absent.h"}
	read := []string{
		"./declared.h", "alias.h", "tree/a/b.h", "/usr/lib/../include/stdio.h",
		"other.h", "tree2/a.h", "tree/../c.h", "/usr/include/../local/d.h",
	}
	if got := NotAmong(read, known); !slices.Equal(got, read[4:]) {
		t.Errorf("got %q, want %q", got, read[4:])
	}
}
