package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/bridge"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestEverySourceIsEmbedded(t *testing.T) {
	const format = `{{$dir := .Dir}}{{range .GoFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}{{range .EmbedFiles}}{{$dir}}/{{.}}{{"\n"}}{{end}}`
	listed, err := exec.Command("go", "list", "-deps", "-f", format).Output()
	modelgpu.Must(t, err)
	dir, err := os.Getwd()
	modelgpu.Must(t, err)
	count := 0
	for line := range strings.Lines(string(listed)) {
		if name, ours := strings.CutPrefix(strings.TrimSpace(line), dir+"/"); ours {
			count++
			if _, err := fs.Stat(sources, name); err != nil {
				t.Errorf("add a pattern for %s to go:embed in main.go", name)
			}
		}
	}
	if count == 0 {
		t.Errorf("go list named no source:\n%s", listed)
	}
}

func TestOnlyItsOwnSourcesAreAccepted(t *testing.T) {
	for name, want := range map[string]string{
		"internal/probe/settings/settings.go":      "built from another internal/probe/settings/settings.go",
		"internal/probe/settings/added.go":         "built without internal/probe/settings/added.go",
		"internal/probe/settings/settings_test.go": "",
		"internal/probe/settings/BUILD.bazel":      "",
	} {
		dir := t.TempDir()
		modelgpu.Must(t, os.CopyFS(dir, sources))
		modelgpu.Write(t, filepath.Join(dir, name), []byte("package settings\n"))
		if err := bridge.CheckSources(sources, dir); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("with a new %s: got %v, want %q", name, err, want)
		}
	}
}
