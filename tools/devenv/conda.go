package devenv

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

var condaTools = []string{"micromamba", "mamba", "conda"}

// condaEnvironment returns the prefix of an environment that holds conda-forge's packages.
func condaEnvironment(name string, packages ...string) (string, error) {
	spec := strings.Join(packages, " ")
	return install(name, spec, func(dir string) error {
		tool := slices.IndexFunc(condaTools, onPath)
		if tool < 0 {
			return fmt.Errorf("%s: %w: none of %s is on PATH", spec, ErrUnavailable, strings.Join(condaTools, ", "))
		}
		announce("conda-forge's "+spec, dir)
		args := []string{"create", "--yes", "--prefix", dir, "--override-channels", "-c", "conda-forge"}
		return run(exec.Command(condaTools[tool], slices.Concat(args, packages)...))
	})
}

// Linters returns the prefix whose bin holds golangci-lint and buildifier.
func Linters() (prefix string, err error) {
	return condaEnvironment("lint", "golangci-lint=2.12.2", "buildifier=8.5.1")
}
