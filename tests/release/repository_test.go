package release

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func TestRepositoryBuildsWithBazel(t *testing.T) {
	harness.Slow(t)
	// The output base is kept, since most of the time goes into Go's standard library.
	server, err := devenv.NewBazel(harness.OnHost(t), filepath.Join(devenv.CacheDir(), "checkout-output"))
	check.NoError(t, err)
	if major, _ := server.Version(); major != 7 {
		t.Skip("only Bazel 7 can have rules_go without a registry")
	}
	p := &harness.Project{Dir: harness.Checkout, Machine: devenv.Host(), Server: server}
	defer server.Shutdown(harness.Checkout)
	flags, err := devenv.GoRulesFlags()
	check.NoError(t, err)
	with := func(command string, args ...string) []string {
		return slices.Concat([]string{command, "--noshow_progress", "--experimental_convenience_symlinks=ignore"}, flags, args)
	}

	p.Bazel(t, with("build", "//...")...)
	p.Bazel(t, with("test", "--test_output=errors", "//...")...)
	version := harness.Matches(moduleVersion, harness.Page(t, "MODULE.bazel"))
	check.Equal(t, "the program's version", []string{p.Answer(t, with("run", "//rocm_configure", "--", "version")...)}, version)
}

var moduleVersion = regexp.MustCompile(`(?m)^    version = "(.+)",`)
