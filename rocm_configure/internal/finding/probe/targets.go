package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/kfd"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

func (p *prober) chooseTargets() {
	gpus, err := kfd.Detect(p.host)
	if err != nil {
		p.Diagnostics.Add(diag.SettingInvalid, err.Error()+".", "Correct it, or set "+p.settings.How(variables.GPUOverride, "")+" to empty it.")
	}
	p.Targets.Resolver = gpu.Resolver{Supported: p.supportedGPUs(), Detected: kfd.Processors(gpus)}
	if p.settings.Targets.Text != "" {
		p.useListedTargets(p.settings.Targets)
	} else if p.Found() {
		p.useDetectedTargets()
	}
}

func (p *prober) useListedTargets(list settings.Value) {
	selected, found := p.Targets.Resolve(list.Text, list.Source)
	for _, d := range found {
		if d.Severity == diag.Error {
			d.Fix += " " + p.settings.HowToChange(list, variables.Targets, "LIST") + "."
		}
		p.Diagnostics.Add(d.Kind, d.Message, d.Fix)
	}
	if found.Failed() {
		return
	}
	p.Targets.Selected, p.Targets.Source = selected, list.Source
	if slices.Contains(gpu.Split(strings.ToLower(list.Text)), "native") {
		p.announceDetected(p.Targets.Native(&p.Diagnostics))
	}
	canonical := strings.Join(gpu.Names(selected), ",")
	if raw, _ := p.host.LookupEnv(variables.Targets); p.settings.Module.XLAEntry && list.Source == variables.Targets && raw != canonical {
		p.Diagnostics.Add(diag.TargetInvalid, fmt.Sprintf("%s is %q. XLA's toolchain reads it as it stands, so it must be a canonical comma list.", list.Source, raw),
			"Set "+p.settings.How(list.Source, canonical)+".")
	}
}

func (p *prober) useDetectedTargets() {
	p.Targets.Selected = p.Targets.Native(&p.Diagnostics)
	if len(p.Targets.Selected) == 0 {
		p.Diagnostics.Add(diag.TargetsNone, "No GPU targets are set, and this host has no GPU to take them from. Only host code can be built.",
			"Set "+p.settings.How(variables.Targets, "LIST")+", such as gfx90a,gfx942.")
		return
	}
	p.Targets.Source = "this host's GPUs"
	p.announceDetected(p.Targets.Selected)
}

func (p *prober) announceDetected(targets []gpu.Target) {
	list := strings.Join(gpu.Names(targets), ",")
	if variable := p.settings.RemoteWorkers(); variable != "" {
		p.Diagnostics.Add(diag.TargetsNotOfWorkers, fmt.Sprintf("Building for this host's GPUs (%s), but %s says that tests run elsewhere.", list, variable),
			"Pin the workers' GPUs with "+p.settings.How(variables.Targets, "LIST")+".")
	} else {
		p.Diagnostics.Add(diag.TargetsDetected, "Building for this host's GPUs: "+list+".", "To pin them, set "+p.settings.How(variables.Targets, list)+".")
	}
}
