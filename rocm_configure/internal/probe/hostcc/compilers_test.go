package hostcc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// compiler is a script that reports as a compiler does under -v.
func compiler(version, directories string) string {
	return "#!/bin/sh\necho '" + version + "\n#include <...> search starts here:\n" + directories + "\nEnd of search list.\n /after' >&2\n"
}

func TestFind(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	modelgpu.Must(t, err)
	for name, content := range map[string]string{
		"bin/gcc":    compiler("gcc version 12", " DIR/link/../z\n DIR/a"),
		"bin/ar":     "",
		"bin/other":  compiler("Debian clang version 15", " DIR/a"),
		"bin/broken": "#!/bin/sh\necho no cc1plus; exit 1\n",
		"rocm/clang": compiler("AMD clang version 20", " DIR/a\n DIR/rocm"),
		"deep/z/h":   "", "deep/y/h": "", "a/h": "",
	} {
		modelgpu.Must(t, os.Chmod(modelgpu.Write(t, filepath.Join(dir, name), []byte(strings.ReplaceAll(content, "DIR", dir))), 0o755))
	}
	modelgpu.Must(t, os.Symlink("deep/y", dir+"/link"))
	find := func(variables map[string]string) (install.HostCompilers, error) {
		if _, set := variables["PATH"]; !set {
			variables["PATH"] = dir + "/bin"
		}
		return Find(host.New("", func(name string) (string, bool) { return variables[name], true }), dir+"/rocm/clang")
	}

	c, err := find(map[string]string{})
	modelgpu.Must(t, err)
	if diff := cmp.Diff([]string{dir + "/link/../z", dir + "/deep/z", dir + "/a", dir + "/rocm"}, c.IncludeDirs); diff != "" {
		t.Errorf("the directories, as given and as resolved, in the order of the search:\n%s", diff)
	}
	if c.Tools["ar"] != dir+"/bin/ar" || c.Tools["dwp"] != "/usr/bin/dwp" {
		t.Errorf("the tools are %v", c.Tools)
	}

	for _, test := range []struct {
		variables map[string]string
		want      string
	}{
		{map[string]string{}, "gcc: DIR/bin/gcc -fno-canonical-system-headers"},
		{map[string]string{"CC": "other"}, "clang: DIR/bin/other"},
		{map[string]string{"CC": "other", "GCC_HOST_COMPILER_PATH": "gcc"}, "gcc: DIR/bin/gcc"},
		{map[string]string{"GCC_HOST_COMPILER_PATH": "gcc", "CLANG_COMPILER_PATH": dir + "/bin/other"}, "clang: DIR/bin/other"},
		{map[string]string{"PATH": ""}, "clang: DIR/rocm/clang"},
		{map[string]string{"CLANG_COMPILER_PATH": dir + "/absent"}, `CLANG_COMPILER_PATH is "DIR/absent", which is no program`},
		{map[string]string{"CLANG_COMPILER_PATH": "broken"}, `"no cc1plus". Choose another compiler with --repo_env=CLANG_COMPILER_PATH=PATH`},
	} {
		c, err := find(test.variables)
		got := c.Kind + ": " + strings.Join(c.Host, " ")
		if err != nil {
			got = err.Error()
		}
		if got = strings.ReplaceAll(got, dir, "DIR"); !strings.Contains(got, test.want) {
			t.Errorf("%v: got %q, want %q", test.variables, got, test.want)
		}
	}
}
