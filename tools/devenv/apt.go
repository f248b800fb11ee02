package devenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// DebianKeyring holds the keys of Debian's archive.
const DebianKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg"

func requireApt(what string) error {
	if !onPath("apt-get") {
		return fmt.Errorf("%s: %w: there is no apt-get", what, ErrUnavailable)
	}
	return nil
}

// aptInstall installs packages on the host itself.
func aptInstall(packages ...string) error {
	what := strings.Join(packages, " ")
	if err := requireApt(what); err != nil {
		return err
	}
	unlock, err := lock("apt")
	if err != nil {
		return err
	}
	defer unlock()

	announce(what, "this system, with apt-get")
	if err := run(asRoot("apt-get", "update")); err != nil {
		return err
	}
	command := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--no-install-recommends"}
	return run(asRoot(slices.Concat(command, packages)...))
}

// ensureProgram installs pkg on a host that lacks program.
func ensureProgram(program, pkg string) error {
	if onPath(program) {
		return nil
	}
	return aptInstall(pkg)
}

// suite is one of Debian's. experimental has only some packages, and takes the rest from sid.
type suite string

const sid, experimental suite = "sid", "experimental"

// sources returns the suite's sources.list lines, on the mirror that the host uses.
func (s suite) sources() (lines []string, err error) {
	mirror, err := debianMirror()
	for _, name := range slices.Compact([]suite{sid, s}) {
		lines = append(lines, fmt.Sprintf("deb [signed-by=%s] %s %s main", DebianKeyring, mirror, name))
	}
	return lines, err
}

func debianMirror() (string, error) {
	if err := requireApt("Debian sid"); err != nil {
		return "", err
	}
	listMirrors := func() (string, error) {
		return output(exec.Command("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"))
	}
	mirrors, err := listMirrors()
	if err == nil && mirrors == "" {
		// A fresh system has no package lists yet, and only they tell whose a mirror is.
		if err = run(asRoot("apt-get", "update")); err == nil {
			mirrors, err = listMirrors()
		}
	}
	if err != nil {
		return "", err
	}
	if mirrors == "" {
		return "", fmt.Errorf("packages of Debian sid: %w: apt is set up with no Debian mirror", ErrUnavailable)
	}
	return strings.Fields(mirrors)[0], nil
}

// acquireSettings returns how the host's apt reaches its mirror, such as by a proxy, as apt.conf lines.
func acquireSettings() ([]string, error) {
	dump, err := output(exec.Command("apt-config", "dump", "--no-empty", "Acquire"))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(strings.Split(dump, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "Acquire::IndexTargets")
	}), nil
}

// withSuite lets use run apt-get on a suite, in the directory state and as on a system with nothing
// installed. The host's apt state is left alone.
func withSuite(from suite, use func(state string, aptGet func(args ...string) error) error) error {
	sources, err := from.sources()
	if err != nil {
		return err
	}
	return withSource(strings.Join(sources, "\n"), use)
}

// withSource is withSuite for any sources.list.
func withSource(source string, use func(state string, aptGet func(args ...string) error) error) (err error) {
	state, err := ScratchDir("apt")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, RemoveAll(state)) }()
	if err := writeFiles(state, map[string]string{"sources.list": source + "\n", "status": ""}); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(state, "lists", "partial"), 0o755); err != nil {
		return err
	}
	private := []string{
		"-oDir::Etc::SourceList=" + state + "/sources.list", "-oDir::Etc::SourceParts=-",
		"-oDir::State::Lists=" + state + "/lists", "-oDir::State::Status=" + state + "/status", "-oDir::Cache=" + state,
	}
	aptGet := func(args ...string) error {
		cmd := exec.Command("apt-get", slices.Concat(private, args)...)
		cmd.Dir = state
		return run(cmd)
	}
	if err := aptGet("update", "--error-on=any"); err != nil {
		return err
	}
	return use(state, aptGet)
}

// unpackFromSid unpacks packages of Debian sid into dir.
func unpackFromSid(dir string, packages []string) error {
	return withSuite(sid, func(state string, aptGet func(args ...string) error) error {
		if err := errors.Join(os.MkdirAll(dir, 0o755), aptGet(append([]string{"download"}, packages...)...)); err != nil {
			return err
		}
		files, err := os.ReadDir(state)
		for _, file := range files {
			if filepath.Ext(file.Name()) == ".deb" {
				err = errors.Join(err, run(exec.Command("dpkg-deb", "--extract", filepath.Join(state, file.Name()), dir)))
			}
		}
		return err
	})
}
