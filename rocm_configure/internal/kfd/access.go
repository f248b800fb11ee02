package kfd

import (
	"errors"
	"fmt"
	"io/fs"
	"os/user"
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
	if dri := h.Rooted("/dev/dri"); !h.IsDir(dri) {
		devices = append(devices, dri)
	} else {
		for _, g := range gpus {
			devices = append(devices, g.RenderNode)
		}
	}
	for _, device := range devices {
		switch err := access(h, device); {
		case errors.Is(err, fs.ErrNotExist):
			found.Add(diag.DeviceMissing, device+" is missing, so no program can use a GPU here. Building does not need it.",
				"Load the amdgpu kernel driver. Start a container with "+containerFlags+".")
		case err != nil:
			id, name := group(h.Reach(device))
			found.Add(diag.DeviceDenied, device+" is closed to this user.",
				fmt.Sprintf("Run `sudo usermod -aG %s $USER` and log in again. Start a container with %s --group-add %s.", name, containerFlags, id))
		}
	}
	return found
}

// group returns the group that owns a device. A container needs its number, since names differ there.
func group(device string) (id, name string) {
	var info unix.Stat_t
	if unix.Stat(device, &info) != nil {
		return "render", "render"
	}
	id = strconv.Itoa(int(info.Gid))
	if owner, err := user.LookupGroupId(id); err == nil {
		return id, owner.Name
	}
	return id, id
}
