package link

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
)

var (
	kernelDefinition = regexp.MustCompile(`^\s*define [^@]*\bamdgpu_kernel\b`)
	cpuAttribute     = regexp.MustCompile(`^[^;]*"target-cpu"="([^"]*)"`)
	featureAttribute = regexp.MustCompile(`[",]([+-])(xnack|sramecc)\b`)

	// From LLVM 24, the triple names the GPU, as amdgpu9.0a, and module flags name its features.
	tripleOfOneGPU = regexp.MustCompile(`^\s*target triple\s*=\s*"amdgpu(\d+)\.(\w\w)-`)
	featureFlag    = regexp.MustCompile(`^![^;]*!"amdgpu\.(xnack|sramecc)", i32 ([01])`)
)

// readModuleText reads the triple, the flags and the functions' attributes in LLVM's text. Where none names a GPU, any will do.
func readModuleText(text []byte) (found gpu.Target, hasKernels bool, err error) {
	// The plain searches are much the quicker.
	for line := range bytes.Lines(text) {
		hasKernels = hasKernels || bytes.Contains(line, []byte("amdgpu_kernel")) && kernelDefinition.Match(line)
		if !bytes.Contains(line, []byte(`"target-cpu"`)) && !bytes.Contains(line, []byte(`"amdgpu`)) {
			continue
		}
		id := idOfLine(string(line), found)
		if id == "" {
			continue
		}
		switch target, err := gpu.ParseTarget(id); {
		case err != nil:
			return found, false, fmt.Errorf("it is for %.64s, which is no AMD GPU", id)
		case found.LinksInto(target):
			found = target
		case !target.LinksInto(found):
			return found, false, fmt.Errorf("it has functions for both %s and %s. Make a file for each", found, target)
		}
	}
	return found, hasKernels, nil
}

// idOfLine returns the target ID that a line states, or "". A flag adds to the target that is found so far.
func idOfLine(line string, found gpu.Target) string {
	if triple := tripleOfOneGPU.FindStringSubmatch(line); triple != nil {
		return "gfx" + triple[1] + triple[2]
	}
	if flag := featureFlag.FindStringSubmatch(line); flag != nil && found.Processor != "" && !strings.Contains(found.String(), flag[1]) {
		return found.String() + ":" + flag[1] + map[string]string{"0": "-", "1": "+"}[flag[2]]
	}
	cpu := cpuAttribute.FindStringSubmatch(line)
	if cpu == nil || cpu[1] == "" || strings.HasPrefix(cpu[1], "generic") {
		return ""
	}
	id := cpu[1]
	for _, feature := range featureAttribute.FindAllStringSubmatch(line, -1) {
		id += ":" + feature[2] + feature[1]
	}
	return id
}
