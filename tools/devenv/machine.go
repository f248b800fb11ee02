package devenv

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// hostMount is where a root sees the host's /usr, which may hold the user's Go and Bazel.
const hostMount = "/host"

var sharedVariables = []string{
	"HOME", "USER", "XDG_CACHE_HOME", "USE_BAZEL_VERSION",
	"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
}

// Machine is a system to run commands on: the host, or a Debian root on it. All see the checkout,
// CacheDir, /tmp and a command's own directory at the same paths.
type Machine struct {
	root string
	// mounts are further paths of the host that a root sees.
	mounts []string
}

// Host returns the machine that this program runs on.
func Host() Machine { return Machine{} }

// Name tells machines apart.
func (m Machine) Name() string { return filepath.Base(cmp.Or(m.root, "host")) }

// Path returns the host's path for p, a path below /usr on m.
func (m Machine) Path(p string) string { return filepath.Join(m.root, p) }

// Command returns a command that runs argv in dir. Its environment is env, on top of a small base:
// a PATH with go on it, HOME, and the user's Go and network settings. Only the host's base has the
// user's PATH and the variables that locate the user's ROCm.
func (m Machine) Command(dir string, env []string, argv ...string) *exec.Cmd {
	golang, err := userGo()
	if err != nil {
		return &exec.Cmd{Args: argv, Err: err}
	}
	base := append(UserVariables(sharedVariables...), golang.environ()...)
	base = append(base, "LANG=C.UTF-8")
	goBin := m.reach(filepath.Join(golang.GOROOT, "bin"))

	if m.root == "" {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir = dir
		cmd.Env = slices.Concat(base, UserVariables("SSL_CERT_FILE", "SSL_CERT_DIR"), UserVariables(rocmLocationVariables...),
			[]string{"PATH=" + goBin + ":" + os.Getenv("PATH")}, env)
		return cmd
	}

	checkout, err := CheckoutDir()
	if err != nil {
		return &exec.Cmd{Args: argv, Err: err}
	}
	dir = cmp.Or(dir, checkout)
	args := m.withMounts(checkout, CacheDir(), golang.GOROOT, golang.GOCACHE, golang.GOMODCACHE, dir).mountArgs()
	// Not in cmd.Env, where a variable such as LD_DEBUG would act on bwrap too.
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "--setenv", name, value)
	}
	cmd := exec.Command("bwrap", slices.Concat(args, []string{"--chdir", dir, "--"}, argv)...)
	cmd.Env = append(base, "PATH="+goBin+":/usr/local/bin:/usr/bin:/bin", "SSL_CERT_FILE="+hostMount+"/certificates.crt")
	return cmd
}

// mountArgs lays out a root for bwrap. There is no process namespace, so that a Bazel server
// outlives the command that started it.
func (m Machine) mountArgs() []string {
	args := []string{
		"--ro-bind", m.Path("/usr"), "/usr", "--ro-bind", m.Path("/etc"), "/etc",
		"--symlink", "usr/bin", "/bin", "--symlink", "usr/sbin", "/sbin",
		"--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64",
		// Not --proc, which covers parts of it: Bazel's sandbox could then not mount its own.
		"--bind", "/proc", "/proc", "--ro-bind", "/sys", "/sys", "--bind", "/tmp", "/tmp",
		"--dev", "/dev", "--dev-bind-try", "/dev/kfd", "/dev/kfd", "--dev-bind-try", "/dev/dri", "/dev/dri",
		"--dir", "/var/tmp", "--dir", cmp.Or(os.Getenv("HOME"), "/"),
		"--ro-bind", "/usr", hostMount + "/usr",
		"--ro-bind-try", cmp.Or(os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt"), hostMount + "/certificates.crt",
	}
	// Sorted, a directory is mounted before what lies in it.
	for _, path := range slices.Compact(slices.Sorted(slices.Values(m.mounts))) {
		if path != "/" && !inUsr(path) {
			args = append(args, "--bind", path, path)
		}
	}
	return args
}

func (m Machine) withMounts(paths ...string) Machine {
	return Machine{m.root, slices.Concat(m.mounts, paths)}
}

// reach returns the path at which m sees a mounted path of the host.
func (m Machine) reach(path string) string {
	if m.root != "" && inUsr(path) {
		return hostMount + path
	}
	return path
}

func inUsr(path string) bool { return strings.HasPrefix(path+"/", "/usr/") }

// UserVariables returns NAME=value for each of names that the user has set.
func UserVariables(names ...string) []string {
	var env []string
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
