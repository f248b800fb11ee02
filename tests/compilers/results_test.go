package compilers

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// actionResult is what one action of a compile has said when it last ran.
type actionResult struct {
	succeeded bool
	messages  string
}

// history has the last result of each action of a project's compiles, by the path of its first output from bazel-bin.
type history map[string]actionResult

// build builds all that it can, and returns what Bazel has printed.
func (h history) build(t *testing.T, p *harness.Project, args ...string) string {
	t.Helper()
	events := filepath.Join(filepath.Dir(p.Dir), "events.json")
	args = append([]string{"build", "--keep_going", "--build_event_publish_all_actions", "--build_event_json_file=" + events}, args...)
	output, _ := p.Server.Command(p.Dir, p.Env, args...).CombinedOutput()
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
		if slices.Contains([]string{"HipCompile", "HipFrontEnd", "HipMakeObject"}, event.Action.Type) {
			result := actionResult{succeeded: event.Action.Success}
			if file, printed := strings.CutPrefix(event.Action.Stderr.URI, "file://"); printed {
				result.messages = harness.ReadFile(t, file)
			}
			_, name, _ := strings.Cut(event.ID.ActionCompleted.PrimaryOutput, "/bin/")
			h[name] = result
		}
	}
	if len(h) == 0 {
		t.Fatalf("nothing was compiled:\n%s", output)
	}
	return string(output)
}

// compileResult is what one compile has made and said. It has no object if it has failed.
type compileResult struct{ object, messages string }

// results joins the actions of each split compile.
func (h history) results(t *testing.T, p *harness.Project) map[string]compileResult {
	t.Helper()
	results := map[string]compileResult{}
	for name := range h {
		name = strings.TrimSuffix(name, ".module")
		frontEnd, isSplit := h[name+".module"]
		result := compileResult{messages: frontEnd.messages}
		if !isSplit || frontEnd.succeeded {
			if result.messages += h[name].messages; h[name].succeeded {
				result.object = harness.ReadFile(t, p.Path("bazel-bin/"+name))
			}
		}
		results[name] = result
	}
	return results
}

var (
	diagnostic = regexp.MustCompile(`(?m)^(.*?)\b((?:warning|error): .*)`)
	// madeUpName is the random part of a file's name in an error of the new driver's link.
	madeUpName = regexp.MustCompile(`-[0-9a-f]{6}\.img`)
	// ofTheBackEnd matches the warnings whose line is left out, or is not given again when the code only moves.
	ofTheBackEnd = regexp.MustCompile(`\[-W(pass-failed|attribute-warning|inline-asm|frame-larger-than)|local memory global`)
)

// diagnostics returns each warning and error with its place.
func (r compileResult) diagnostics() []string {
	all := []string{}
	for _, match := range diagnostic.FindAllStringSubmatch(madeUpName.ReplaceAllString(r.messages, ".img"), -1) {
		if ofTheBackEnd.MatchString(match[2]) {
			match[1] = ""
		}
		all = append(all, match[1]+match[2])
	}
	return all
}

// checkSameResults compares split compiles with those of one call, and returns how many it has compared.
func checkSameResults(t *testing.T, split, whole map[string]compileResult) (compared int) {
	t.Helper()
	check.Equal(t, "the compiles", slices.Sorted(maps.Keys(split)), slices.Sorted(maps.Keys(whole)))
	// The first compile of a target waits for the front ends of all others.
	waiting := map[string]bool{}
	for name, result := range whole {
		if target, _, _ := strings.Cut(name, ".hip."); result.object == "" {
			waiting[target] = true
		}
	}
	for name, want := range whole {
		if source, side, _ := strings.Cut(name, ".hip."); want.object != "" && waiting[source] && !strings.HasPrefix(side, "gfx") {
			continue
		}
		compared++
		check.Equal(t, "the messages of "+name, split[name].diagnostics(), want.diagnostics())
		if split[name].object != want.object {
			t.Errorf("%s has %d bytes, and from one call %d other ones:\n%s", name, len(split[name].object), len(want.object), split[name].messages)
		}
	}
	return compared
}

// buildBothWays builds targets of one source each with and without the split, and compares the results. It returns those of the split.
func buildBothWays(t *testing.T, p *harness.Project, args ...string) (results map[string]compileResult, output string) {
	t.Helper()
	whole, split := history{}, history{}
	whole.build(t, p, append([]string{harness.Unsplit}, args...)...)
	want := whole.results(t, p)
	output = split.build(t, p, args...)
	results = split.results(t, p)
	checkSameResults(t, results, want)
	return results, output
}

// wayOf tells how a compile was split: its back end has started from the "module" or the "source", or it was "whole".
func wayOf(t *testing.T, p *harness.Project, name string) string {
	t.Helper()
	var report struct {
		HasCode bool
		Digest  string
	}
	check.NoError(t, json.Unmarshal([]byte(harness.ReadFile(t, p.Path("bazel-bin/"+name+".report"))), &report))
	switch {
	case report.HasCode:
		return "module"
	case report.Digest != "":
		return "source"
	}
	return "whole"
}
