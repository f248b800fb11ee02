package devenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const debianInstallBase = "/usr/share/bazel"

var bazelVersionLine = regexp.MustCompile(`(?m)^bazel ((\d+)\.(\d+)\.\d+)`)

// bazelProgram is a Bazel, and what it needs to start on a machine.
type bazelProgram struct {
	machine      Machine
	path         string
	startup, env []string

	version      string
	major, minor int
}

// findBazel chooses the first of: RULES_ROCM_BAZEL, the user's own, conda-forge's, and Debian's in m.
func findBazel(m Machine) (bazelProgram, error) {
	if name := os.Getenv("RULES_ROCM_BAZEL"); name != "" {
		program, err := hostBazel(m, name)
		if err != nil {
			return program, fmt.Errorf("RULES_ROCM_BAZEL: %w", err)
		}
		return program, nil
	}
	if program, err := hostBazel(m, "bazel"); err == nil {
		return program, nil
	}
	prefix, err := condaEnvironment("bazel", "bazel=7.7.1")
	if err == nil {
		return hostBazel(m, filepath.Join(prefix, "bin", "bazel"))
	}
	if errors.Is(err, ErrUnavailable) && m.root != "" && exists(m.Path(debianInstallBase)) {
		return debianBazel(m).withVersion()
	}
	return bazelProgram{}, err
}

// hostBazel prepares a Bazel that is installed on the host to run on m.
func hostBazel(m Machine, name string) (bazelProgram, error) {
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return bazelProgram{}, err
	}
	switch prefix := filepath.Dir(filepath.Dir(path)); {
	case exists(filepath.Join(prefix, "conda-meta")) && exists(filepath.Join(prefix, "bin", "bazel-real")):
		return condaBazel(m, prefix).withVersion()
	case prefix == "/usr" && exists(filepath.Join(debianInstallBase, "A-server.jar")):
		return debianBazel(m).withVersion()
	}
	return bazelProgram{
		machine: m.withMounts(filepath.Dir(path)),
		path:    m.reach(path),
		startup: []string{"--output_user_root=" + filepath.Join(CacheDir(), "bazel-user-root")},
	}.withVersion()
}

// condaBazel goes around conda-forge's wrapper, which splits arguments at spaces. Bazel's helper
// programs find their libraries only from a user root inside the prefix.
func condaBazel(m Machine, prefix string) bazelProgram {
	seen := m.reach(prefix)
	return bazelProgram{
		machine: m.withMounts(prefix),
		path:    filepath.Join(seen, "bin", "bazel-real"),
		startup: []string{"--output_user_root=" + filepath.Join(seen, "share", "bazel")},
		env:     []string{"JAVA_HOME=" + filepath.Join(seen, "lib", "jvm")},
	}
}

// debianBazel repeats the start-up options of Debian's system rc file, which is not read.
func debianBazel(m Machine) bazelProgram {
	return bazelProgram{machine: m, path: "/usr/bin/bazel", startup: []string{
		"--install_base=" + debianInstallBase, "--trust_install_base",
		"--output_user_root=" + filepath.Join(CacheDir(), "bazel-user-root"),
	}}
}

// withVersion asks p for its version, and refuses one that rules_rocm does not support.
func (p bazelProgram) withVersion() (bazelProgram, error) {
	text, err := output(p.machine.Command("/", p.env, p.path, "--version"))
	if err != nil {
		return p, err
	}
	match := bazelVersionLine.FindStringSubmatch(text)
	if match == nil {
		return p, fmt.Errorf("%s --version names no release: %q", p.path, text)
	}
	p.version = match[1]
	p.major, _ = strconv.Atoi(match[2])
	p.minor, _ = strconv.Atoi(match[3])
	if p.major < 7 || p.major == 7 && p.minor < 1 {
		return p, fmt.Errorf("%s is Bazel %s, and rules_rocm needs 7.1 or later", p.path, p.version)
	}
	return p, nil
}
