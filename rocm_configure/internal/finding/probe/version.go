package probe

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/version"
)

func (p *prober) findVersion() {
	p.findHIPVersion()
	p.keepFile(catalog.ROCmVersionFiles[0])
	take := func(v version.Version, source string) {
		if !p.Version.Known() && v.Known() {
			p.Version, p.VersionSource = v, source
		}
	}
	// Every source is read, and so watched: a repointed link shows only as a changed file behind it.
	for _, prefix := range p.Prefixes {
		for _, path := range p.files([]string{prefix}, catalog.ROCmVersionHeaders...) {
			text, _ := p.host.Read(path)
			take(version.FromHeader(text, catalog.ROCmMacros), path)
		}
		for _, path := range p.files([]string{prefix}, catalog.ROCmVersionFiles...) {
			text, _ := p.host.Read(path)
			take(version.FromText(text), path)
		}
	}
	if nodes := p.spackNodes(p.Root); len(nodes) > 0 {
		take(version.FromText(nodes[0].Version), filepath.Join(p.Root, spackSpecFile))
	}
	if p.Version.Known() {
		return
	}
	// HIP's third number counts builds, and is not ROCm's patch level.
	hip := p.Component(catalog.HIP).Version
	take(version.Version{Major: hip.Major, Minor: hip.Minor}, p.hipVersionSource)
	if p.Version.Known() {
		p.Diagnostics.Add(diag.VersionDerived, fmt.Sprintf("No file states ROCm's version, so it is taken to be HIP's, %d.%d.", hip.Major, hip.Minor),
			"For the patch level too, install rocm-core if it is packaged.")
	} else {
		p.Diagnostics.Add(diag.VersionUnknown, "No file states the version of ROCm or of HIP, so it counts as 0.0.0.",
			"Install rocm-core, or HIP's development package.")
	}
}

// findHIPVersion turns to HIP's version file where its header gave no version.
func (p *prober) findHIPVersion() {
	hip := &p.Components[0]
	p.hipVersionSource = p.hipFile([]string{p.Root})
	for _, path := range p.files([]string{p.Root}, catalog.HIPVersionFiles...) {
		text, _ := p.host.Read(path)
		if v := version.FromKeyValues(text, catalog.HIPMacros); v.Known() {
			p.Files[catalog.HIPVersionFiles[0]] = p.host.Reach(path)
			if hip.IncludeDir == "" || !hip.Version.Known() {
				hip.Version, p.hipVersionSource = v, path
			}
			return
		}
	}
}

// bitcodeClang returns the version of the clang that built the bitcode in folder. Bitcode keeps its mark as plain text.
func (p *prober) bitcodeClang(folder string) version.Version {
	text, _ := p.host.Read(filepath.Join(folder, "ocml.bc"))
	_, mark, _ := strings.Cut(text, "clang version ")
	v, _ := version.Parse(mark)
	return v
}

// checkReleases warns where the compiler, the bitcode and the runtime were not made for each other.
func (p *prober) checkReleases() {
	const fix = "Install all parts of ROCm from one release."
	hip, clang := p.Component(catalog.HIP).Version, p.LLVM.Major
	if hip.Known() && p.Version.Compare(catalog.FirstTheRockRelease) < 0 && (hip.Major != p.Version.Major || hip.Minor != p.Version.Minor) {
		p.Diagnostics.Add(diag.ReleaseMismatch, fmt.Sprintf("%s says ROCm %s, but the HIP runtime is %d.%d.", p.VersionSource, p.Version, hip.Major, hip.Minor), fix)
	}
	if clang == 0 {
		return
	}
	if p.Bitcode.Dir != "" {
		if producer := p.bitcodeClang(p.Bitcode.Dir).Major; producer != 0 && producer != clang {
			p.Diagnostics.Add(diag.ReleaseMismatch, fmt.Sprintf("The bitcode in %s was built by clang %d, but the compiler is clang %d.", p.Bitcode.Dir, producer, clang), fix)
		}
	}
	// Distributions pair a runtime with a somewhat newer clang, and that works.
	const usualLead = 3
	if shipped := catalog.ClangOfRelease(hip); shipped != 0 && (clang < shipped || clang > shipped+usualLead && hip.Major < 7) {
		p.Diagnostics.Add(diag.ReleaseMismatch, fmt.Sprintf("HIP %d.%d was released with clang %d, but the compiler is clang %d.", hip.Major, hip.Minor, shipped, clang), fix)
	}
}
