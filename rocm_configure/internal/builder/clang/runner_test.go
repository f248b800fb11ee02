package clang

import (
	"strings"
	"testing"
)

func TestALongCommandKeepsItsModeOutOfTheFile(t *testing.T) {
	long := strings.Repeat("x", longestCommand)
	for want, job := range map[string]Job{"clang -cc1 @": {"clang", "-cc1", "-O3", long}, "lld -flavor gnu @": {"lld", "-flavor", "gnu", long}} {
		cmd, err := Runner{Dir: t.TempDir()}.Command(job)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(cmd.Args, " "); !strings.HasPrefix(got, want) || len(got) >= longestCommand {
			t.Errorf("got %.80q, want %q and a file", got, want)
		}
	}
}
