package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
)

// checkCompiler finds what keeps every kernel from building. Host code does not need the compiler,
// so that is only a warning to a build.
func (p *prober) checkCompiler(incomplete []string) {
	missing := slices.DeleteFunc(slices.Clone(buildPrograms), func(name string) bool { return p.LLVM.Programs[name] != "" })
	kind, cause := diag.CompilerMissing, ""
	fix := "Install ROCm's LLVM with lld and clang's tools, or name one with " + p.settings.How(variables.LLVMPath, "DIR") + "."
	switch {
	case p.LLVM.BinDir == "":
		cause = "There is no clang in " + p.where() + "."
	case len(missing) > 0:
		cause = fmt.Sprintf("The LLVM of %s lacks %s.", p.where(), strings.Join(missing, " and "))
	case p.LLVM.Major != 0 && p.LLVM.Major < catalog.OldestClang:
		cause = fmt.Sprintf("The compiler is clang %d, and the oldest that works is %d.", p.LLVM.Major, catalog.OldestClang)
	case p.Bitcode.Dir == "":
		kind, cause = diag.BitcodeMissing, "There are no device libraries (ocml.bc) in "+p.where()+" or its LLVM."
		fix = "Install rocm-device-libs, or name their folder with " + p.settings.How(variables.BitcodePath, "DIR") + "."
	default:
		if err := p.startPrograms(incomplete); err != nil {
			cause = fmt.Sprintf("A program of the LLVM of %s does not start: %v.", p.where(), err)
		} else if p.lacksObjcopy() {
			cause = fmt.Sprintf("The LLVM of %s lacks %s, without which its %s does not run.", p.where(), objcopy, bundler)
			fix = fmt.Sprintf("Install LLVM's own tools beside clang (on Debian, llvm-%d), or name another LLVM with %s.", p.LLVM.Major, p.settings.How(variables.LLVMPath, "DIR"))
		} else if complaint := p.bitcodeComplaint(); complaint != "" {
			kind, cause = diag.BitcodeMissing, fmt.Sprintf("Clang %d cannot read the device libraries in %s: %.200s.", p.LLVM.Major, p.Bitcode.Dir, complaint)
			fix = "Name those of its own release with " + p.settings.How(variables.BitcodePath, "DIR") + ", or a newer LLVM with " + p.settings.How(variables.LLVMPath, "DIR") + "."
		} else {
			return
		}
	}
	cause += " HIP sources cannot be compiled."
	p.Diagnostics.Add(kind, cause, fix)
	p.LLVM.Problem = cause + "\n" + fix
}

// ask runs one of LLVM's programs. Those of an archive cannot count on their run paths.
func (p *prober) ask(variables []string, program string, args ...string) (string, error) {
	if p.ArchiveRoot != "" {
		var folders []string
		for _, path := range slices.Sorted(maps.Values(p.LLVM.Libraries)) {
			folders = append(folders, filepath.Dir(path))
		}
		variables = append(variables, "LD_LIBRARY_PATH="+strings.Join(slices.Compact(folders), ":"))
	}
	return p.host.RunWith(variables, filepath.Join(p.LLVM.BinDir, program), args...)
}

// startPrograms tries those programs whose files leave a doubt. An archive's may be meant for another machine's libraries.
func (p *prober) startPrograms(incomplete []string) error {
	// Under its bare name, lld always fails.
	for _, name := range []string{"clang", "ld.lld", bundler} {
		if slices.Contains(incomplete, name) && p.ArchiveRoot == "" || !p.host.CanExecute(p.LLVM.Programs[name]) {
			if _, err := p.ask(nil, name, "--version"); err != nil {
				return err
			}
		}
	}
	return nil
}

// lacksObjcopy asks the bundler, since only newer ones insist on llvm-objcopy. One from PATH is linked
// beside it, since a build's actions may have another PATH.
func (p *prober) lacksObjcopy() bool {
	if p.LLVM.Programs[objcopy] != "" {
		return false
	}
	output, err := p.ask([]string{"PATH="}, bundler, "-type=o", "-list", "-input=/dev/null")
	if err == nil || !strings.Contains(output, objcopy) {
		return false
	}
	if path := p.host.Which(objcopy); path != "" && p.ArchiveRoot == "" {
		p.LLVM.Programs[objcopy] = path
		return false
	}
	return true
}

// bitcodeComplaint returns what clang has against the bitcode, or "". A clang reads what it or an
// older one built, and often what a somewhat newer one did.
func (p *prober) bitcodeComplaint() string {
	producer := p.bitcodeClang(p.Bitcode.Dir)
	// AMD cuts its clang N before LLVM's release N.1, and more than once.
	isCut := p.LLVM.Programs["amdclang"] != ""
	together := host.Within(p.host.Real(p.Bitcode.Dir), p.host.Real(filepath.Dir(p.LLVM.BinDir))) || p.owns(p.LLVM.BinDir) && p.owns(p.Bitcode.Dir)
	if producer.Known() && (producer.Major < p.LLVM.Major || producer.Major == p.LLVM.Major && (!isCut || together && producer.Minor == 0)) {
		return ""
	}
	args := []string{"--target=amdgcn-amd-amdhsa", "-nogpulib", "-w", "-fno-color-diagnostics", "-x", "cl", "-cl-no-stdinc", "-c", "-emit-llvm", "/dev/null", "-o", "/dev/null"}
	for _, path := range p.files([]string{p.Bitcode.Dir}, "ocml.bc", "ockl.bc") {
		args = append(args, "-Xclang", "-mlink-builtin-bitcode", "-Xclang", path)
	}
	output, err := p.ask(nil, "clang", args...)
	if _, complaint, aboutBitcode := strings.Cut(output, ".bc': "); err != nil && aboutBitcode {
		complaint, _, _ = strings.Cut(complaint, "\n")
		return complaint
	}
	return ""
}
