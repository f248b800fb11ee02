package probe

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

var bitcodeSetting = directorySetting{variables.BitcodePath, "the directory of the device libraries"}

// findBitcode looks in the chosen LLVM, then in the install, then in ownLLVM if another was chosen.
func findBitcode(at site, s *settings.Settings, llvm install.LLVM, ownLLVM string, report *diag.List) (found install.Bitcode) {
	take := func(directory, source string) {
		if found.Dir == "" && directory != "" {
			found = install.Bitcode{Dir: directory, Source: source}
		}
	}
	if v, given := firstGiven(at, s, s.Bitcode, report); given {
		if take(at.givenBitcode(v), v.Source); found.Dir == "" {
			bitcodeSetting.reject(at.host, s, v, "holds no ocml.bc", report)
		}
		return found
	}
	if llvm.ResourceDir != "" {
		take(at.bitcodeIn([]string{llvm.ResourceDir}, catalog.ResourceDirBitcode...), "in clang's resource directory")
		take(at.bitcodeIn([]string{filepath.Dir(llvm.BinDir)}, "amdgcn/bitcode"), "belongs to the LLVM")
	}
	take(at.bitcodeIn(at.prefixes, catalog.Places.Bitcode...), "belongs to the install")
	if found.Dir == "" && ownLLVM != "" {
		take(at.bitcodeIn(at.resourceDirsOnDisk(ownLLVM), catalog.ResourceDirBitcode...), "belongs to the install")
	}
	return found
}

func (f *finder) givenBitcode(v settings.Value) string {
	return f.bitcodeIn([]string{v.Text}, append([]string{".", "bitcode"}, catalog.Places.Bitcode...)...)
}

func (f *finder) bitcodeIn(prefixes []string, places ...string) string {
	for _, directory := range f.dirs(prefixes, places...) {
		if len(f.files([]string{directory}, "ocml.bc", "ocml.amdgcn.bc")) > 0 {
			return f.host.Reach(directory)
		}
	}
	return ""
}

var isaBitcode = regexp.MustCompile(`^oclc_isa_version_([0-9a-z-]+)(?:\.amdgcn)?\.bc$`)

// supportedGPUs returns those that have bitcode and that the compiler knows.
func supportedGPUs(at site, tools compiler) []string {
	supported := []string{}
	if tools.bitcode.Dir == "" {
		return supported
	}
	doubtful := false
	for _, name := range at.host.List(tools.bitcode.Dir) {
		if match := isaBitcode.FindStringSubmatch(name); match != nil && !gpu.RemovedFromClang("gfx"+match[1], tools.llvm.Major) {
			supported = append(supported, "gfx"+match[1])
			doubtful = doubtful || !gpu.InUpstreamClang("gfx"+match[1], tools.llvm.Major)
		}
	}
	// AMD builds compiler and bitcode together. Any other pairing may be of two releases.
	if doubtful && tools.llvm.ResourceDir != "" && tools.llvm.Programs["amdclang"] == "" {
		known, err := ask(at, tools.llvm, nil, "clang", "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus")
		if cpus := strings.Fields(known); err == nil && slices.Contains(cpus, "gfx900") {
			supported = slices.DeleteFunc(supported, func(name string) bool { return !slices.Contains(cpus, name) })
		}
	}
	slices.SortFunc(supported, gpu.CompareNames)
	return slices.Compact(supported)
}
