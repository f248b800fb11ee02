package linking

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestLibrariesOfTheNewestROCm(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnNewest(t), "libraries")
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a")
	t.Run("a program on each links and starts", func(t *testing.T) {
		check.Omits(t, p.Bazel(t, "build", "//:all"), "warning[")
		for _, name := range strings.Fields("hipblas hipblaslt hipfft hiprand hipsolver hipsparse miopen rccl") {
			check.Equal(t, name, p.Start(t, p.Path("bazel-bin/"+name)), "it answers\n")
		}
		check.Mentions(t, p.Launch(t, "gfx90a", p.Path("bazel-bin/primitives")), "the kernel says 42")
	})
	// Each library seeks its data by a path from its own file.
	for name, c := range map[string]struct{ library, data, installed string }{
		"hipblaslt": {"libhipblaslt", "hipblaslt/library", "/usr/lib/*/hipblaslt/library"},
		"miopen":    {"libMIOpen", "../share/miopen/db", "/usr/share/miopen/db"},
	} {
		t.Run("hermetic carries the data of "+name, func(t *testing.T) {
			p.Bazel(t, "build", harness.Hermetic, "//:"+name)
			output := p.Start(t, p.Path("bazel-bin/"+name), "LD_DEBUG=libs")
			check.Mentions(t, output, "it answers\n")
			loaded := harness.LoadedLibraries(t, output)
			harness.LoadedFrom(t, loaded, p.Path("bazel-bin"), c.library, "libamdhip64")
			list := func(dir, gpu string) string { return p.Run(t, "sh", "-c", "ls "+dir+"/ | grep "+gpu+" || true") }
			carried := filepath.Dir(loaded[c.library]) + "/" + c.data
			check.Mentions(t, list(c.installed, "gfx90a"), "gfx90a")
			check.Equal(t, "the files for the build's GPU", list(carried, "gfx90a"), list(c.installed, "gfx90a"))
		})
	}
}
