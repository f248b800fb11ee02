package compilers

import "testing"

func TestSameMachine(t *testing.T) {
	for theirs, want := range map[string]bool{
		"x86_64-linux-gnu": true, "x86_64-redhat-linux": true, "x86_64-conda-linux-gnu": true,
		"aarch64-linux-gnu": false, "x86_64-linux-musl": false, "x86_64-w64-mingw32": false,
	} {
		if got := sameMachine(theirs, "x86_64-unknown-linux-gnu"); got != want {
			t.Errorf("%s: got %v", theirs, got)
		}
	}
}
