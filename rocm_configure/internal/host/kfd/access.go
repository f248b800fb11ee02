package kfd

import (
	"errors"
	"fmt"
	"io/fs"
	"os/user"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

const containerFlags = "--device=/dev/kfd --device=/dev/dri"

// Check reports each device file that this user would need to run on gpus, and cannot open.
func Check(h *host.Host, gpus []GPU) diag.List {
	var found diag.List
	devices := []string{h.Rooted("/dev/kfd")}
	if device := WSLDevice(h); device != "" {
		devices = []string{device}
	} else if dri := h.Rooted("/dev/dri"); !h.IsDir(dri) {
		devices = append(devices, dri)
	} else {
		all, _ := readTopology(h)
		for _, g := range all {
			// The runtime opens every render node before it hides any, and one that is closed to the user fails them all.
			isAsked := slices.ContainsFunc(gpus, func(asked GPU) bool { return asked.Node == g.Node })
			if isAsked || errors.Is(access(h, g.RenderNode), unix.EACCES) {
				devices = append(devices, g.RenderNode)
			}
		}
	}
	for _, device := range devices {
		switch err := access(h, device); {
		case errors.Is(err, fs.ErrNotExist):
			found.Add(diag.DeviceMissing, device+" is missing, so no program can use a GPU here. Building does not need it.",
				"Load the amdgpu kernel driver. Start a container with "+containerFlags+".")
		case err != nil:
			var info unix.Stat_t
			_ = unix.Stat(h.Reach(device), &info) // In a closed directory it stays zero: no group would help.
			found.Add(diag.DeviceDenied, device+" is closed to this user.", howToOpen(info.Gid, info.Mode))
		}
	}
	return found
}

// howToOpen names the group that owns a device, if joining it would help and is not joining root's.
func howToOpen(gid, mode uint32) string {
	const groupReadWrite = 0o060
	if gid == 0 || mode&groupReadWrite != groupReadWrite {
		return "Have a udev rule give it mode 0660 and the group render, in a directory open to all. " + howToJoin("render", "render")
	}
	id := strconv.Itoa(int(gid))
	if owner, err := user.LookupGroupId(id); err == nil {
		return howToJoin(owner.Name, id)
	}
	return howToJoin(id, id)
}

// howToJoin gives a container the group's number, since names differ there.
func howToJoin(name, id string) string {
	return fmt.Sprintf("Run `sudo usermod -aG %s $USER` and log in again. Start a container with %s --group-add %s.", name, containerFlags, id)
}

// WSLDevice returns the device by which WSL 2 reaches the GPUs of Windows, or "" on any other system.
// There is no amdgpu driver there, and so no topology.
func WSLDevice(h *host.Host) string {
	if device := h.Rooted("/dev/dxg"); h.Exists(device) && !h.Exists(h.Rooted("/dev/kfd")) {
		return device
	}
	return ""
}
