package devenv

import (
	"fmt"
	"path/filepath"
	"strings"
)

// debianModule is a Bazel module that Debian sid ships as plain files.
type debianModule struct{ name, pkg, dir string }

// debianModules are those that Bazel 7 itself brings into every module graph.
var debianModules = []debianModule{
	{"bazel_features", "bazel-features", "tools/features"},
	{"bazel_skylib", "bazel-skylib", "tools/skylib"},
	{"platforms", "bazel-platforms", "tools/platforms"},
	{"rules_cc", "bazel-rules-cc", "rules/cc"},
	{"rules_java", "bazel-rules-java", "rules/java"},
	{"rules_license", "bazel-rules-license", "rules/license"},
	{"rules_proto", "bazel-rules-proto", "rules/proto"},
	rulesPython,
}

var rulesPython = debianModule{"rules_python", "bazel-rules-python", "rules/python"}

// rulesShell comes in with rules_go alone, and Bazel refuses to override a module that is not in the graph.
var rulesShell = debianModule{"rules_shell", "bazel-rules-shell", "rules/shell"}

// RulesPkgFlag returns the flag that gives a build Debian's rules_pkg.
func RulesPkgFlag() (string, error) {
	module := debianModule{"rules_pkg", "bazel-rules-pkg", "rules/pkg"}
	dir, err := install("rules-pkg", module.pkg, func(dir string) error {
		announce("Debian sid's "+module.pkg, dir)
		return unpackFromSid(dir, []string{module.pkg})
	})
	return overrideFlag(module.name, module.path(dir)), err
}

// RulesPythonDir returns Debian's rules_python. The package leaves out the directory tools, and so cannot make a wheel.
func RulesPythonDir() (string, error) {
	dir, err := installModules()
	return rulesPython.path(dir), err
}

// unusedModules are in every graph too, but no build here loads them.
var unusedModules = []string{"apple_support", "buildozer", "protobuf", "zlib"}

const buildozerExtension = `def _impl(_ctx):
    pass

buildozer_binary = module_extension(implementation = _impl)
`

func (m debianModule) path(modules string) string {
	return filepath.Join(modules, "usr/share/bazel", m.dir)
}

func installModules() (string, error) {
	packages := []string{rulesShell.pkg}
	for _, module := range debianModules {
		packages = append(packages, module.pkg)
	}
	return install("modules", strings.Join(append(packages, unusedModules...), " "), func(dir string) error {
		announce("Debian sid's "+strings.Join(packages, " "), dir)
		if err := unpackFromSid(dir, packages); err != nil {
			return err
		}
		for _, name := range unusedModules {
			if err := writeEmptyModule(dir, name); err != nil {
				return err
			}
		}
		return writeFiles(dir, map[string]string{"buildozer/buildozer_binary.bzl": buildozerExtension})
	})
}

func writeEmptyModule(parent, name string) error {
	return writeFiles(filepath.Join(parent, name), map[string]string{
		"MODULE.bazel": fmt.Sprintf("module(name = %q)\n", name),
		"BUILD.bazel":  "",
	})
}

func overrideFlag(module, path string) string { return "--override_module=" + module + "=" + path }

// moduleOverrides returns the flags with which Bazel 7 builds C++ without a registry.
func moduleOverrides() ([]string, error) {
	dir, err := installModules()
	if err != nil {
		return nil, err
	}
	var flags []string
	for _, module := range debianModules {
		flags = append(flags, overrideFlag(module.name, module.path(dir)))
	}
	for _, name := range unusedModules {
		flags = append(flags, overrideFlag(name, filepath.Join(dir, name)))
	}
	return flags, nil
}

// WorkspaceRepositories returns the lines with which a WORKSPACE file builds C++ without downloads,
// under --noenable_bzlmod. They suit Bazel 7 alone.
func (b *Bazel) WorkspaceRepositories() (string, error) {
	if b.program.major != 7 {
		return "", fmt.Errorf("WORKSPACE repositories for Bazel %s: %w", b.program.version, ErrUnavailable)
	}
	dir, err := installModules()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, module := range debianModules {
		fmt.Fprintf(&text, "local_repository(name = %q, path = %q)\n", module.name, module.path(dir))
	}
	return text.String(), nil
}
