// Package tests uses rules_rocm as its users do: from modules outside the checkout, with real Bazel, clang and ROCm.
package tests

import (
	"flag"
	"log"
	"os"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

var (
	checkout string
	// scratch is seen by every machine, and is not in /tmp, which Bazel's sandbox hides.
	scratch string
	// program is rocm_configure, built once, so that only the tests of that step wait for Go.
	program string
)

func TestMain(m *testing.M) {
	flag.Parse()
	var err error
	if checkout, err = devenv.CheckoutDir(); err != nil {
		log.Fatal(err)
	}
	if testing.Short() {
		os.Exit(m.Run())
	}
	if scratch, err = devenv.ScratchDir("tests"); err != nil {
		log.Fatal(err)
	}
	if program, err = devenv.BuildProgram(scratch); err != nil {
		log.Fatal(err)
	}
	status := m.Run()
	if err := devenv.RemoveAll(scratch); err != nil {
		log.Print(err)
	}
	os.Exit(status)
}

// slow marks a test that needs Bazel or a real ROCm.
func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Bazel and ROCm")
	}
	t.Parallel()
}

// onHost returns the host, which has Debian 12's ROCm with clang 15 unless the user has one.
func onHost(t *testing.T) devenv.Machine {
	t.Helper()
	check(t, devenv.HostROCm())
	return devenv.Host()
}

func onSid(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Sid()
	check(t, err)
	return m
}

// onWorker returns a machine with g++ and no ROCm.
func onWorker(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Worker()
	check(t, err)
	return m
}

// onBoth runs a test with the oldest and the newest clang.
func onBoth(t *testing.T, test func(*testing.T, devenv.Machine)) {
	slow(t)
	for name, machine := range map[string]func(*testing.T) devenv.Machine{"host": onHost, "sid": onSid} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, machine(t))
		})
	}
}
