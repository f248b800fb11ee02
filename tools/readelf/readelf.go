// Package readelf reads kernels from the text of `llvm-readelf --notes`, or of an assembly file.
// It is the oracle for `inspect --kernels`, and shares nothing with it.
package readelf

import (
	"fmt"
	"strconv"
	"strings"
)

// Kernel has the fields of `inspect --json --kernels`.
type Kernel struct {
	Name         string `json:"name"`
	Target       string `json:"amdgpu_target"`
	VGPRs        int    `json:"vgprs"`
	AGPRs        int    `json:"agprs"`
	SGPRs        int    `json:"sgprs"`
	VGPRSpills   int    `json:"vgpr_spills"`
	SGPRSpills   int    `json:"sgpr_spills"`
	ScratchBytes int    `json:"scratch_bytes"`
	LDSBytes     int    `json:"lds_bytes"`
}

// Kernels returns them in order, under their mangled names.
func Kernels(text string) ([]Kernel, error) {
	var all []Kernel
	// A note names its target after its kernels.
	withTarget := 0
	for line := range strings.Lines(text) {
		if target, found := strings.CutPrefix(line, "amdhsa.target:"); found {
			_, target, _ = strings.Cut(strings.Trim(target, " '\n"), "-gfx")
			for ; withTarget < len(all); withTarget++ {
				all[withTarget].Target = "gfx" + target
			}
		}
		if strings.HasPrefix(line, "  - .") {
			all = append(all, Kernel{})
		} else if !strings.HasPrefix(line, "    .") || len(all) == withTarget {
			continue
		}
		key, value, _ := strings.Cut(line[len("  - ."):], ":")
		k, value := &all[len(all)-1], strings.Trim(value, " '\n")
		if key == "name" {
			k.Name = value
		}
		if figure := k.figure(key); figure != nil {
			var err error
			if *figure, err = strconv.Atoi(value); err != nil {
				return nil, fmt.Errorf("%s: %w", line, err)
			}
		}
	}
	return all, nil
}

func (k *Kernel) figure(key string) *int {
	return map[string]*int{
		"vgpr_count": &k.VGPRs, "agpr_count": &k.AGPRs, "sgpr_count": &k.SGPRs, "vgpr_spill_count": &k.VGPRSpills, "sgpr_spill_count": &k.SGPRSpills,
		"private_segment_fixed_size": &k.ScratchBytes, "group_segment_fixed_size": &k.LDSBytes,
	}[key]
}
