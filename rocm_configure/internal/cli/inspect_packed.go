package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/report"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/kernels"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/packed"
)

// packedFile gathers what `inspect` finds in a wheel or a tar file.
type packedFile struct {
	*inspection
	name    string
	results []report.FileJSON
	// alternatives are the targets of the code objects that are for one GPU each. A program chooses among those.
	alternatives []gpu.Target
	hasCode      bool
	problems     []error
}

// inspectPacked checks each member on its own. What those load from outside is the other machine's affair.
func (i *inspection) inspectPacked(name, path string) ([]report.FileJSON, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	p := packedFile{inspection: i, name: name}
	reader := packed.Reader{Wants: offload.MayHoldCode, Visit: p.add}
	if err := reader.Read(io.NewSectionReader(file, 0, info.Size())); errors.Is(err, packed.ErrFormat) {
		return nil, fmt.Errorf("%s: it is not an ELF file, an archive, an offload bundle, a wheel or a tar file", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if p.alternatives != nil {
		p.problems = append(p.problems, cannotRun(name, "In its code objects, it", offload.File{Bundles: [][]gpu.Target{p.alternatives}}, i.devices))
	}
	if !p.hasCode && len(i.devices) > 0 {
		fmt.Fprintf(i.Stderr, "%s holds no device code, so no GPU is ruled out.\n", name)
	}
	return p.results, errors.Join(p.problems...)
}

func (p *packedFile) add(member string, content *io.SectionReader) error {
	name := p.name + "(" + member + ")"
	row, isROCm := catalog.OfLibrary(path.Base(member))
	file, err := offload.InspectContent(content, isROCm)
	if err != nil {
		return err
	}
	result := report.FileJSON{Path: name, Targets: gpu.Names(file.Targets()), Rpaths: file.Rpaths}
	if p.withKernels {
		var found []kernels.Kernel
		if _, err := offload.EachKernelIn(content, func(k kernels.Kernel) { found = append(found, k) }); err != nil {
			return err
		}
		result.Kernels = slices.Values(found)
	}
	p.results, p.hasCode = append(p.results, result), p.hasCode || len(file.Bundles) > 0 || file.PackPaths != nil

	switch {
	case file.PackPaths != nil && len(p.devices) > 0:
		fmt.Fprintf(p.Stderr, "The kernel packs of %s are not checked. Unpack it, and name the library.\n", name)
	case file.IsOnlyCode && file.IsForOneGPU():
		p.alternatives = append(p.alternatives, file.Targets()...)
	case !row.Spare:
		p.problems = append(p.problems, cannotRun(name, "It", asChecked(file, isROCm), p.devices))
	}
	if strings.EqualFold(path.Ext(p.name), ".whl") {
		p.problems = append(p.problems, checkWheelRpaths(name, file.Rpaths))
	}
	return nil
}

var (
	fromOrigin = regexp.MustCompile(`^\$(ORIGIN|\{ORIGIN\})(/|$)`)
	intoBazel  = regexp.MustCompile(`/_solib_|\.runfiles/|/hermetic_[0-9a-f]+/|/bazel-out/`)
)

func checkWheelRpaths(name string, rpaths []string) error {
	wrong := slices.IndexFunc(rpaths, func(rpath string) bool { return !fromOrigin.MatchString(rpath) || intoBazel.MatchString(rpath+"/") })
	if wrong < 0 {
		return nil
	}
	return fmt.Errorf("%s has the rpath %q, which leads into the machine that built it. Build it with --@rules_rocm//rocm:rocm_path_type=link_only, "+
		"link its other libraries statically, and take its rpaths from rocm_wheel_rpaths", name, rpaths[wrong])
}
