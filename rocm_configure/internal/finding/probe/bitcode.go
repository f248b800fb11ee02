package probe

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
)

// findBitcode looks in the chosen LLVM, then in the install, then in ownLLVM if another was chosen.
func (p *prober) findBitcode(ownLLVM string) {
	if v, given := p.firstGiven(p.settings.Bitcode); given {
		folder := p.bitcodeIn([]string{v.Text}, append([]string{".", "bitcode"}, catalog.Places.Bitcode...)...)
		if folder == "" {
			p.rejectGivenFolder(v, variables.BitcodePath, "holds no ocml.bc", "the folder of the device libraries")
			return
		}
		p.Bitcode = install.Bitcode{Dir: folder, Source: v.Source}
		return
	}
	take := func(folder, source string) {
		if p.Bitcode.Dir == "" && folder != "" {
			p.Bitcode = install.Bitcode{Dir: folder, Source: source}
		}
	}
	if p.LLVM.ResourceDir != "" {
		take(p.bitcodeIn([]string{p.LLVM.ResourceDir}, catalog.ResourceDirBitcode...), "in clang's resource folder")
		take(p.bitcodeIn([]string{filepath.Dir(p.LLVM.BinDir)}, "amdgcn/bitcode"), "belongs to the LLVM")
	}
	take(p.bitcodeIn(p.Prefixes, catalog.Places.Bitcode...), "belongs to the install")
	if p.Bitcode.Dir == "" && ownLLVM != "" {
		take(p.bitcodeIn(p.resourceDirsOnDisk(ownLLVM), catalog.ResourceDirBitcode...), "belongs to the install")
	}
}

func (p *prober) bitcodeIn(prefixes []string, places ...string) string {
	for _, folder := range p.dirs(prefixes, places...) {
		if len(p.files([]string{folder}, "ocml.bc", "ocml.amdgcn.bc")) > 0 {
			return p.host.Reach(folder)
		}
	}
	return ""
}

var isaBitcode = regexp.MustCompile(`^oclc_isa_version_([0-9a-z-]+)(?:\.amdgcn)?\.bc$`)

// supportedGPUs returns those that have bitcode and that the compiler knows.
func (p *prober) supportedGPUs() []string {
	supported := []string{}
	if p.Bitcode.Dir == "" {
		return supported
	}
	doubtful := false
	for _, name := range p.host.List(p.Bitcode.Dir) {
		if match := isaBitcode.FindStringSubmatch(name); match != nil && !gpu.RemovedFromClang("gfx"+match[1], p.LLVM.Major) {
			supported = append(supported, "gfx"+match[1])
			doubtful = doubtful || !gpu.InUpstreamClang("gfx"+match[1], p.LLVM.Major)
		}
	}
	// AMD builds compiler and bitcode together. Any other pairing may be of two releases.
	if doubtful && p.LLVM.ResourceDir != "" && p.LLVM.Programs["amdclang"] == "" {
		known, err := p.host.Run(filepath.Join(p.LLVM.BinDir, "clang"), "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus")
		if cpus := strings.Fields(known); err == nil && slices.Contains(cpus, "gfx900") {
			supported = slices.DeleteFunc(supported, func(name string) bool { return !slices.Contains(cpus, name) })
		}
	}
	slices.SortFunc(supported, gpu.CompareNames)
	return slices.Compact(supported)
}
