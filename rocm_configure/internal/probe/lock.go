package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// usePackages finds the prefixes in the tree of a lock: AMD's own, and the /usr of a distribution's packages.
func usePackages(f *finder, s *settings.Settings, root string, report *diag.List) site {
	places := slices.Concat(f.glob(root, "opt/rocm/core-*"), f.glob(root, "opt/rocm-*"), []string{"opt/rocm"})
	own := slices.DeleteFunc(f.dirs([]string{root}, places...), func(prefix string) bool { return !f.holdsHIP([]string{prefix}) })
	prefixes := slices.Concat(own[:min(len(own), 1)], f.dirs([]string{root}, "usr"))
	if !f.holdsHIP(prefixes) {
		report.Add(diag.SettingInvalid, "The packages of the lock have no HIP in "+filepath.Join(root, "{opt/rocm*,usr}")+".", "Run "+s.LockCommand(nil, nil)+".")
		return site{archiveRoot: root}
	}
	return site{prefixes: prefixes, source: s.Archive.Source, archiveRoot: root, locked: true}
}

// limitToLock returns targets with the GPUs that a lock has kernels for, and reports the selected ones that it lacks.
func limitToLock(s *settings.Settings, targets install.Targets, report *diag.List) install.Targets {
	if s.Lock == nil || s.Lock.GPUs() == nil {
		return targets
	}
	notLocked := func(list string) string {
		return fmt.Sprintf("The lock has no packages for %s. It was made for %s.\nRun %s.", list, strings.Join(s.Lock.Targets, ","), s.LockCommand(nil, []string{list}))
	}
	targets.Locked, targets.NotLocked = s.Lock.GPUs(), notLocked(install.ListPlaceholder)
	var lacking []string
	for _, t := range targets.Selected {
		if !slices.Contains(targets.Locked, t.Processor) && !slices.Contains(lacking, t.Processor) {
			lacking = append(lacking, t.Processor)
		}
	}
	if lacking != nil {
		report.AddProblem(diag.TargetNotLocked, notLocked(strings.Join(lacking, ",")))
	}
	return targets
}
