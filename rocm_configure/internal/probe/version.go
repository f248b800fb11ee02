package probe

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
)

// hipVersion is HIP's version, the file that states it, and HIP's version file if it has a valid one.
type hipVersion struct {
	version      version.Version
	source, file string
}

// findHIPVersion turns to HIP's version file where its header gave no version.
func findHIPVersion(at site, hip install.Component) hipVersion {
	found := hipVersion{version: hip.Version, source: at.hipFile([]string{at.root})}
	for _, path := range at.files([]string{at.root}, catalog.HIPVersionFiles...) {
		text, _ := at.host.Read(path)
		if v := version.FromKeyValues(text, catalog.HIPMacros); v.Known() {
			found.file = path
			if hip.IncludeDir == "" || !hip.Version.Known() {
				found.version, found.source = v, path
			}
			break
		}
	}
	return found
}

// findVersion returns ROCm's version, and the file that states it.
func findVersion(at site, hip hipVersion, report *diag.List) (found version.Version, source string) {
	take := func(v version.Version, path string) {
		if !found.Known() && v.Known() {
			found, source = v, path
		}
	}
	// Every source is read, and so watched: a repointed link shows only as a changed file behind it.
	for _, prefix := range at.prefixes {
		for _, path := range at.files([]string{prefix}, catalog.ROCmVersionHeaders...) {
			text, _ := at.host.Read(path)
			take(version.FromHeader(text, catalog.ROCmMacros), path)
		}
		for _, path := range at.files([]string{prefix}, catalog.ROCmVersionFiles...) {
			text, _ := at.host.Read(path)
			take(version.FromText(text), path)
		}
	}
	if nodes := at.spackNodes(at.root); len(nodes) > 0 {
		take(version.FromText(nodes[0].Version), filepath.Join(at.root, spackSpecFile))
	}
	if found.Known() {
		return found, source
	}
	// HIP's third number counts builds, and is not ROCm's patch level.
	if take(version.Version{Major: hip.version.Major, Minor: hip.version.Minor}, hip.source); found.Known() {
		report.Add(diag.VersionDerived, fmt.Sprintf("No file states ROCm's version, so it is taken to be HIP's, %d.%d.", found.Major, found.Minor),
			"For the patch level too, install rocm-core if it is packaged.")
	} else {
		report.Add(diag.VersionUnknown, "No file states the version of ROCm or of HIP, so it counts as 0.0.0.",
			"Install rocm-core, or HIP's development package.")
	}
	return found, source
}

// bitcodeClang returns the version of the clang that built the bitcode in directory. Bitcode keeps its mark as plain text.
func bitcodeClang(h *host.Host, directory string) version.Version {
	text, _ := h.Read(filepath.Join(directory, "ocml.bc"))
	_, mark, _ := strings.Cut(text, "clang version ")
	v, _ := version.Parse(mark)
	return v
}

// checkReleases warns where the compiler, the bitcode and the runtime were not made for each other.
func checkReleases(h *host.Host, in *install.Install, report *diag.List) {
	const fix = "Install all parts of ROCm from one release."
	hip, clang := in.Component(catalog.HIP).Version, in.LLVM.Major
	if hip.Known() && in.Version.Compare(catalog.FirstTheRockRelease) < 0 && (hip.Major != in.Version.Major || hip.Minor != in.Version.Minor) {
		report.Add(diag.ReleaseMismatch, fmt.Sprintf("%s says ROCm %s, but the HIP runtime is %d.%d.", in.VersionSource, in.Version, hip.Major, hip.Minor), fix)
	}
	if clang == 0 {
		return
	}
	if in.Bitcode.Dir != "" {
		if producer := bitcodeClang(h, in.Bitcode.Dir).Major; producer != 0 && producer != clang {
			report.Add(diag.ReleaseMismatch, fmt.Sprintf("The bitcode in %s was built by clang %d, but the compiler is clang %d.", in.Bitcode.Dir, producer, clang), fix)
		}
	}
	// Distributions pair a runtime with a somewhat newer clang, and that works.
	const usualLead = 3
	if shipped := catalog.ClangOfRelease(hip); shipped != 0 && (clang < shipped || clang > shipped+usualLead && hip.Major < 7) {
		report.Add(diag.ReleaseMismatch, fmt.Sprintf("HIP %d.%d was released with clang %d, but the compiler is clang %d.", hip.Major, hip.Minor, shipped, clang), fix)
	}
}
