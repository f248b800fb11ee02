package probe

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// finderOf looks at a system that has only these files.
func finderOf(t *testing.T, files map[string]string) *finder {
	root := t.TempDir()
	for name, content := range files {
		modelgpu.Write(t, filepath.Join(root, name), []byte(content))
	}
	return newFinder(host.New(modelgpu.Machine(root).View()), catalog.Components)
}

func checkDirectories(t *testing.T, p *finder, directories []string) {
	t.Helper()
	for _, directory := range directories {
		if directory != filepath.Clean(directory) || !host.Within(directory, p.host.Rooted("/")) || !p.host.IsDir(directory) {
			t.Errorf("%q is no directory of the system", directory)
		}
	}
}

func FuzzLoaderConfig(f *testing.F) {
	f.Add("include /etc/ld.so.conf.d/*.conf\n", "# libc\n/opt/lib\n")
	f.Add("\tinclude\tld.so.conf.d/*  ld.so.conf # itself\r\n", "include ../ld.so.conf\r\n/opt/lib/\r\n")
	f.Add("/../../..\ninclude ../../../*\ninclude [\ninclude\nhwcap 0 x\n", "relative\n/opt/\x00")
	f.Fuzz(func(t *testing.T, main, included string) {
		p := finderOf(t, map[string]string{"etc/ld.so.conf": main, "etc/ld.so.conf.d/a.conf": included, "opt/lib/x": ""})
		checkDirectories(t, p, p.systemDirs())
	})
}

func FuzzSpack(f *testing.F) {
	f.Add(`{"spec": {"nodes": [{"name": "hip", "version": "6.4.1", "hash": "a"}, {"name": "comgr", "version": "6.4.1", "hash": "b"}]}}`, `{}`)
	f.Add(`{"spec": {"nodes": [{"name": "hsa-rocr-dev", "hash": "c"}]}}`, `{"database": {"installs": {"c": {"path": "/store/comgr-6.4.1-b"}, "d": {"path": null}}}}`)
	f.Add(`{"spec": {"nodes": [{"name": "rocblas", "external": {"path": "/../.."}}, {"name": "hip", "version": "/../../../../..", "hash": "/.."}]}}`, `[`)
	f.Add(`{"spec": {"nodes": [{"name": 1}, null]}}`, ``)
	f.Add(`{"spec": [{"hip": {"version": "4.3"}}]}`, ``)
	f.Fuzz(func(t *testing.T, spec, index string) {
		p := finderOf(t, map[string]string{"store/hip/" + spackSpecFile: spec, "store/.spack-db/index.json": index, "store/comgr-6.4.1-b/x": ""})
		checkDirectories(t, p, p.spackDependencies(p.host.Rooted("/store/hip")))
	})
}

func TestCuttingALongHeaderKeepsItsVersion(t *testing.T) {
	const defines = "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 4\n#define HIP_VERSION_PATCH 1\n"
	api := strings.Repeat("/* A function. */\nvoid f(void);\n", 1000)
	for _, header := range []string{
		defines + api,
		api + defines,
		defines + "/* Later:\n#define HIP_VERSION_PATCH 2\n*/\n" + api,
		defines + strings.Repeat("void f(void);\n", 1000),
	} {
		if got := version.FromHeader(throughVersion(header, catalog.HIPMacros), catalog.HIPMacros); got.String() != "6.4.1" {
			t.Errorf("got %v from %.150q", got, header)
		}
	}
}
