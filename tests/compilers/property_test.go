package compilers

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var (
	propertySeed   = flag.Uint64("seed", 1, "the seed of the programs of the property test")
	propertyRounds = flag.Int("rounds", 0, "how many builds of such programs TestPrecompiledHeadersAtLength makes with each clang")
)

// sourcesOfAHeader is how many programs start with the same text. They share the cost of precompiling it.
const sourcesOfAHeader = 4

// notPrecompiled is the only line by which a build with precompiled headers may differ.
var notPrecompiled = regexp.MustCompile(`(?m)^\S+ is included and not precompiled .*\n`)

// madeUpName is the random part of a file's name in an error of the new driver's link.
var madeUpName = regexp.MustCompile(`-[0-9a-f]{6}\.img`)

// compileResult is what one compile made and said.
type compileResult struct{ object, messages string }

// compiles builds all that it can, and returns the result of each HIP compile by the path of its output.
func compiles(t *testing.T, p *harness.Project, args ...string) map[string]compileResult {
	t.Helper()
	events := filepath.Join(filepath.Dir(p.Dir), "events.json")
	args = append([]string{"build", "--keep_going", "--build_event_publish_all_actions", "--build_event_json_file=" + events}, args...)
	output, _ := p.Server.Command(p.Dir, p.Env, args...).CombinedOutput()
	results := map[string]compileResult{}
	for decoder := json.NewDecoder(strings.NewReader(harness.ReadFile(t, events))); decoder.More(); {
		var event struct {
			ID struct {
				ActionCompleted struct{ PrimaryOutput string }
			}
			Action struct {
				Type    string
				Success bool
				Stderr  struct{ URI string }
			}
		}
		check.NoError(t, decoder.Decode(&event))
		action, path := event.Action, event.ID.ActionCompleted.PrimaryOutput
		if !slices.Contains([]string{"HipDeviceCompile", "HipHostCompile", "HipBackEnd", "HipDiagnostics", "HipPrecompileReport"}, action.Type) {
			continue
		}
		// The three actions of a split compile have one result, and end in their order.
		output := strings.TrimSuffix(strings.TrimSuffix(path, ".frontend"), ".backend")
		_, name, _ := strings.Cut(output, "/bin/")
		result := results[name]
		if action.Success && path == output {
			result.object = harness.ReadFile(t, p.Path(path))
		}
		if action.Type == "HipDiagnostics" && !action.Success {
			// It has compiled the source again, and so repeats the front end's warnings.
			result.messages = ""
		}
		if file, printed := strings.CutPrefix(action.Stderr.URI, "file://"); printed {
			result.messages += madeUpName.ReplaceAllString(harness.ReadFile(t, file), ".img")
		}
		results[name] = result
	}
	if len(results) == 0 {
		t.Fatalf("nothing was compiled:\n%s", output)
	}
	return results
}

// sameWithoutPrecompiling holds a build's objects and messages against those of one that takes no shortcut, and returns the former.
func sameWithoutPrecompiling(t *testing.T, p *harness.Project, args ...string) map[string]compileResult {
	t.Helper()
	plain := compiles(t, p, append([]string{harness.Plainly, harness.Unsplit}, args...)...)
	results := compiles(t, p, args...)
	for _, name := range slices.Sorted(maps.Keys(plain)) {
		got, compiled := results[name]
		check.Equal(t, name+" is compiled", compiled, true)
		check.Equal(t, "the messages of "+name, notPrecompiled.ReplaceAllString(got.messages, ""), plain[name].messages)
		if got.object != plain[name].object {
			t.Errorf("%s is not the same without precompiled headers", name)
		}
	}
	return results
}

// generator writes programs from constructs.txtar.
type generator struct {
	*rand.Rand
	stock  []txtar.File
	number int
}

// constructs returns the pieces of some constructs. One in about ten programs gets one that does not compile.
func (g *generator) constructs(count int) (all [][]string) {
	for len(all) < count {
		file := g.stock[g.IntN(len(g.stock))]
		if strings.HasPrefix(file.Name, "wrong") && g.IntN(4) > 0 {
			continue
		}
		g.number++
		all = append(all, strings.Split(strings.ReplaceAll(string(file.Data), "@", strconv.Itoa(g.number)), "\n\n"))
	}
	return all
}

// interleave takes up to count pieces from the constructs, each in its order, and returns their text and what is left.
func (g *generator) interleave(constructs [][]string, count int) (text string, rest [][]string) {
	rest = slices.Clone(constructs)
	for ; count > 0 && len(rest) > 0; count-- {
		i := g.IntN(len(rest))
		text += strings.TrimSpace(rest[i][0]) + "\n"
		if rest[i] = rest[i][1:]; len(rest[i]) == 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return text, rest
}

// write makes a package with this many headers, each of a library. One more library has no pch, and starts from HIP's own headers.
func (g *generator) write(t *testing.T, p *harness.Project, dir string, headers int, rdc bool) {
	t.Helper()
	const start, endless = "#include <hip/hip_runtime.h>\n", 1000
	build := `load("@rules_rocm//rocm:defs.bzl", "hip_library")` + "\n"
	for i := range headers + 1 {
		name, attributes, head := fmt.Sprint("p", i), "", start
		var open [][]string
		if i < headers {
			constructs := g.constructs(3)
			head, open = g.interleave(constructs, g.IntN(len(slices.Concat(constructs...))+1))
			p.Write(t, dir+"/"+name+".h", "#pragma once\n"+start+head)
			attributes, head = fmt.Sprintf("pch = %q", name+".h"), ""
		}
		for source := range sourcesOfAHeader {
			text, _ := g.interleave(slices.Concat(open, g.constructs(3)), endless)
			p.Write(t, fmt.Sprintf("%s/%s_%d.hip", dir, name, source), head+text)
		}
		build += fmt.Sprintf("hip_library(name = %q, srcs = glob([%q]), rdc = bool(%d), %s)\n", name, name+"_*.hip", map[bool]int{true: 1}[rdc], attributes)
	}
	p.Write(t, dir+"/BUILD.bazel", build)
}

// checkGenerated builds programs that are split between header and source at a random place.
func checkGenerated(t *testing.T, p *harness.Project, seed uint64, headers int, rdc bool, flags ...string) {
	t.Helper()
	stock := harness.Fixture(t, "constructs")
	dir := fmt.Sprint("seed", seed)
	g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), stock: stock}
	g.write(t, p, dir, headers, rdc)
	results := sameWithoutPrecompiling(t, p, append(slices.Clone(flags), "//"+dir+":all")...)

	failed, precompiled, reasons := 0, 0, map[string]int{}
	for name, result := range results {
		report, hasHeader := results[filepath.Dir(filepath.Dir(name))+"/_pch.checked"]
		side := map[bool]string{true: "gfx90a", false: "the host"}[strings.Contains(name, "gfx90a")]
		if _, reason, found := strings.Cut(notPrecompiled.FindString(result.messages), ": "); found {
			reasons[strings.TrimSpace(reason)]++
		}
		switch {
		case strings.HasSuffix(name, ".checked"):
		case result.object == "":
			failed++
		case hasHeader && !strings.Contains(report.messages, side) && !notPrecompiled.MatchString(result.messages):
			precompiled++
		}
	}
	t.Logf("seed %d %s: %d programs. Of their compiles, %d failed, and %d started from their own header", seed, flags, (headers+1)*sourcesOfAHeader, failed, precompiled)
	t.Logf("why others did not: %v", reasons)
	if precompiled == 0 {
		t.Errorf("no compile started from its own header, so nothing was compared")
	}
}

// hostClasses are like a real project's. Host code may use them after a precompiled header.
const hostClasses = `#include <unordered_map>
struct Pool { virtual ~Pool() = default; };
struct Context { std::unordered_map<int, int> sizes; Pool* pool = nullptr; };
inline Context* new_context() { return new Context; }
`

// checkWatched has one header with the start of each construct that a precompiled header loses a part of, and a source with each one's end.
// Where precise is set, a source that uses none of them must start from the header.
func checkWatched(t *testing.T, p *harness.Project, precise bool, flags ...string) {
	t.Helper()
	stock := harness.Fixture(t, "constructs")
	isWatched := regexp.MustCompile(`^(wrong (call|con|de|throw|var|ass|op|name|string)|members by side|unused field|warning in a deduction|lambda named|places)`)
	header, wrong := "#include <hip/hip_runtime.h>\n"+hostClasses, 0
	for i, file := range stock {
		if isWatched.MatchString(file.Name) {
			text := strings.ReplaceAll(string(file.Data), "@", strconv.Itoa(i))
			end := strings.LastIndex(text, "\n\n")
			header, wrong = header+text[:end+1], wrong+strings.Count(file.Name, "wrong ")
			p.Write(t, "watched/"+strings.ReplaceAll(file.Name, " ", "_")+".hip", text[end:])
		}
	}
	p.Write(t, "watched/all.h", header)
	p.Write(t, "watched/harmless.hip", "__global__ void kernel(float* x) { *x = sqrtf(*x); }\nint use(Context& c) { delete c.pool; return c.sizes[1]; }\n")
	p.Write(t, "watched/BUILD.bazel", `load("@rules_rocm//rocm:defs.bzl", "hip_library")
hip_library(name = "watched", srcs = glob(["*.hip"]), pch = "all.h")`)
	results, failed := sameWithoutPrecompiling(t, p, append(slices.Clone(flags), "//watched")...), map[string]bool{}
	for name, result := range results {
		if strings.Contains(result.messages, "error: ") {
			source, _, _ := strings.Cut(filepath.Base(name), ".")
			failed[source] = true
		} else if precise && strings.Contains(name, "harmless") || strings.HasSuffix(name, ".checked") {
			check.Equal(t, "why the header is not precompiled", result.messages, "")
		}
	}
	check.Equal(t, "the sources with an error", len(failed), wrong)
}

// TestPrecompiledHeadersAtLength is for a run by hand: go test ./tests/compilers -v -timeout=0 -run AtLength -rounds=8 -seed=100
func TestPrecompiledHeadersAtLength(t *testing.T) {
	harness.Slow(t)
	variants := [][]string{nil, {"-c", "opt"}, {"--cxxopt=-std=c++20"}, {"--copt=-O0", "--copt=-Wextra", "--copt=-fvisibility=hidden"}}
	for _, major := range []int{0, 21, 23} {
		for round := range *propertyRounds {
			seed := *propertySeed + uint64(round)
			t.Run(fmt.Sprintf("clang %d seed %d", major, seed), func(t *testing.T) {
				machine := map[bool]func(*testing.T) devenv.Machine{true: harness.OnHost, false: harness.OnCompilers}[major == 0]
				p, c := harness.NewProject(t, machine(t)).WithDefaults(t), compiler{flags: []string{harness.PinOne}}
				if major > 0 {
					c = newerClang(t, major)
				}
				if round == 0 {
					// With clang 15, the C++ library's containers are a false alarm, which costs only time.
					checkWatched(t, p, major > 0, c.flags...)
				}
				// The seed decides the options too, so that one round can be run again alone.
				checkGenerated(t, p, seed*100+uint64(major), 8, seed%3 == 2, append(c.flags, variants[seed%uint64(len(variants))]...)...)
			})
		}
	}
}
