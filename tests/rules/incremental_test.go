package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

const bothLibraries = "//:libraries"

func newEditedProject(t *testing.T, p *harness.Project) *harness.Project {
	t.Helper()
	p.Append(t, ".bazelrc", "build "+harness.PinTwo+" -c opt "+harness.HIPCopts+"-nogpuinc\n")
	return p
}

// machineCodeOf returns the result of each back end and device link that really ran.
func machineCodeOf(spawns []harness.Spawn) []string {
	names := []string{}
	for _, s := range harness.Ran(spawns) {
		if s.Mnemonic == "HipBackEnd" || s.Mnemonic == "HipDeviceLink" {
			names = append(names, filepath.Base(s.Flag("--output")))
		}
	}
	slices.Sort(names)
	return names
}

func TestAnEditCompilesOnlyTheCodeThatChanged(t *testing.T) {
	harness.Slow(t)
	p := newEditedProject(t, harness.NewProject(t, harness.OnHost(t), "edits"))
	cache := "--disk_cache=" + harness.TempDir(t)
	p.Bazel(t, "build", cache, bothLibraries)

	for _, edit := range []struct {
		what, file, old, new string
		want                 []string
	}{
		{"a declaration in the header", "common.h", "// Declarations.\n", "// Declarations.\nint added(int);\n", nil},
		{"moving inline assembly", "assembly.hip", "#include", "// A comment.\n\n#include", nil},
		{"moving code that has a warning of the optimiser", "unrolled.hip", "#include", "\n#include", nil},
		{"a macro that nothing reads", "BUILD.bazel", "UNREAD=1", "UNREAD=2", nil},
		{"moving code that sees its line", "lines.hip", "#include", "\n#include", []string{"lines.hip.host.o"}},
		{"one kernel", "plain.hip", "*x = 11", "*x = 12", []string{"plain.hip.gfx1030.hsaco", "plain.hip.gfx90a.hsaco"}},
		{"the text of inline assembly", "assembly.hip", "s_nop 1", "s_nop 2", []string{"assembly.hip.gfx1030.hsaco", "assembly.hip.gfx90a.hsaco"}},
		{"one GPU's branch", "plain.hip", "*x = 21", "*x = 22", []string{"plain.hip.gfx90a.hsaco"}},
		{"host code", "plain.hip", "return 31", "return 32", []string{"plain.hip.host.o"}},
		{"relocatable code", "relocatable.hip", "*x = 41", "*x = 42", []string{"_linked.gfx1030.hsaco", "_linked.gfx90a.hsaco"}},
	} {
		harness.ReplaceInFile(t, p.Path(edit.file), edit.old, edit.new)
		spawns := p.Logged(t, cache, bothLibraries)
		check.Mentions(t, strings.Join(harness.ActionsRun(spawns), " "), "HipFrontEnd")
		check.Equal(t, "the machine code after "+edit.what, machineCodeOf(spawns), append([]string{}, edit.want...))
		if edit.file == "assembly.hip" && edit.want == nil {
			check.Equal(t, "the actions after "+edit.what, slices.Compact(harness.ActionsRun(spawns)), []string{"HipFrontEnd"})
		}
	}

	// The module stays the same, so only the pragma tells that the warning is back.
	for _, flags := range [][]string{nil, {harness.HIPCopts + "-ffast-math"}} {
		const pragma = "#pragma clang diagnostic ignored \"-Wpass-failed\"\n"
		harness.ReplaceInFile(t, p.Path("unrolled.hip"), "#include", pragma+"#include")
		check.Omits(t, p.Bazel(t, append([]string{"build", "//:whole"}, flags...)...), "warning")
		harness.ReplaceInFile(t, p.Path("unrolled.hip"), pragma, "")
		check.Mentions(t, p.Bazel(t, append([]string{"build", "//:whole"}, flags...)...), "warning: loop not unrolled")
	}

	harness.ReplaceInFile(t, p.Path("assembly.hip"), "// A comment.\n\n", "// A longer comment.\n\n")
	p.Write(t, "added.h", "")
	other := newEditedProject(t, p.Another(t))
	p.Run(t, "sh", "-c", `cp BUILD.bazel *.h *.hip "$0"`, other.Dir)
	spawns := other.Logged(t, cache, bothLibraries)
	check.Equal(t, "the front ends in another checkout, after a header was added", len(harness.CompiledFor(spawns)), 10)
	check.Equal(t, "its machine code", machineCodeOf(spawns), []string{})

	harness.ReplaceInFile(t, p.Path("assembly.hip"), "s_nop 2", "s_wrong")
	check.Mentions(t, p.BazelFails(t, "build", "//:whole"), "assembly.hip:4:", "invalid instruction")
	harness.ReplaceInFile(t, p.Path("assembly.hip"), "#include", "\n#include")
	check.Mentions(t, p.BazelFails(t, "build", "//:whole"), "assembly.hip:5:", "invalid instruction")
}

// TestAnEditSparesTheBackEndWithRealOptions has the options of toolchains_llvm and of llama.cpp, and HIP's real headers.
func TestAnEditSparesTheBackEndWithRealOptions(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnCompilers(t), "llvm_toolchain")
	p.Append(t, ".bazelrc", "build -c opt --extra_toolchains=//toolchain "+harness.PinOne+"\n")
	check.Omits(t, p.Bazel(t, "build", "//:all"), "runs the back end")
	for _, name := range []string{"plain", "fast_math", "unknown_option"} {
		check.Equal(t, "the answer of "+name, p.Launch(t, "gfx90a", p.Path("bazel-bin/"+name)), "42\n")
	}
	p.Append(t, "common.h", "int added(int);\n")
	check.Equal(t, "the actions after a declaration", slices.Compact(harness.ActionsRun(p.Logged(t, "//:all"))), []string{"HipFrontEnd"})
	p.Append(t, "unread.h", "int added(int);\n")
	check.Equal(t, "after an edit of a header that is not read", harness.ActionsRun(p.Logged(t, "//:all")), []string{})
	harness.ReplaceInFile(t, p.Path("common.h"), "return 6", "return 5")
	p.Bazel(t, "build", "//:all")
	check.Equal(t, "the answer after an edit of the code", p.Launch(t, "gfx90a", p.Path("bazel-bin/fast_math")), "35\n")
}
