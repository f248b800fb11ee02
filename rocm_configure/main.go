// Command rocm_configure finds a ROCm install and writes a Bazel repository for it.
package main

import (
	"embed"
	"fmt"
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli"
)

//go:generate go run ./internal/derive -checkout ..
//go:generate go test ./internal/cli ./internal/repogen -run ^(TestScenarios|TestGoldens)$ -update
//go:generate go test ../tests/manual -short -run ^TestTablesOfAttributes$ -update

// sources let rules_rocm tell whether this program is its own.
//
//go:embed main.go internal/*/*.go internal/*/*/*.go internal/*/*/*/*.c
var sources embed.FS

func main() {
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rocm_configure: cannot tell the working directory:", err)
		os.Exit(1)
	}
	os.Exit(cli.Run(cli.Process{Args: os.Args, Dir: dir, LookupEnv: os.LookupEnv, Stdout: os.Stdout, Stderr: os.Stderr, Sources: sources}))
}
