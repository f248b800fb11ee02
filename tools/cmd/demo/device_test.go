package main

import (
	"strings"
	"testing"
)

func TestChooseDevice(t *testing.T) {
	const under = "--run_under='/a cache/simgpu' gfx90a"
	for _, c := range []struct {
		hasGPU                bool
		given, targets, flags string
	}{
		{true, "", "native", ""},
		{true, "gfx1100", "gfx1100", ""},
		{false, "", "gfx90a,gfx1030", under},
		{false, "gfx1100", "gfx90a,gfx1100", under},
		{false, "GFX90A:xnack-", "GFX90A:xnack-", under},
	} {
		got, err := chooseDevice(c.hasGPU, c.given, func() (string, error) { return "/a cache/simgpu", nil })
		if err != nil || got.targets != c.targets || strings.Join(got.flags, " ") != c.flags || strings.Contains(got.announcement, "stand-in") == c.hasGPU {
			t.Errorf("for %+v, got %+v, %v", c, got, err)
		}
	}
}
