package harness

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// OnHost returns the host, which has Debian 12's ROCm with clang 15 unless the user has one.
func OnHost(t *testing.T) devenv.Machine {
	t.Helper()
	check.NoError(t, devenv.HostROCm())
	return devenv.Host()
}

// OnSid returns a machine with Debian sid's ROCm, and its math libraries.
func OnSid(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Sid()
	check.NoError(t, err)
	return m
}

// OnWorker returns a machine with g++ and no ROCm.
func OnWorker(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Worker()
	check.NoError(t, err)
	return m
}

// MachineFunc is one of the functions here.
type MachineFunc func(*testing.T) devenv.Machine

// OnBoth runs a test on sid, and among all tests also with the oldest clang.
func OnBoth(t *testing.T, test func(*testing.T, devenv.Machine)) {
	Slow(t)
	machines := map[string]MachineFunc{"sid": OnSid}
	if All() {
		machines["host"] = OnHost
	}
	for name, machine := range machines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, machine(t))
		})
	}
}

// OnNewest returns a machine with the newest ROCm and the newest clang that Debian has.
func OnNewest(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Newest()
	check.NoError(t, err)
	return m
}

// OnCompilers returns a machine with each of the newer clangs.
func OnCompilers(t *testing.T) devenv.Machine {
	t.Helper()
	m, err := devenv.Compilers()
	check.NoError(t, err)
	return m
}
