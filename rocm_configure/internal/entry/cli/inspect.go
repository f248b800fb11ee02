package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/offload"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/gputest"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/output/report"
)

func defineInspect(flags *pflag.FlagSet) action {
	asJSON := jsonFlag(flags)
	return func(in *invocation) error {
		if len(in.operands) == 0 {
			return usageError("inspect needs a file.")
		}
		devices, err := in.devicesToCheck(flags.Changed("amdgpu-targets"))
		if err != nil {
			return err
		}
		var results []report.FileJSON
		var failure error
		for _, name := range in.operands {
			path := in.path(name)
			if binary, isLauncher := gputest.Launched(path); isLauncher {
				path = binary
			}
			file, err := offload.Inspect(path)
			if err == nil {
				results = append(results, report.FileJSON{Path: name, Targets: gpu.Names(file.Targets()), Rpaths: file.Rpaths})
				err = in.checkDevices(name, file, devices)
			}
			if err != nil {
				fmt.Fprintln(in.Stderr, "rocm_configure:", err)
				failure = errReported
			}
		}
		return cmp.Or(in.showFiles(results, *asJSON), failure)
	}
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

func (in *invocation) checkDevices(name string, file offload.File, devices []gpu.Target) error {
	if len(devices) > 0 && len(file.Bundles) == 0 {
		fmt.Fprintf(in.Stderr, "%s holds no device code, so no GPU is ruled out.\n", name)
	}
	var missed []string
	for _, device := range devices {
		if !file.CanRun(device) {
			missed = append(missed, device.String())
		}
	}
	if missed == nil {
		return nil
	}
	holds := "It holds code for "
	if len(file.Bundles) > 1 {
		holds = "Its parts were built for different targets, which together are "
	}
	return fmt.Errorf("%s cannot run on %s, where a launch would fail with hipError_t(98). %s%s. Build it with that GPU among its targets",
		name, strings.Join(missed, ", "), holds, strings.Join(gpu.Names(file.Targets()), ", "))
}

func (in *invocation) showFiles(files []report.FileJSON, asJSON bool) error {
	if asJSON {
		return report.FilesJSON(in.Stdout, files)
	}
	for _, f := range files {
		_, err := fmt.Fprintf(in.Stdout, "%s\n  GPU targets  %s\n  Rpaths       %s\n", f.Path,
			cmp.Or(strings.Join(f.Targets, " "), "none"), cmp.Or(strings.Join(f.Rpaths, "\n               "), "none"))
		if err != nil {
			return err
		}
	}
	return nil
}
