package harness

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// Spawn is an entry of Bazel's execution log.
type Spawn struct {
	Mnemonic, Runner     string
	CommandArgs          []string
	EnvironmentVariables []struct{ Name, Value string }
	Inputs               []struct{ Path string }
	CacheHit             bool
	Metrics              struct {
		StartTime         time.Time
		ExecutionWallTime string
	}
}

// Interval returns when the spawn's process started and ended.
func (s Spawn) Interval(t *testing.T) (start, end time.Time) {
	t.Helper()
	duration, err := time.ParseDuration(s.Metrics.ExecutionWallTime)
	check.NoError(t, err)
	return s.Metrics.StartTime, s.Metrics.StartTime.Add(duration)
}

// Logged builds, and returns what Bazel ran or took from a cache other than its output directory.
func (p *Project) Logged(t *testing.T, args ...string) []Spawn {
	t.Helper()
	p.Bazel(t, append([]string{"build", "--execution_log_json_file=" + p.ExecutionLog()}, args...)...)
	return p.Spawns(t)
}

// ExecutionLog returns the path for Bazel's execution log.
func (p *Project) ExecutionLog() string { return filepath.Join(filepath.Dir(p.Dir), "execution.json") }

// Spawns reads that log.
func (p *Project) Spawns(t *testing.T) []Spawn {
	t.Helper()
	var spawns []Spawn
	for decoder := json.NewDecoder(strings.NewReader(ReadFile(t, p.ExecutionLog()))); decoder.More(); {
		var s Spawn
		check.NoError(t, decoder.Decode(&s))
		spawns = append(spawns, s)
	}
	return spawns
}

// Ran returns the spawns that were no cache hit.
func Ran(spawns []Spawn) []Spawn {
	return slices.DeleteFunc(slices.Clone(spawns), func(s Spawn) bool { return s.CacheHit })
}

// Flag returns the first value of one of the action's flags, or "".
func (s Spawn) Flag(name string) string {
	if at := slices.Index(s.CommandArgs, name); at >= 0 {
		return s.CommandArgs[at+1]
	}
	return ""
}

// StartsACompile reports whether the spawn is the first that reads a HIP source.
func (s Spawn) StartsACompile() bool {
	return s.Mnemonic == "HipFrontEnd" || s.Mnemonic == "HipCompile"
}

// CompiledFor returns the target of each device compile that really ran.
func CompiledFor(spawns []Spawn) []string {
	targets := []string{}
	for _, s := range Ran(spawns) {
		if s.StartsACompile() && s.Flag("--offload-arch") != "" {
			targets = append(targets, s.Flag("--offload-arch"))
		}
	}
	slices.Sort(targets)
	return targets
}

// ActionsRun returns the mnemonics of the HIP actions that a build really ran.
func ActionsRun(spawns []Spawn) []string {
	names := []string{}
	for _, s := range Ran(spawns) {
		if strings.HasPrefix(s.Mnemonic, "Hip") {
			names = append(names, s.Mnemonic)
		}
	}
	slices.Sort(names)
	return names
}
