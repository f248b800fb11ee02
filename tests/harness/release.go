package harness

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// ReleaseName is that of the release archive, and of the directory in it.
const ReleaseName = "rules_rocm-0.1.0"

// CloneWorkTree returns a git repository with one commit, of the files as they are now.
func CloneWorkTree(t *testing.T) (dir, commit string) {
	t.Helper()
	dir = TempDir(t)
	git := func(args ...string) string {
		options := []string{"git", "-c", "user.name=test", "-c", "user.email=test@example.com", "--git-dir=" + dir + "/.git"}
		return Stdout(t, devenv.Host().Command(dir, nil, slices.Concat(options, args)...))
	}
	git("--work-tree="+dir, "init")
	git("--work-tree="+Checkout, "add", "--all")
	git("commit", "--message=test")
	git("reset", "--hard")
	return dir, git("rev-parse", "HEAD")
}

// Release makes the release of a clone in out, unpacks its archive there, and returns the module's directory.
func Release(t *testing.T, clone, out string) string {
	t.Helper()
	const archive = ReleaseName + ".tar.gz"
	Succeeds(t, devenv.Host().Command(clone, nil, "tools/release", "--out", out, "--url", "https://github.com/example/rules_rocm/releases/download/v0.1.0/"+archive,
		"--repository", "example/rules_rocm", "--maintainer", "Test <test@example.com>"))
	Succeeds(t, devenv.Host().Command(out, nil, "tar", "--extract", "--file", archive))
	return filepath.Join(out, ReleaseName)
}
