package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"pgregory.net/rapid"
)

const (
	dep       = `bazel_dep(name = "rules_rocm", version = "0.1.0")` + "\n"
	extension = `rocm = use_extension("@rules_rocm//rocm:extensions.bzl", "rocm")` + "\n"
	repo      = `use_repo(rocm, "local_config_rocm")` + "\n"
	complete  = dep + "\n" + extension + repo
	list      = `["gfx90a", "gfx942"]`
	newTag    = "rocm.configure(amdgpu_targets = [\n    \"gfx90a\",\n    \"gfx942\",\n])\n"
)

func initModule(content []byte) ([]byte, error) {
	return InitModule("MODULE.bazel", content, "0.1.0", "")
}

func pinModule(content []byte) ([]byte, error) { return PinModule("MODULE.bazel", content, pinned) }

func TestInitModule(t *testing.T) {
	const untidy = "# Ours.\nmodule( name='z' )   # odd\nbazel_dep(name='b')\nbazel_dep(name='a')\nx = 1 + \\\n  2\n# The end.\n"
	const renamed = "bazel_dep(name = 'rules_rocm', repo_name = 'amd', dev_dependency = True)\n"
	const byKeyword = "gpu = use_extension(extension_name = 'rocm', extension_bzl_file = '@rules_rocm//rocm:extensions.bzl')\n"
	for name, c := range map[string]struct{ before, after string }{
		"empty":            {"", complete},
		"byte order mark":  {"\ufeff", "\ufeff" + complete},
		"untidy":           {untidy, untidy + "\n" + complete},
		"no final newline": {"\nmodule() # c", "\nmodule() # c\n\n" + complete},
		"complete":         {complete, complete},
		"another version":  {"bazel_dep(name='rules_rocm', version='9')\n\n", "bazel_dep(name='rules_rocm', version='9')\n\n" + extension + repo},
		"after the tag":    {dep + extension + "rocm.configure(\n)  # c\nx = 1\n", dep + extension + "rocm.configure(\n)  # c\n" + repo + "x = 1\n"},
		"another variable": {dep + byKeyword, dep + byKeyword + `use_repo(gpu, "local_config_rocm")` + "\n"},
		"renamed repo":     {dep + extension + "use_repo(rocm, amd = 'local_config_rocm')", dep + extension + "use_repo(rocm, amd = 'local_config_rocm')"},
		"variable taken": {"rocm = 1\n" + dep, "rocm = 1\n" + dep + "\n" +
			strings.Replace(extension, "rocm =", "rocm_ext =", 1) + `use_repo(rocm_ext, "local_config_rocm")` + "\n"},
		"renamed dev dependency": {renamed, renamed + "\n" + `rocm = use_extension("@amd//rocm:extensions.bzl", "rocm", dev_dependency = True)` + "\n" + repo},
		"semicolon":              {dep + strings.TrimSpace(extension) + "; x = [\n1]\n", dep + strings.TrimSpace(extension) + "; x = [\n1]\n" + repo},
	} {
		t.Run(name, func(t *testing.T) { wantEdit(t, initModule, c.before, c.after) })
	}
}

func TestInitFromADirectory(t *testing.T) {
	e := func(content []byte) ([]byte, error) { return InitModule("MODULE.bazel", content, "", `../a "b"`) }
	const override = "local_path_override(\n    module_name = \"rules_rocm\",\n    path = \"../a \\\"b\\\"\",\n)\n"
	wantEdit(t, e, "", "bazel_dep(name = \"rules_rocm\")\n"+override+"\n"+extension+repo)
	wantEdit(t, e, complete, dep+override+"\n"+extension+repo)
	for _, text := range []string{
		complete + "git_override(module_name = 'rules_rocm')\n",
		"module(name = 'rules_rocm')\nrocm = use_extension('//rocm:extensions.bzl', 'rocm')\n" + repo,
	} {
		wantEdit(t, e, text, text)
	}
}

func TestPinModule(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"no tag":           {repo, newTag + repo},
		"empty tag":        {"rocm.configure()", "rocm.configure(amdgpu_targets = " + list + ")"},
		"other attributes": {"rocm.configure(require=['é'])  # c\n", "rocm.configure(amdgpu_targets = " + list + ", require=['é'])  # c\n"},
		"tall tag": {"rocm.configure(  # c\n\t# d\n\trequire = []\n)\n",
			"rocm.configure(  # c\n\tamdgpu_targets = [\n\t    \"gfx90a\",\n\t    \"gfx942\",\n\t],\n\t# d\n\trequire = []\n)\n"},
		"replaced":   {"rocm.configure(a='é', amdgpu_targets=['gfx906'], b=1) # c\n", "rocm.configure(a='é', amdgpu_targets=" + list + ", b=1) # c\n"},
		"already so": {"rocm.configure(amdgpu_targets=['gfx90a',\n'gfx942'])", "rocm.configure(amdgpu_targets=['gfx90a',\n'gfx942'])"},
		"variable":   {"ALL = []\nrocm.configure(amdgpu_targets = ALL + ['x'])\n", "ALL = []\nrocm.configure(amdgpu_targets = " + list + ")\n"},
		"second tag": {"rocm.configure()\nrocm.configure(amdgpu_targets = [])\n", "rocm.configure()\nrocm.configure(amdgpu_targets = " + list + ")\n"},
		"not ours":   {"other.configure(amdgpu_targets = [])\n", newTag + "other.configure(amdgpu_targets = [])\n"},
		"comments in the list": {`rocm.configure(
    amdgpu_targets = [
        "gfx906",  # old
        # CI
        "gfx90a",  # MI250
    ],  # why
)
`, `rocm.configure(
    amdgpu_targets = [
        # CI
        "gfx90a",  # MI250
        "gfx942",
        # old
    ],  # why
)
`},
	} {
		t.Run(name, func(t *testing.T) { wantEdit(t, pinModule, dep+extension+c.before, dep+extension+c.after) })
	}
	wantEdit(t, pinModule, dep, dep+"\n"+extension+newTag)
}

func TestModulesThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		edit       edit
		text, want string
	}{
		{pinModule, "module()\n", "run `rocm_configure init` first"},
		{pinModule, dep + "\r\nx = 'open\r\n", "MODULE.bazel:3:"},
		{pinModule, dep + extension + "rocm.configure(**SETTINGS)\n", "MODULE.bazel:3: "},
		{initModule, "\nuse_repo(xla, 'local_config_rocm')\n", "MODULE.bazel:2: the name local_config_rocm is taken"},
		{initModule, "\n\nrocm_configure(name = 'local_config_rocm')\n", "MODULE.bazel:3: the name local_config_rocm is taken"},
	} {
		if got, err := c.edit([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

// checkModuleEdits returns the file after init and pin, or the error of the one that refuses it.
func checkModuleEdits(t reporter, before string) (string, error) {
	started, err := twice(t, initModule, before)
	if err != nil {
		return "", err
	}
	rest := before
	for i := range len(started) {
		rest = strings.TrimPrefix(rest, started[i:i+1])
	}
	if rest != "" {
		t.Fatalf("init did more than add to\n%q:\n%q", before, started)
	}
	after, err := twice(t, pinModule, started)
	if err != nil {
		return "", err
	}
	s, err := parseSource("MODULE.bazel", after)
	if err != nil || !slices.ContainsFunc(s.tags(), func(tag *build.CallExpr) bool {
		return slices.Equal(build.Strings(keyword(tag, targetsAttribute)), pinned)
	}) {
		t.Fatalf("%q becomes\n%q, which has no pin (%v)", before, after, err)
	}
	if again, err := initModule([]byte(after)); string(again) != after {
		t.Fatalf("init changes\n%q to\n%q, %v", after, again, err)
	}
	return after, nil
}

func TestEditsKeepEveryComment(t *testing.T) {
	const gap = `( |\n|  # c\n|\n  # c\n| \\\n)?`
	value := `(\[` + gap + `("(gfx906|gfx90a)"` + gap + `,` + gap + `){0,3}\]|ALL|\(` + gap + `ALL` + gap + `\)|ALL` + gap + `\+\["é"\]|\[t for t in ALL` + gap + `\]|` +
		`"a b"\.split\(` + gap + `\)|\{"k": \[\]\}\["k"` + gap + `\]|ALL\[:1\]|\[\] if X` + gap + ` else ALL|\("a",` + gap + `\)|x\.y|r'#'|-1|\{\})`
	tag := `rocm\.configure\(` + gap + `(require = \[\],` + gap + `)?(amdgpu_targets =` + gap + value + gap + `,?` + gap + `)?\)`
	other := rapid.StringMatching(`((# c|x = "é" # c|y = 1 \+ \\\n 2|f\(\); g\(\n\)|z = """\n"""|)\n){0,3}`)
	rapid.Check(t, func(t *rapid.T) {
		text := other.Draw(t, "other")
		statements := []string{dep, extension, rapid.StringMatching(tag).Draw(t, "tag") + "\n", repo}
		for _, statement := range statements[:rapid.IntRange(0, len(statements)).Draw(t, "count")] {
			text += statement + other.Draw(t, "other")
		}
		if rapid.Bool().Draw(t, "CRLF") {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if rapid.Bool().Draw(t, "unended") {
			text = strings.TrimRight(text, "\r\n")
		}
		after, err := checkModuleEdits(t, text)
		mixed := strings.Contains(text, "\r\n") && strings.Count(after, "\n") != strings.Count(after, "\r\n")
		if err != nil || mixed || strings.Count(after, "# c") != strings.Count(text, "# c") {
			t.Fatalf("%q becomes\n%q, %v", text, after, err)
		}
	})
}

func FuzzModule(f *testing.F) {
	// Short words for the statements, so that a mutation can move or repeat them.
	spell := strings.NewReplacer("DEP", strings.TrimSpace(dep), "EXT", strings.TrimSpace(extension), "TAG", "rocm.configure", "PIN", "amdgpu_targets=").Replace
	for _, seed := range []string{"", "# c\r\nDEP;EXT", "DEP\nEXT\nTAG(\n PIN[ # c\n'gfx90a', 'é'] + (x),\n)\n", "\ufeffDEP\nEXT\nTAG(a={1:2}, \\\r\n b=-1)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { _, _ = checkModuleEdits(t, spell(text)) })
}
