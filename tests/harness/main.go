// Package harness lets tests use rules_rocm as its users do: from modules outside the checkout, with real Bazel, clang and ROCm.
package harness

import (
	"errors"
	"flag"
	"log"
	"os"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var (
	// Checkout is the root of rules_rocm.
	Checkout string
	// Scratch is seen by every machine, and is not in /tmp, which Bazel's sandbox hides.
	Scratch string
	// Program is rocm_configure, built once, so that only the tests of that step wait for Go.
	Program string

	testRun devenv.TestRun
)

// Main is the TestMain of each package that uses the harness.
func Main(m *testing.M) {
	flag.Parse()
	var err error
	if Checkout, err = devenv.CheckoutDir(); err == nil && !testing.Short() {
		testRun, err = devenv.JoinTestRun()
	}
	if err != nil {
		log.Fatal(errors.Join(err, testRun.End()))
	}
	Scratch, Program = testRun.Dir, testRun.Program
	m.Run()
	if err := testRun.End(); err != nil {
		log.Print(err)
	}
}

// Slow marks a test that needs Bazel or a real ROCm.
func Slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Bazel and ROCm")
	}
	t.Parallel()
}

// All reports whether this is `tools/test --all`, which has every compiler and mode.
func All() bool { return os.Getenv(devenv.AllTestsVariable) != "" }
