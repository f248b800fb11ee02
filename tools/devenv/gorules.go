package devenv

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	rulesGoModule = "github.com/bazelbuild/rules_go@v0.59.0"
	gazelleModule = "github.com/bazelbuild/bazel-gazelle@v0.47.0"
)

// packageMetadataMacro is all that gazelle's generated files use of package_metadata.
const packageMetadataMacro = `def package_metadata(name, visibility = None, **_kwargs):
    native.filegroup(name = name, applicable_licenses = [], visibility = visibility)
`

// GoRulesFlags returns the flags with which Bazel 7 builds the checkout itself on the Host, with
// the user's Go. rules_go and gazelle are Go modules, so they need no registry.
func GoRulesFlags() ([]string, error) {
	golang, err := userGo()
	if err != nil {
		return nil, err
	}
	modules, err := installModules()
	if err != nil {
		return nil, err
	}
	dir, err := install("go-rules", rulesGoModule+" "+gazelleModule, installGoRules)
	if err != nil {
		return nil, err
	}
	return []string{
		overrideFlag("rules_go", filepath.Join(dir, "rules_go")),
		overrideFlag("gazelle", filepath.Join(dir, "gazelle")),
		overrideFlag("package_metadata", filepath.Join(dir, "package_metadata")),
		overrideFlag(rulesShell.name, rulesShell.path(modules)),
		"--repo_env=GOROOT=" + golang.GOROOT,
		"--repo_env=GO_REPOSITORY_USE_HOST_CACHE=1",
	}, nil
}

func installGoRules(dir string) error {
	announce(rulesGoModule+" "+gazelleModule, dir)
	gazelle := filepath.Join(dir, "gazelle")
	err := errors.Join(
		writeEmptyModule(dir, "package_metadata"),
		writeFiles(filepath.Join(dir, "package_metadata", "rules"),
			map[string]string{"BUILD.bazel": "", "package_metadata.bzl": packageMetadataMacro}),
		copyGoModule(rulesGoModule, filepath.Join(dir, "rules_go")),
		copyGoModule(gazelleModule, gazelle),
		RemoveAll(filepath.Join(gazelle, "tests")),
		RemoveAll(filepath.Join(gazelle, "docs")),
	)
	if err != nil {
		return err
	}
	// gazelle builds its own tools from vendor/, which a Go module leaves out.
	return run(Host().Command(gazelle, []string{"GOWORK=off"}, "go", "mod", "vendor", "-e"))
}

// copyGoModule makes a writable copy of a module, with the run bits that its zip file dropped.
func copyGoModule(module, dest string) error {
	text, err := output(Host().Command("/", nil, "go", "mod", "download", "-json", module))
	if err != nil {
		return err
	}
	var download struct{ Dir string }
	if err := json.Unmarshal([]byte(text), &download); err != nil {
		return err
	}
	if err := os.CopyFS(dest, os.DirFS(download.Dir)); err != nil {
		return err
	}
	return filepath.WalkDir(dest, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".sh") {
			return err
		}
		return os.Chmod(path, 0o755)
	})
}
