package tests

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestRepositoryBuildsWithBazel(t *testing.T) {
	slow(t)
	// The output base is kept, since most of the time goes into Go's standard library.
	server, err := devenv.NewBazel(onHost(t), filepath.Join(devenv.CacheDir(), "checkout-output"))
	check(t, err)
	if major, _ := server.Version(); major != 7 {
		t.Skip("only Bazel 7 can have rules_go without a registry")
	}
	p := &project{dir: checkout, machine: devenv.Host(), server: server}
	defer server.Shutdown(checkout)
	flags, err := devenv.GoRulesFlags()
	check(t, err)
	with := func(command string, args ...string) []string {
		return slices.Concat([]string{command, "--noshow_progress", "--experimental_convenience_symlinks=ignore"}, flags, args)
	}

	p.bazel(t, with("build", "//...")...)
	p.bazel(t, with("test", "--test_output=errors", "//...")...)
	version := matches(moduleVersion, page(t, "MODULE.bazel"))
	equal(t, "the program's version", []string{p.answer(t, with("run", "//rocm_configure", "--", "version")...)}, version)
}

var moduleVersion = regexp.MustCompile(`(?m)^    version = "(.+)",`)
