package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/lockfile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// usePackages finds the prefixes in the tree of a lock: AMD's own, and the /usr of a distribution's packages.
func usePackages(f *finder, s *settings.Settings, root string, report *diag.List) site {
	places := slices.Concat(f.glob(root, "opt/rocm/core-*"), f.glob(root, "opt/rocm-*"), []string{"opt/rocm"})
	own := slices.DeleteFunc(f.dirs([]string{root}, places...), func(prefix string) bool { return !f.holdsHIP([]string{prefix}) })
	prefixes := slices.Concat(own[:min(len(own), 1)], f.dirs([]string{root}, "usr"))
	if !f.holdsHIP(prefixes) {
		report.Add(diag.SettingInvalid, "The packages of the lock have no HIP in "+filepath.Join(root, "{opt/rocm*,usr}")+".", "Run `"+s.Lock.Command(nil, nil)+"`.")
		return site{archiveRoot: root}
	}
	return site{prefixes: prefixes, source: s.Archive.Source, archiveRoot: root, locked: true}
}

// limitToLock returns targets with the GPUs that a lock has kernels for, and reports the selected ones that it lacks.
func limitToLock(lock *lockfile.Lock, targets install.Targets, report *diag.List) install.Targets {
	if lock == nil || lock.GPUs() == nil {
		return targets
	}
	targets.Locked, targets.NotLocked = lock.GPUs(), lock.LacksGPUs(install.ListPlaceholder)
	var lacking []string
	for _, t := range targets.Selected {
		if !slices.Contains(targets.Locked, t.Processor) && !slices.Contains(lacking, t.Processor) {
			lacking = append(lacking, t.Processor)
		}
	}
	if lacking != nil {
		report.AddProblem(diag.TargetNotLocked, lock.LacksGPUs(strings.Join(lacking, ",")))
	}
	return targets
}
