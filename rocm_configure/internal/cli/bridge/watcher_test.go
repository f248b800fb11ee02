package bridge

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// withLargeLibrary returns the settings of an install, and its library of 2 MiB.
func withLargeLibrary(t *testing.T) (settings.Module, string) {
	prefix := writeHIP(t, t.TempDir())
	return settings.Module{ROCmPaths: []string{prefix}}, modelgpu.Write(t, filepath.Join(prefix, "lib/libamdhip64.so"), make([]byte, 2<<20))
}

func TestWithoutAWatcherBazelWatchesLargeFiles(t *testing.T) {
	module, library := withLargeLibrary(t)
	dir, answer := ask(t, "repository", module, nil)
	if !slices.Contains(answer.Inputs.Paths, library) || !slices.Contains(answer.Inputs.Listings, filepath.Dir(library)) {
		t.Errorf("it watches %v", answer.Inputs)
	}
	if _, err := os.Stat(filepath.Join(dir, "rocm/stamped")); err == nil {
		t.Error("links would take stubs")
	}
}

func TestTokenChangesWithWhatTheProbeSaw(t *testing.T) {
	t.Chdir(t.TempDir())
	module, library := withLargeLibrary(t)
	unusable := modelgpu.Write(t, filepath.Join(filepath.Dir(library), "librocblas.so"), nil)
	token := func(bazel string) string {
		modelgpu.Must(t, Run([]string{"token", "record", bazel, "tick"}))
		content, err := os.ReadFile("token")
		modelgpu.Must(t, err)
		return string(content)
	}
	for name, c := range map[string]struct {
		change func() error
		bazel  string
	}{
		"nothing":          {func() error { return nil }, "7"},
		"another Bazel":    {func() error { return nil }, "8"},
		"a large file":     {func() error { return os.Truncate(library, 3<<20) }, "7"},
		"a new name":       {func() error { return write(library+".6", "") }, "7"},
		"a permission":     {func() error { return os.Chmod(unusable, 0o400) }, "7"},
		"no record":        {func() error { return os.Remove("record") }, "7"},
		"a damaged record": {func() error { return os.Truncate("record", 50) }, "7"},
	} {
		before := token("7")
		_, answer := send(t, "repository", request{Module: module, Watcher: &watcher{"7", "record", before}})
		if slices.Contains(answer.Inputs.Paths, library) || len(answer.Inputs.Listings) > 0 {
			t.Fatalf("Bazel watches %v", answer.Inputs)
		}
		modelgpu.Must(t, c.change())
		if kept := token(c.bazel) == before; kept != (name == "nothing") {
			t.Errorf("after %s, the token is kept: %v", name, kept)
		}
	}
}
