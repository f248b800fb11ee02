package stored

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// read returns the install of the fixture, after these pairs of old and new text are replaced in it.
func read(t *testing.T, flags settings.Flags, edits ...string) *install.Install {
	t.Helper()
	content, err := os.ReadFile("testdata/format1.txtar")
	modelgpu.Must(t, err)
	machine := modelgpu.NewMachine(t, modelgpu.Gfx942)
	dir := machine.Path("stored")
	for _, f := range txtar.Parse([]byte(strings.NewReplacer(edits...).Replace(string(content)))).Files {
		if f.Name != "links" {
			modelgpu.Write(t, filepath.Join(dir, f.Name), f.Data)
			continue
		}
		for line := range strings.Lines(string(f.Data)) {
			words := strings.Fields(line)
			modelgpu.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, words[0])), 0o755))
			modelgpu.Must(t, os.Symlink(words[1], filepath.Join(dir, words[0])))
		}
	}
	h := host.New(machine.View())
	s := settings.Read(h, flags, settings.Module{Workspace: string(machine), GeneratedDir: "stored"}, "/")
	in, _ := Read(h, &s)
	return in
}

func TestRead(t *testing.T) {
	in := read(t, settings.Flags{})
	hip := in.Component("hip_runtime")
	got := []string{
		in.Root, in.Version.String(), hip.Version.String(), hip.Soname, strings.TrimPrefix(hip.Path, filepath.Dir(in.StoredIn)),
		strings.Join(slices.Concat(in.Prefixes, in.Rpaths, gpu.Names(in.Targets.Selected), in.Targets.Supported, in.Targets.Detected), " "),
		string(hip.State), string(in.Component("hipblas").State), string(in.Component("hiprtc").State), string(in.Component("rccl").State),
	}
	want := []string{
		"/opt/rocm", "6.4.1", "6.4.43482", "libamdhip64.so.6", "/rocm/lib/libamdhip64.so.6",
		"/opt/rocm /opt/rocm/lib gfx90a:xnack- gfx90a gfx942 gfx942",
		"complete", "headers_only", "absent", "absent",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestPathsOfAPinnedArchiveAreInTheDirectory(t *testing.T) {
	in := read(t, settings.Flags{}, `ROCM_PATH = "/opt/rocm"`, `ROCM_PATH = _PACKAGE + "rocm_dist"`,
		`prefixes = ["/opt/rocm"]`, `prefixes = [ROCM_PATH]`, "pinned = False", `pinned = True, defines = ["FOR_XLA"]`)
	if !in.XLAEntry {
		t.Error("the directory is not taken for one of XLA's entry")
	}
	if want := in.StoredIn + "/rocm/rocm_dist"; in.Root != want || in.ArchiveRoot != want || !slices.Equal(in.Prefixes, []string{want}) {
		t.Errorf("the root is %q, the archive's %q, and the prefixes %q", in.Root, in.ArchiveRoot, in.Prefixes)
	}
}

func TestDiagnostics(t *testing.T) {
	type list = []string
	const always = "headers-only compiler-missing"
	for _, c := range []struct {
		name           string
		require, edits list
		ids, text      string
	}{
		{name: "as generated", require: list{"rocm==6.4,hip"}, ids: always},
		{name: "a checkout with CRLF", edits: list{")\n", ")\r\n", "]\n", "]\r\n", "ROCM_PATH", "\ufeffROCM_PATH"}, ids: always},
		{name: "too old", require: list{"rocm>=7"}, ids: "requirement-unmet " + always, text: "this install has rocm 6.4.1"},
		{name: "a newer component", require: list{"rccl"}, ids: "requirement-unmet " + always, text: "did not know rccl. Generate it again"},
		{name: "no bitcode", edits: list{"no clang", "no device libraries"}, ids: "headers-only bitcode-missing"},
		{name: "an edited target", edits: list{`TARGETS = [`, `TARGETS = ["mi", `}, ids: "target-invalid " + always, text: `"mi" is not a GPU target`},
		{name: "a link to nothing", edits: list{"-- ../rocm/lib/", "-- ../moved/"}, ids: "setting-invalid", text: "2 files are missing"},
		{name: "a lost file", edits: list{"-- rocm/BUILD.bazel", "-- BUILD"}, ids: "setting-invalid", text: "rocm/BUILD.bazel is missing"},
		{name: "half of a merge", edits: list{`ROCM_PATH = "/opt/rocm"`, `ROCM_PATH = ""`}, ids: "setting-invalid", text: "does not agree"},
		{name: "a later format", edits: list{`"format": 1`, `"format": 99`}, ids: "setting-invalid", text: "Upgrade rules_rocm"},
		{name: "off", edits: list{`"rocm": {`, `"x": {`, `ROCM_PATH = "/opt/rocm"`, `ROCM_PATH = ""`}, ids: "rocm-off"},
	} {
		var ids, texts []string
		for _, d := range read(t, settings.Flags{Require: c.require}, c.edits...).Diagnostics {
			ids, texts = append(ids, d.ID), append(texts, d.Message+" "+d.Fix)
		}
		if strings.Join(ids, " ") != c.ids || !strings.Contains(strings.Join(texts, "\n"), c.text) {
			t.Errorf("%s: got %q, %q", c.name, ids, texts)
		}
	}
}
