package offload

import (
	"fmt"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
)

// oldFeatures rewrites the features of code objects before version 4.
var oldFeatures = strings.NewReplacer("+xnack", ":xnack+", "+sram-ecc", ":sramecc+", "+sramecc", ":sramecc+")

// appendEntry appends the target of a bundle entry, whose ID is a kind, a triple and a target ID.
func appendEntry(targets []gpu.Target, id string) ([]gpu.Target, error) {
	_, rest, _ := strings.Cut(id, "-")
	return appendTarget(targets, rest)
}

// appendTarget appends the target of a triple and target ID, unless it is the host's or another vendor's.
func appendTarget(targets []gpu.Target, id string) ([]gpu.Target, error) {
	if strings.HasPrefix(id, "spirv64-amd-amdhsa") {
		return append(targets, gpu.Target{Processor: gpu.SPIRV}), nil
	}
	name, isAMD := strings.CutPrefix(id, "amdgcn-amd-amdhsa-")
	if !isAMD {
		return targets, nil
	}
	// The triple's environment is left out, empty or "unknown", by the compiler's age.
	name = strings.TrimPrefix(strings.TrimPrefix(name, "unknown"), "-")
	switch name {
	case gpu.SPIRV:
		return append(targets, gpu.Target{Processor: gpu.SPIRV}), nil
	case "", "generic":
		// Bitcode that is linked into the code of any GPU, as OpenMP's device runtime is.
		return targets, nil
	}
	t, err := gpu.ParseTarget(oldFeatures.Replace(name))
	if err != nil {
		return nil, fmt.Errorf("it has code for %q: %w", id, err)
	}
	return append(targets, t), nil
}
