package cli_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// loadLayout returns a scenario's system as its last statement leaves it. The variables that the
// scenario sets for its first run are exported.
func loadLayout(t *testing.T, path string) *tree {
	t.Helper()
	m, archive := loadScenario(t, path)
	first := true
	for line := range strings.Lines(string(archive.Comment)) {
		if statement, found := strings.CutPrefix(line, "+ "); found {
			m.apply(statement)
		} else if command, found := strings.CutPrefix(line, "$ "); found && first {
			first = false
			if word := m.words(command)[0]; strings.Contains(word, "=") {
				m.do("export", word, nil)
			}
		}
	}
	return m
}

func (m *tree) generate(words ...string) map[string]string {
	m.t.Helper()
	m.succeed(append(words, "generate", "--out", "out")...)
	return snapshot(m.t, m.path("/work/out"))
}

func TestGenerateOnEveryLayout(t *testing.T) {
	t.Parallel()
	for _, path := range scenarioFiles(t, "layouts/*") {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			m := loadLayout(t, path)
			files := m.generate("TF_NEED_ROCM=1")
			for name := range files {
				if _, err := filepath.EvalSymlinks(m.path("/work/out/" + name)); err != nil {
					t.Errorf("%s leads nowhere: %v", name, err)
				}
			}
			m.succeed("generate", "--out", "elsewhere/again")
			if changes := cmp.Diff(files, snapshot(t, m.path("/work/elsewhere/again"))); changes != "" {
				t.Errorf("the same input gave other bytes:\n%s", changes)
			}
		})
	}
}

func TestCheckoutWithCRLFHasNotDrifted(t *testing.T) {
	m := newTree(t, "use rocm /opt/rocm 1")
	for name, content := range m.generate() {
		if !strings.HasPrefix(content, linkMark) {
			m.write("/work/out/"+name, strings.ReplaceAll(content, "\n", "\r\n"))
		}
	}
	m.succeed("generate", "--out", "out", "--check")
}

func TestRefusedDirectoryIsUntouched(t *testing.T) {
	m := newTree(t, "use rocm /opt/rocm 1")
	m.generate()
	m.apply("file /work/out/rocm/notes.txt mine", "file /work/mine/BUILD mine", "file /work/odd/rocm_configure.json {}")
	before := snapshot(t, m.path("/work"))
	for _, dir := range []string{"out", "mine", "odd", "."} {
		if r := m.run("generate", "--out", dir, "--amdgpu-targets", "gfx942"); r.status != 1 || !strings.Contains(r.stderr, "untouched") {
			t.Errorf("%s was not refused:\n%s", dir, r)
		}
	}
	if changes := cmp.Diff(before, snapshot(t, m.path("/work"))); changes != "" {
		t.Error(changes)
	}
}

// constant returns the value of an assignment in a generated file, which must be a string or a list of one.
func constant(t *testing.T, content, name string) string {
	t.Helper()
	f, err := build.ParseBzl("config.bzl", []byte(content))
	modelgpu.Must(t, err)
	for _, statement := range f.Stmt {
		if assignment, ok := statement.(*build.AssignExpr); ok && build.FormatString(assignment.LHS) == name {
			if text, ok := assignment.RHS.(*build.StringExpr); ok {
				return text.Value
			}
			return strings.Join(build.Strings(assignment.RHS), "\n")
		}
	}
	return ""
}

var oddNames = []string{
	"ROCm 6.4 (old)", `it's "mine"`, "$HOME$(id)`id`", `back\slash\n\`, "rôcm-日本", `", fail("x"), "`, "-Wl,-z,now", "*?[a-z]{dir}{N}", "%s #1;&|", "??/",
}

func TestOddPrefixNamesStayText(t *testing.T) {
	t.Parallel()
	for _, name := range oddNames {
		m := newTree(t, "use rocm /rocm 1")
		m.do("mv", "/rocm", []string{"/" + name})
		prefix := m.path("/" + name)
		files := m.generate("ROCM_PATH=" + prefix)

		var probed struct{ Prefixes []string }
		modelgpu.Must(t, json.Unmarshal([]byte(m.succeed("probe", "--json", "--rocm-path", prefix).stdout), &probed))
		config := files["rocm/config.bzl"]
		got := []string{probed.Prefixes[0], constant(t, config, "ROCM_PATH"), constant(t, config, "ROCM_RPATHS"), files["rocm/rocm_dist/include/hip"]}
		if changes := cmp.Diff([]string{prefix, prefix, prefix + "/lib", linkMark + prefix + "/include/hip"}, got); changes != "" {
			t.Errorf("%s:\n%s", name, changes)
		}
	}
}

func TestNameThatIsNotUTF8IsRefused(t *testing.T) {
	m := newTree(t, "use rocm /rocm 1")
	m.do("mv", "/rocm", []string{"/caf\xe9"})
	if r := m.run("generate", "--out", "out", "--rocm-path", m.path("/caf\xe9")); r.status != 1 || !strings.Contains(r.stderr, `caf\xe9" has`) {
		t.Error(r)
	}
}
