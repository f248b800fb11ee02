package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/kballard/go-shellquote"
)

// standInModel and otherTarget are known to every ROCm.
const standInModel, otherTarget = "gfx90a", "gfx1030"

// device is what the kernel runs on, and what Bazel is given for it.
type device struct {
	announcement, targets string
	// variables are those of the user's that it takes.
	flags, variables []string
}

func hasGPU() bool {
	_, err := os.Stat("/dev/kfd")
	return err == nil
}

// chooseDevice takes the user's targets, which may be empty.
func chooseDevice(hasGPU bool, targets string, standIn func() (launcher string, err error)) (device, error) {
	if hasGPU {
		return device{
			announcement: "The kernel runs on this host's GPU.",
			targets:      cmp.Or(targets, "native"),
			variables:    []string{"HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"},
		}, nil
	}
	launcher, err := standIn()
	if targets = cmp.Or(targets, otherTarget); !strings.Contains(strings.ToLower(targets), standInModel) {
		targets = standInModel + "," + targets
	}
	return device{
		announcement: "This host has no AMD GPU. The kernel runs on the tests' stand-in, which plays a " + standInModel + " on the CPU.",
		targets:      targets,
		flags:        []string{"--run_under=" + shellquote.Join(launcher, standInModel)},
	}, err
}
