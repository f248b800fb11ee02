package cli_test

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli"
)

type result struct {
	stdout, stderr string
	status         int
}

// lookupEnv is the tree's exported variables and these, each NAME=VALUE.
func (m *tree) lookupEnv(variables ...string) func(string) (string, bool) {
	env := maps.Clone(m.env)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	return func(name string) (string, bool) {
		value, set := env[name]
		return value, set
	}
}

// run runs the program in /work of the tree. As in a shell, words may start with variables.
func (m *tree) run(words ...string) result {
	var stdout, stderr strings.Builder
	status := m.runTo(&stdout, &stderr, words...)
	return result{stdout.String(), stderr.String(), status}
}

func (m *tree) runTo(stdout, stderr io.Writer, words ...string) int {
	n := 0
	for n < len(words) && strings.Contains(words[n], "=") && !strings.HasPrefix(words[n], "-") {
		n++
	}
	return cli.Run(cli.Process{
		Args: slices.Concat([]string{m.path("/rocm_configure"), "--sysroot", m.root}, words[n:]),
		Dir:  m.path("/work"), LookupEnv: m.lookupEnv(words[:n]...), Stdout: stdout, Stderr: stderr,
	})
}

// succeed is run for a command that must not fail.
func (m *tree) succeed(words ...string) result {
	m.t.Helper()
	r := m.run(words...)
	if r.status != 0 {
		m.t.Fatalf("%q gave status %d:\n%s%s", words, r.status, r.stdout, r.stderr)
	}
	return r
}
