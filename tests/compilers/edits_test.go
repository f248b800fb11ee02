package compilers

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the random edits and the generated programs")
	rounds = flag.Int("rounds", 6, "how many times the sources are edited at random")
	copies = flag.Int("copies", 2, "how many packages are edited in each round")
)

var (
	editedOptions = []string{
		"", "-Wno-pass-failed", "-Werror", "-Werror -Wno-error=pass-failed", "-w", "-Wshadow", "-g", "-gline-tables-only", "-O1", "-DUNREAD=2",
		"-ffast-math", "-funsafe-math-optimizations", "-ffp-contract=fast -march=haswell", "-fno-builtin", "-Xclang -fno-cxx-modules", "-fno-jump-tables",
	}
	editedGroups = []string{"pass-failed", "pass-failed", "pass-failed", "attribute-warning", "inline-asm", "shadow", "everything"}
	editedNumber = regexp.MustCompile(`(?:= |return |s_nop )\d+`)
)

// editor changes copies of edits.txtar at random.
type editor struct {
	*rand.Rand
	projects []*harness.Project
	// options has those of each target, by its source.
	options map[string]string
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func (e editor) write(t *testing.T, name, text string) {
	for _, p := range e.projects {
		p.Write(t, name, text)
	}
}

// addition is a line that changes no code, or a pragma, which a macro may hide.
func (e editor) addition() string {
	group, state := pick(e.Rand, editedGroups...), pick(e.Rand, "ignored", "ignored", "warning", "warning", "error")
	if group == "everything" {
		state = "ignored"
	}
	return pick(e.Rand, "", "// A comment.", fmt.Sprintf("struct Added%d { int x; };", e.Uint32()), "#pragma clang fp contract(off)",
		fmt.Sprintf("#pragma %s diagnostic %s \"-W%s\"", pick(e.Rand, "clang", "GCC"), state, group), fmt.Sprintf("SET(%s, %s)", state, group),
		fmt.Sprintf("SET(%s, %s)", state, group), "DIAGNOSTIC(push)", "DIAGNOSTIC(pop)") + " /* added */"
}

// edited changes a number, or adds or removes a line between the declarations.
func (e editor) edited(text string) string {
	lines := strings.Split(text, "\n")
	switch at, numbers := 1+e.IntN(len(lines)-1), editedNumber.FindAllStringIndex(text, -1); {
	case strings.HasSuffix(lines[at], "/* added */"):
		lines = slices.Delete(lines, at, at+1)
	case len(numbers) > 0 && e.IntN(4) == 0:
		end := numbers[e.IntN(len(numbers))][1]
		return text[:end-1] + fmt.Sprint(1+e.IntN(7)) + text[end:]
	default:
		lines = slices.Insert(lines, at, e.addition())
	}
	return strings.Join(lines, "\n")
}

func (e editor) editPackage(t *testing.T, dir string, names []string) {
	build := `load("@rules_rocm//rocm:defs.bzl", "hip_library")` + "\n"
	for _, name := range names {
		path := dir + "/" + name
		if e.IntN(2) == 0 && name != "bare.h" {
			e.write(t, path, e.edited(harness.ReadFile(t, e.projects[0].Path(path))))
		}
		if _, chosen := e.options[path]; !chosen || e.IntN(8) == 0 {
			e.options[path] = pick(e.Rand, editedOptions...) + " " + pick(e.Rand, editedOptions...)
		}
		if target, isSource := strings.CutSuffix(name, ".hip"); isSource {
			build += fmt.Sprintf("hip_library(name = %q, srcs = [%q, 'bare.h', 'common.h'], copts = ['-nogpuinc %s'])\n", target, name, e.options[path])
		}
	}
	e.write(t, dir+"/BUILD.bazel", build)
}

// checkRandomEdits compares a project after each round of edits with a clean build of one call for each compile.
// To run it at length: go test ./tests/compilers -v -timeout=0 -run RandomEdits -rounds=100 -copies=6 -seed=2
func checkRandomEdits(t *testing.T, p *harness.Project, c compiler) {
	if *rounds < 1 || *copies < 1 {
		t.Fatal("nothing would be compared")
	}
	clean := p.Another(t)
	e := editor{rand.New(rand.NewPCG(*seed, uint64(c.major))), []*harness.Project{p, clean}, map[string]string{}}
	var names []string
	for _, file := range harness.Fixture(t, "edits") {
		names = append(names, file.Name)
		for n := range *copies {
			e.write(t, fmt.Sprintf("p%d/%s", n, file.Name), string(file.Data))
		}
	}
	args := append(slices.Clone(c.flags), "-c", "opt", "--output_groups=compilation_outputs", "//...")
	edited, compared, failed, warned := history{}, 0, 0, 0
	for round := 0; round < *rounds && !t.Failed(); round++ {
		for n := range *copies {
			e.editPackage(t, fmt.Sprint("p", n), names)
		}
		edited.build(t, p, args...)
		// Bazel makes anew what is gone, and keeps its analysis.
		clean.Run(t, "sh", "-c", "rm -rf bazel-bin/p*")
		whole := history{}
		whole.build(t, clean, append([]string{harness.Unsplit}, args...)...)
		want := whole.results(t, clean)
		compared += checkSameResults(t, edited.results(t, p), want)
		for _, result := range want {
			if result.object == "" {
				failed++
			} else if len(result.diagnostics()) > 0 {
				warned++
			}
		}
		if t.Failed() {
			t.Logf("in round %d of the seed %d, with:\n%s", round, *seed, p.Run(t, "sh", "-c", "tail -n +1 p*/*"))
		}
	}
	t.Logf("%d compiles were compared. %d failed, and %d had warnings", compared, failed, warned)
}

func TestRandomEditsGiveWhatOneCallDoes(t *testing.T) {
	onClangs(t, []int{0, 21, 24}, func(t *testing.T, machine harness.MachineFunc, c compiler) {
		checkRandomEdits(t, harness.NewProject(t, machine(t)), c)
	})
}
