// Command lint checks the Go and the Starlark of the checkout. It runs every linter, whichever fails.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("lint: ")
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	checkout, err := devenv.CheckoutDir()
	if err != nil {
		return err
	}
	prefix, err := devenv.Linters()
	if err != nil {
		return err
	}
	// A finding in the cache names its file, so it is of no use to a checkout at another path.
	env := []string{"GOLANGCI_LINT_CACHE=" + filepath.Join(devenv.CacheDir(), "lint-cache", checkout)}
	var failures []error
	for _, argv := range [][]string{
		{"go", "vet", "./..."},
		{filepath.Join(prefix, "bin", "golangci-lint"), "run", "--allow-serial-runners", "./..."},
		{filepath.Join(prefix, "bin", "buildifier"), "-mode=check", "-lint=warn", "-warnings=all", "-r", "."},
	} {
		name := filepath.Base(argv[0]) + " " + argv[1]
		log.Print(name)
		cmd := devenv.Host().Command(checkout, env, argv...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}
