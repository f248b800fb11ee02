package cli_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/warn"
	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func checkStarlark(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if !slices.Contains([]string{".bazel", ".bzl"}, filepath.Ext(name)) {
			continue
		}
		f, err := build.Parse(name, []byte(content))
		modelgpu.Must(t, err)
		for _, finding := range warn.FileWarnings(f, warn.AllWarnings, nil, warn.ModeWarn, nil) {
			t.Errorf("%s:%d: %s: %s", name, finding.Start.Line, finding.Category, finding.Message)
		}
		if changes := cmp.Diff(content, string(build.Format(f))); changes != "" {
			t.Errorf("buildifier would change %s:\n%s", name, changes)
		}
	}
}

func TestGeneratedFilesPassBuildifier(t *testing.T) {
	t.Parallel()
	checkStarlark(t, newTree(t).generate())
	for _, path := range scenarioFiles(t, "layouts/*") {
		checkStarlark(t, loadLayout(t, path).generate("TF_NEED_ROCM=1"))
	}
	for _, name := range oddNames {
		m := newTree(t, "use rocm /rocm 1")
		m.do("mv", "/rocm", []string{"/" + name})
		checkStarlark(t, m.generate("ROCM_PATH="+m.path("/"+name)))
	}
}
