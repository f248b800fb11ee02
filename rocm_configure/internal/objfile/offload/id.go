package offload

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
)

// oldFeatures rewrites the features of code objects before version 4.
var oldFeatures = strings.NewReplacer("+xnack", ":xnack+", "+sram-ecc", ":sramecc+", "+sramecc", ":sramecc+")

// amdTriple has an environment that is left out, empty or "unknown", by the compiler's age. LLVM 24 writes amdgpu9.42 for amdgcn.
var amdTriple = regexp.MustCompile(`^amd(?:gcn|gpu[^-]*)-amd-amdhsa-(?:unknown)?-?`)

// ParseID reads a triple that a target ID follows. It is not ok for the host's or another vendor's. The
// target is the zero value for bitcode that is linked into the code of any GPU, as OpenMP's device runtime is.
func ParseID(id string) (t gpu.Target, ok bool, err error) {
	if strings.HasPrefix(id, "spirv64-amd-amdhsa") {
		return gpu.Target{Processor: gpu.SPIRV}, true, nil
	}
	triple := amdTriple.FindString(id)
	switch name := id[len(triple):]; {
	case triple == "":
		return t, false, nil
	case name == gpu.SPIRV:
		t.Processor = gpu.SPIRV
	case name != "" && name != "generic":
		if t, err = gpu.ParseTarget(oldFeatures.Replace(name)); err != nil {
			return t, false, fmt.Errorf("it has code for %q: %w", id, err)
		}
	}
	return t, true, nil
}

// appendEntry appends the target of a bundle entry, whose ID is a kind, a triple and a target ID.
func appendEntry(targets []gpu.Target, id string) ([]gpu.Target, error) {
	_, rest, _ := strings.Cut(id, "-")
	return appendTarget(targets, rest)
}

// appendTarget appends the target of a triple and target ID, if that names one of AMD's.
func appendTarget(targets []gpu.Target, id string) ([]gpu.Target, error) {
	t, _, err := ParseID(id)
	if t.Processor == "" {
		return targets, err
	}
	return append(targets, t), nil
}
