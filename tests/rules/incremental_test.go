package rules

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

var (
	editSeed  = flag.Uint64("seed", 1, "the seed of the random edits")
	editCount = flag.Int("edits", 8, "how many times the sources are edited at random")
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
			at := slices.IndexFunc(s.CommandArgs, func(arg string) bool { return strings.HasPrefix(arg, "--output=") })
			names = append(names, filepath.Base(s.CommandArgs[at]))
		}
	}
	slices.Sort(names)
	return names
}

func TestAnEditCompilesOnlyTheCodeThatChanged(t *testing.T) {
	harness.Slow(t)
	p := newEditedProject(t, harness.NewProject(t, harness.OnHost(t), "edits").Splitting(t))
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
		check.Mentions(t, strings.Join(harness.ActionsRun(spawns), " "), "HipDeviceCompile")
		check.Equal(t, "the machine code after "+edit.what, machineCodeOf(spawns), append([]string{}, edit.want...))
		if edit.want == nil && edit.file != "BUILD.bazel" {
			check.Equal(t, "the actions after "+edit.what, slices.Compact(harness.ActionsRun(spawns)), []string{"HipDeviceCompile", "HipHostCompile"})
		}
	}

	// A cache has no list of unused inputs, so it needs the bitcode of inline assembly as it is now.
	p.Bazel(t, "clean")
	p.Bazel(t, "build", cache, bothLibraries)
	p.Write(t, "added.h", "")
	other := newEditedProject(t, p.Another(t).Splitting(t))
	p.Run(t, "sh", "-c", `cp BUILD.bazel *.h *.hip "$0"`, other.Dir)
	spawns := other.Logged(t, cache, bothLibraries)
	check.Equal(t, "the front ends in another checkout, after a header was added", len(harness.CompiledFor(spawns)), 10)
	check.Equal(t, "its machine code", machineCodeOf(spawns), []string{})

	harness.ReplaceInFile(t, p.Path("assembly.hip"), "s_nop 2", "s_wrong")
	check.Mentions(t, p.BazelFails(t, "build", "//:whole"), "assembly.hip:4:", "invalid instruction")
	harness.ReplaceInFile(t, p.Path("assembly.hip"), "#include", "\n#include")
	check.Mentions(t, p.BazelFails(t, "build", "//:whole"), "assembly.hip:5:", "invalid instruction")
}

var editedNumber = regexp.MustCompile(`(?:= |return |s_nop |VALUE=)\d+`)

// editAtRandom changes a number, moves lines, or adds a declaration or a pragma.
func editAtRandom(random *rand.Rand, name, text string) string {
	numbers := editedNumber.FindAllStringIndex(text, -1)
	if len(numbers) > 0 && (name == "BUILD.bazel" || random.IntN(2) == 0) {
		end := numbers[random.IntN(len(numbers))][1]
		return text[:end-1] + fmt.Sprint(1+random.IntN(7)) + text[end:]
	}
	additions := []string{"\n", "// A comment.\n", "struct Added%d { int x; };\n", "inline int added%d() { return 1; }\n", "#pragma clang fp contract(off)\n"}
	addition := strings.Replace(additions[random.IntN(len(additions))], "%d", fmt.Sprint(random.Uint32()), 1)
	first, rest, _ := strings.Cut(text, "\n")
	if random.IntN(2) == 0 {
		return addition + text
	}
	return first + "\n" + addition + rest
}

// TestRandomEditsGiveWhatACleanBuildDoes can run at length: go test ./tests/rules -run RandomEdits -edits=100 -seed=2
func TestRandomEditsGiveWhatACleanBuildDoes(t *testing.T) {
	harness.Slow(t)
	p := newEditedProject(t, harness.NewProject(t, harness.OnSid(t), "edits").Splitting(t))
	clean := newEditedProject(t, p.Another(t, "edits"))
	files, random := harness.Fixture(t, "edits"), rand.New(rand.NewPCG(*editSeed, 0))
	p.Bazel(t, "build", bothLibraries)
	for round := range *editCount {
		for range 2 {
			name := files[random.IntN(len(files))].Name
			text := editAtRandom(random, name, harness.ReadFile(t, p.Path(name)))
			p.Write(t, name, text)
			clean.Write(t, name, text)
		}
		p.Bazel(t, "build", bothLibraries)
		// Bazel makes anew what is gone, and keeps its analysis.
		clean.Run(t, "rm", "-rf", "bazel-bin/_objs")
		clean.Bazel(t, "build", bothLibraries)
		for _, library := range []string{"bazel-bin/libwhole.a", "bazel-bin/liblinked.so"} {
			if harness.ReadFile(t, p.Path(library)) != harness.ReadFile(t, clean.Path(library)) {
				t.Fatalf("with the seed %d, %s is not that of a clean build after round %d", *editSeed, library, round)
			}
		}
	}
}
