package kfd

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

const noRetryParameter = "/sys/module/amdgpu/parameters/noretry"

var (
	// neverRetries matches the GPUs from gfx10, for which the driver turns xnack off in the whole process.
	neverRetries = regexp.MustCompile(`^gfx1[0-2]..$`)
	// mayRetryByDefault matches the APUs and Vega 12, whose default has changed between kernels.
	mayRetryByDefault = regexp.MustCompile(`^gfx90[249c]$`)
)

// XnackMode returns the mode that a process gets: "+", "-", or "" where that depends on the kernel's version.
// As in ROCr's BindXnackMode, it is HSA_XNACK, or else the choice of the driver's kfd_process_xnack_mode.
func XnackMode(h *host.Host) string {
	switch h.Getenv("HSA_XNACK") {
	case "1":
		return "+"
	case "0":
		return "-"
	}
	gpus, _ := readTopology(h)
	gpus = inReach(h, gpus)
	noRetry, _ := h.Read(h.Rooted(noRetryParameter))
	noRetry = strings.TrimSpace(noRetry)
	switch {
	case noRetry == "1", slices.ContainsFunc(gpus, func(g GPU) bool { return neverRetries.MatchString(g.Processor) }):
		return "-"
	case noRetry == "0":
		return "+"
	case slices.ContainsFunc(gpus, func(g GPU) bool { return !mayRetryByDefault.MatchString(g.Processor) }):
		return "-"
	}
	return ""
}
