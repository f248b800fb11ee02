package installs

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// recordingOptions have clang write its command line, its paths or the names of its temporary files into a result.
var recordingOptions = []string{
	"-g3 -grecord-command-line -frecord-command-line",
	"-g -save-temps",
	"-g -gdwarf-4 -fembed-bitcode=all -fsanitize=address,undefined",
	"-fsave-optimization-record -ftime-trace -fstack-usage -funique-internal-linkage-names -foffload-lto",
	// These compiles are split, so the front end's module names the compiler.
	"-g -O2",
}

// sameInBoth builds with such options in two checkouts, and compares all that the HIP actions made.
func sameInBoth(t *testing.T, projects ...*harness.Project) {
	t.Helper()
	build := `load("@rules_rocm//rocm:defs.bzl", "hip_binary")` + "\n"
	for i, options := range recordingOptions {
		for j, driver := range []string{"--no-offload-new-driver", harness.NewDriver} {
			for rdc := range 2 {
				build += fmt.Sprintf("hip_binary(name = 'b%d%d%d', srcs = ['bare.hip'], copts = [%q], rdc = bool(%[3]d))\n", i, j, rdc, "-nogpuinc -nogpulib "+driver+" "+options)
			}
		}
	}
	var made []map[string]string
	for _, p := range projects {
		p.Write(t, "same/BUILD.bazel", build)
		p.Write(t, "same/bare.hip", harness.BareSource+"static __attribute__((noinline, device, used)) int local(int x) { return x + 1; }\n")
		p.Bazel(t, "build", "--output_groups=compilation_outputs,isa,llvm_ir", "//same:all")
		files, root := map[string]string{}, p.Path("bazel-bin/same/_objs")
		check.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name] = harness.ReadFile(t, filepath.Join(root, name))
			}
			return err
		}))
		made = append(made, files)
	}
	names := slices.Sorted(maps.Keys(made[0]))
	check.Mentions(t, strings.Join(names, " "), "b000/same/bare.hip.o", "b311/_linked.o")
	check.Equal(t, "the files that differ", slices.DeleteFunc(names, func(name string) bool { return made[0][name] == made[1][name] }), []string{})
}
