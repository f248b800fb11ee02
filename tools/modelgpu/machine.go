// Package modelgpu builds what tests need in place of a GPU: the driver's files, and binaries with device code.
package modelgpu

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// Values of gfx_target_version.
const (
	CPU     = 0
	Gfx90a  = 90010
	Gfx942  = 90402
	Gfx1100 = 110000
)

// Machine is a directory that stands in for the root of a machine.
type Machine string

// NewMachine has one node for each version. Node n has renderD(128+n), and the UUID GPU-(a0+n)00000000000001.
func NewMachine(t *testing.T, versions ...uint64) Machine {
	t.Helper()
	m := Machine(t.TempDir())
	Write(t, m.Path("dev/kfd"), nil)
	for node, version := range versions {
		properties := "cpu_cores_count 64\nsimd_count 0\ngfx_target_version 0\ndrm_render_minor 0\n"
		if version != CPU {
			properties = fmt.Sprintf("cpu_cores_count 0\nsimd_count 416\ngfx_target_version %d\ndrm_render_minor %d\nunique_id %d\n",
				version, 128+node, uint64(0xa0+node)<<56+1)
			Write(t, m.RenderNode(node), nil)
		}
		Write(t, m.Properties(node), []byte(properties))
	}
	return m
}

// Path returns the place of one of the machine's files.
func (m Machine) Path(name string) string { return filepath.Join(string(m), name) }

// RenderNode returns the place of a node's device file.
func (m Machine) RenderNode(node int) string {
	return m.Path(fmt.Sprintf("dev/dri/renderD%d", 128+node))
}

// Properties returns the place of a node's properties.
func (m Machine) Properties(node int) string {
	return m.Path(fmt.Sprintf("sys/class/kfd/kfd/topology/nodes/%d/properties", node))
}

// View returns the arguments of host.New that look at the machine with no variables but these, each NAME=VALUE.
func (m Machine) View(env ...string) (root string, lookupEnv func(string) (string, bool)) {
	return string(m), func(name string) (string, bool) {
		for _, variable := range env {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value, true
			}
		}
		return "", false
	}
}

// Write makes a file and its directories, and returns its path.
func Write(t *testing.T, path string, content []byte) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, content, 0o644))
	return path
}

// Deny closes path to the calling test's goroutine, even if it runs as root.
func Deny(t *testing.T, path string) {
	t.Helper()
	Must(t, os.Chmod(path, 0))
	t.Cleanup(func() { Must(t, os.Chmod(path, 0o755)) })
	// Capabilities belong to a thread. This one is never unlocked, and so ends with the test.
	runtime.LockOSThread()
	var none [2]unix.CapUserData
	Must(t, unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}

// Must ends the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
