package probe

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

const (
	bundler = "clang-offload-bundler"
	objcopy = "llvm-objcopy"
)

var (
	// buildPrograms are what every kernel needs. clang itself runs lld.
	buildPrograms = []string{"clang", "lld", "ld.lld", bundler}
	// optionalPrograms are those that only some releases of LLVM have, or need.
	optionalPrograms = []string{objcopy, "clang-linker-wrapper", "clang-offload-packager", "llvm-offload-binary", "llvm-offload-wrapper", "llvm-ar"}
	// driverFiles are clang's other names, and its configuration.
	driverFiles = []string{"clang++", "amdclang", "amdclang++", "clang.cfg", "clang++.cfg", "rocm.cfg"}
)

func (p *prober) findCompiler() {
	own := p.ownLLVM()
	bin, source := own, "belongs to the install"
	if v, given := p.firstGiven(p.settings.LLVM); given {
		bins := p.compilerDirs([]string{v.Text}, ".", "bin")
		if len(bins) == 0 {
			p.rejectGivenFolder(v, variables.LLVMPath, "holds neither clang nor bin/clang", "LLVM's prefix or its bin folder")
			own, bins = "", []string{""}
		}
		bin, source = bins[0], v.Source
	}
	var incomplete []string
	if bin != "" {
		p.LLVM = install.LLVM{BinDir: bin, Source: source, ResourceDir: p.host.Reach(p.resourceDir(bin))}
		v, _ := version.Parse(filepath.Base(p.LLVM.ResourceDir))
		p.LLVM.Major = v.Major
		incomplete = p.findCompilerFiles()
	}
	p.findBitcode(own)
	if p.Found() && !p.Diagnostics.Failed() {
		p.checkCompiler(incomplete)
	}
}

// firstGiven skips a variable that names a missing folder inside the install. Shell profiles keep
// those across upgrades that moved the folder.
func (p *prober) firstGiven(values []settings.Value) (settings.Value, bool) {
	for _, v := range values {
		inside := slices.ContainsFunc(slices.Concat(p.Prefixes, p.chosen), func(prefix string) bool {
			return host.Within(v.Text, prefix) || host.Within(p.realAncestor(v.Text), p.host.Real(prefix))
		})
		if !v.Variable || !inside || p.host.Exists(v.Text) {
			return v, true
		}
		p.Diagnostics.Add(diag.StaleHint, fmt.Sprintf("%s names %s, which this install does not have. It is ignored.", v.Source, v.Text),
			"Unset "+v.Source+", or set "+p.settings.How(v.Source, "")+" to empty it.")
	}
	return settings.Value{}, false
}

func (p *prober) realAncestor(path string) string {
	for !p.host.Exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return p.host.Real(path)
}

func (p *prober) rejectGivenFolder(v settings.Value, variable, fault, wanted string) {
	if !p.host.IsDir(v.Text) {
		fault = p.notAFolder(v.Text)
	}
	p.rejectSetting(v, variable, fault, wanted)
}

// compilerDirs returns those places that hold clang. /usr/bin has only a link to it, and lacks its
// tools, so there the link is followed.
func (p *prober) compilerDirs(prefixes []string, places ...string) []string {
	var bins []string
	for _, bin := range p.dirs(prefixes, places...) {
		clang := filepath.Join(bin, "clang")
		if !p.host.IsFile(clang) {
			continue
		}
		if target := filepath.Dir(p.host.Real(clang)); target != p.host.Real(bin) && p.isSystemBin(bin) {
			bin = target
		}
		bins = append(bins, bin)
	}
	return bins
}

func (p *prober) isSystemBin(bin string) bool {
	return !p.host.IsFile(filepath.Join(bin, bundler)) || p.host.Real(bin) == p.host.Rooted("/usr/bin")
}

// ownLLVM returns the bin folder that belongs to the install. A distribution has several, of which
// ROCm's has the bitcode inside, or else is the version that built the bitcode or that comgr uses.
func (p *prober) ownLLVM() string {
	bins := p.compilerDirs(p.Prefixes, catalog.Places.LLVM...)
	if len(bins) < 2 || majorInPath(bins[0]) == 0 {
		return append(bins, "")[0]
	}
	wanted := 0
	lacksBitcode := func(bin string) bool {
		return p.bitcodeIn(p.resourceDirsOnDisk(bin), catalog.ResourceDirBitcode...) == ""
	}
	if equipped := slices.DeleteFunc(slices.Clone(bins), lacksBitcode); len(equipped) > 0 {
		bins = equipped
	} else if folder := p.bitcodeIn(p.Prefixes, catalog.Places.Bitcode...); folder != "" {
		wanted = p.bitcodeClang(folder).Major
	}
	for _, soname := range p.Component("amd_comgr").Needs {
		if wanted == 0 {
			wanted = majorInPath(soname)
		}
	}
	return bins[max(0, slices.IndexFunc(bins, func(bin string) bool { return wanted != 0 && p.majorOf(bin) == wanted }))]
}

var llvmMajor = regexp.MustCompile(`(?:llvm[-/]?(\d+)/bin|/clang-(\d+))$|^libLLVM(?:-|\.so\.)(\d+)`)

func majorInPath(path string) int {
	if match := llvmMajor.FindStringSubmatch(path); match != nil {
		major, _ := strconv.Atoi(strings.Join(match[1:], ""))
		return major
	}
	return 0
}

// majorOf returns the version that the names of bin or its clang tell, or 0.
func (p *prober) majorOf(bin string) int {
	return max(majorInPath(bin), majorInPath(p.host.Real(filepath.Join(bin, "clang"))))
}

// resourceDirsOnDisk returns the folders near bin that have clang's HIP headers and could be this clang's.
func (p *prober) resourceDirsOnDisk(bin string) []string {
	major := p.majorOf(bin)
	for _, place := range catalog.ResourceDirParents {
		// A parent outside LLVM's own prefix is shared, so only a known version picks from it.
		if shared := strings.HasPrefix(place, "../../"); shared && major == 0 {
			break
		}
		var found []string
		parent := filepath.Join(bin, place)
		for _, name := range p.host.List(parent) {
			v, _ := version.Parse(name)
			folder := filepath.Join(parent, name)
			if (major == 0 || v.Major == major) && p.host.IsFile(filepath.Join(folder, "include/__clang_hip_runtime_wrapper.h")) &&
				!slices.ContainsFunc(found, func(other string) bool { return p.host.Real(other) == p.host.Real(folder) }) {
				found = append(found, folder)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// resourceDir asks the compiler only where the files leave it open, as for a wrapper script.
func (p *prober) resourceDir(bin string) string {
	clang := filepath.Join(bin, "clang")
	if found := p.resourceDirsOnDisk(bin); len(found) == 1 && !p.isScript(clang) {
		return found[0]
	}
	output, err := p.host.Run(clang, "-print-resource-dir")
	folder := strings.TrimSpace(output)
	folder = folder[strings.LastIndex(folder, "\n")+1:]
	if root := p.host.Rooted("/"); filepath.IsAbs(folder) && host.Within(clang, root) && !p.host.IsDir(filepath.Clean(folder)) {
		// A wrapper below a sysroot names a path of that system.
		folder = p.host.Rooted(folder)
	}
	if err == nil && (!filepath.IsAbs(folder) || !p.host.IsDir(filepath.Clean(folder))) {
		err = fmt.Errorf("`%s -print-resource-dir` printed %.200q, which is no folder", clang, folder)
	}
	if err != nil {
		p.compilerFailed(err)
		return ""
	}
	return filepath.Clean(folder)
}

func (p *prober) compilerFailed(err error) {
	p.Diagnostics.Add(diag.CompilerFailed, err.Error()+".", "Repair that compiler, or choose another with "+p.settings.How(variables.ClangPath, "DIR")+".")
}

func (p *prober) isScript(path string) bool {
	f := p.host.Open(path)
	if f == nil {
		return false
	}
	defer f.Close()
	var start [2]byte
	_, err := f.Read(start[:])
	return err == nil && string(start[:]) == "#!"
}

// findCompilerFiles finds what a compile depends on, so that Bazel can key and ship it.
// It returns the programs for which a library was not found.
func (p *prober) findCompilerFiles() (incomplete []string) {
	bin := p.LLVM.BinDir
	p.LLVM.Programs, p.LLVM.Libraries = map[string]string{}, map[string]string{}
	for _, path := range p.files([]string{bin}, slices.Concat(buildPrograms, optionalPrograms, driverFiles)...) {
		p.LLVM.Programs[filepath.Base(path)] = p.host.Reach(path)
	}
	g := p.newNeedGraph()
	for _, path := range p.files([]string{bin}, slices.Concat(buildPrograms, optionalPrograms)...) {
		if p.isScript(path) {
			continue
		}
		isPart := func(soname string, need *dependency) bool {
			if need == nil {
				incomplete = append(incomplete, filepath.Base(path))
			}
			return need != nil && (!need.system || catalog.IsLLVMLibrary(soname))
		}
		// A program's $ORIGIN is where it really lies.
		if program := p.readLibrary(p.host.Real(path)); program != nil {
			g.add(path, program, false)
			for _, soname := range g.closure(path, isPart) {
				p.LLVM.Libraries[soname] = p.host.Reach(g.nodes[soname].path)
			}
		}
	}
	return incomplete
}
