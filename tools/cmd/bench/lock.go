package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// benchLock has both sides fetch and verify Debian sid's index from loopback, and resolve the compiler and hipBLAS.
func benchLock(scratch string) ([]figure, error) {
	index, err := devenv.SidIndex()
	if err != nil {
		return nil, err
	}
	program, err := devenv.BuildProgram(scratch)
	if err != nil {
		return nil, err
	}
	server := httptest.NewServer(http.FileServer(http.Dir(index)))
	defer server.Close()
	apt, err := devenv.LocalApt(scratch, server.URL, "")
	if err != nil {
		return nil, err
	}
	results, err := sideBySide(devenv.Host(), scratch, 5,
		contender{Argv: []string{"mkdir", "-p", filepath.Join("state", "lists")}, Clear: "state"},
		contender{Argv: slices.Concat(apt, []string{"update", "--error-on=any"})},
		contender{Argv: slices.Concat(apt, []string{"install", "--simulate", "hipcc", "libhipblas-dev"})},
		// With --trusted, the copy may have expired. Its signature is still verified.
		contender{Clear: "lock.json", Argv: []string{
			program, "lock", "--out=lock.json", "--apt", server.URL + " sid main", "--keyring", devenv.DebianKeyring, "--trusted", "--require=hipblas",
		}})
	if err != nil {
		return nil, err
	}
	theirs, ours := measurement{Time: results[1].Time + results[2].Time}, results[3]
	return []figure{ratio("lock / apt-get update and install", ours, theirs, atMost(1)), memory("lock's memory", ours, atMost(200))}, nil
}
