package cli

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/report"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/gputest"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/kernels"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
)

func defineInspect(flags *pflag.FlagSet) action {
	asJSON := jsonFlag(flags)
	withKernels := flags.Bool("kernels", false, "list each kernel's registers, spills, scratch and LDS")
	return func(in *invocation) error {
		if len(in.operands) == 0 {
			return usageError("inspect needs a file.")
		}
		devices, err := in.devicesToCheck(flags.Changed("amdgpu-targets"))
		if err != nil {
			return err
		}
		i := inspection{invocation: in, devices: devices, withKernels: *withKernels}
		var results []report.FileJSON
		for _, name := range in.operands {
			found, err := i.inspect(name)
			results = append(results, found...)
			i.fail(err)
		}
		show := report.Files
		if *asJSON {
			show = report.FilesJSON
		}
		err = show(in.Stdout, results)
		return cmp.Or(err, i.failure)
	}
}

// inspection is one run of the command.
type inspection struct {
	*invocation
	devices     []gpu.Target
	withKernels bool
	failure     error
}

// fail tells a problem, and lets the other files be read.
func (i *inspection) fail(err error) {
	if err != nil {
		fmt.Fprintln(i.Stderr, "rocm_configure:", err)
		i.failure = errReported
	}
}

func (i *inspection) inspect(name string) ([]report.FileJSON, error) {
	path := i.path(name)
	if binary, isLauncher := gputest.Launched(path); isLauncher {
		path = binary
	}
	file, err := offload.Inspect(path)
	if errors.Is(err, offload.ErrFormat) {
		return i.inspectPacked(name, path)
	} else if err != nil {
		return nil, err
	}
	code := i.withLibraries(name, file)
	result := code.result()
	if i.withKernels {
		result.Kernels = i.kernelsOf(code, i.fail)
	}
	return []report.FileJSON{result}, i.checkDevices(code, i.devices)
}

// devicesToCheck reads the flag alone, and needs no install. An empty list is an error: as a gate,
// --amdgpu-targets=$UNSET must not pass.
func (in *invocation) devicesToCheck(given bool) ([]gpu.Target, error) {
	if !given {
		return nil, nil
	}
	devices, diagnostics := in.resolveWithoutInstall(in.flags.Targets, "--amdgpu-targets")
	return devices, in.tell(diagnostics)
}

// deviceCode is a file, and those of the libraries that it loads that have device code.
type deviceCode struct {
	name      string
	file      offload.File
	libraries []offload.File
	// unread says of each other library why nothing is known of it.
	unread []string
}

func (in *invocation) withLibraries(name string, file offload.File) deviceCode {
	code := deviceCode{name: name, file: file}
	loaded, missing := probe.LoadedBy(in.host, file.Path)
	for _, soname := range missing {
		// A binary may be meant to find ROCm on another machine.
		if _, isROCm := catalog.OfLibrary(soname); !isROCm {
			code.unread = append(code.unread, soname+" is not found")
		}
	}
	for _, each := range loaded {
		inspect := offload.Inspect
		if each.OfROCm {
			inspect = offload.InspectROCm
		}
		if library, err := inspect(in.host.Reach(each.Path)); err != nil {
			code.unread = append(code.unread, err.Error())
		} else if len(library.Bundles) > 0 {
			code.libraries = append(code.libraries, library)
		}
	}
	return code
}

func (c deviceCode) result() report.FileJSON {
	result := report.FileJSON{Path: c.name, Targets: gpu.Names(c.file.Targets()), Rpaths: c.file.Rpaths}
	for _, library := range c.libraries {
		result.Libraries = append(result.Libraries, report.LibraryJSON{Path: library.Path, Targets: gpu.Names(library.Targets())})
	}
	return result
}

func (in *invocation) checkDevices(code deviceCode, devices []gpu.Target) error {
	unread := strings.Join(code.unread, "; ")
	switch hasCode := len(code.file.Bundles) > 0 || code.libraries != nil; {
	case len(devices) == 0:
		return nil
	case !hasCode && unread != "":
		return fmt.Errorf("%s holds no device code, and that of its libraries cannot be checked: %s. "+
			"Inspect it where it was built, or set LD_LIBRARY_PATH", code.name, unread)
	case !hasCode:
		fmt.Fprintf(in.Stderr, "%s holds no device code, so no GPU is ruled out.\n", code.name)
	case unread != "":
		fmt.Fprintf(in.Stderr, "Not all libraries of %s are checked: %s.\n", code.name, unread)
	}
	problems := []error{cannotRun(code.name, "It", code.file, devices)}
	for _, library := range code.libraries {
		row, isROCm := catalog.OfLibrary(filepath.Base(library.Path))
		if !row.Spare {
			problems = append(problems, cannotRun(code.name, "It loads "+library.Path+", which", asChecked(library, isROCm), devices))
		}
	}
	return errors.Join(problems...)
}

// asChecked joins the bundles of one of ROCm's libraries. Those have some kernels for only some GPUs, and choose among them.
func asChecked(library offload.File, isROCm bool) offload.File {
	if isROCm && len(library.Bundles) > 0 {
		library.Bundles = [][]gpu.Target{library.Targets()}
	}
	return library
}

func cannotRun(name, subject string, file offload.File, devices []gpu.Target) error {
	missed := slices.DeleteFunc(slices.Clone(devices), file.CanRun)
	if len(missed) == 0 {
		return nil
	}
	targets := strings.Join(gpu.Names(file.Targets()), ", ")
	holds, fix := "holds code for "+targets, "Build it with that GPU among its targets"
	switch {
	case file.PackPaths != nil:
		holds = "has kernel packs for " + cmp.Or(targets, "no GPU") + " in " + strings.Join(file.PackPaths, " or ")
		fix = "Install its pack for that GPU"
	case len(file.Bundles) > 1:
		holds = "has parts that were built for different targets, which together are " + targets
	}
	return fmt.Errorf("%s cannot run on %s, where a launch would fail with hipError_t(98). %s %s. %s",
		name, strings.Join(gpu.Names(missed), ", "), subject, holds, fix)
}

// kernelsOf reads a file's kernels while they are written. What goes wrong then goes to fail.
func (in *invocation) kernelsOf(code deviceCode, fail func(error)) iter.Seq[kernels.Kernel] {
	return func(yield func(kernels.Kernel) bool) {
		wanted := true
		unlinked, err := offload.EachKernel(code.file.Path, func(k kernels.Kernel) { wanted = wanted && yield(k) })
		fail(err)
		if unlinked {
			fmt.Fprintf(in.Stderr, "%s has bitcode or SPIR-V, whose kernels have no registers yet. For rdc, inspect the linked binary.\n", code.name)
		}
	}
}
