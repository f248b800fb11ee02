package settings

import (
	"fmt"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/lockfile"
)

// ForLock reads only what a lock is made for: the targets and the requirements. old is the lock that is there, or nil.
func ForLock(h *host.Host, flags Flags, module Module, old *lockfile.Lock) Settings {
	s := Settings{Module: module, Catalog: catalog.Components, Lock: old, host: h}
	s.readTargets(flags)
	s.readComponents()
	s.readRequirements(flags)
	// The packages of a module's own component are named with --package. A build checks that they bring it.
	s.Requirements = slices.DeleteFunc(s.Requirements, func(r Requirement) bool {
		_, packaged := catalog.Packages[r.Name]
		return !packaged && r.Name != "rocm"
	})
	return s
}

// readLock returns the lock's packages as an archive, since all later stages treat the two alike.
func (s *Settings) readLock() *Archive {
	a := &Archive{Links: s.readLinks(), Source: s.Module.source("lock")}
	m, path := s.Module, s.Path(s.Module.Lock)
	if len(m.URLs) > 0 || len(m.ROCmPaths) > 0 || m.SHA256 != "" || m.StripPrefix != "" {
		s.Diagnostics.Add(diag.SettingInvalid, m.Tag()+" in MODULE.bazel has lock together with urls, sha256, strip_prefix or rocm_paths.", "Keep either lock or the others.")
		return a
	}
	content, readable := s.host.Read(path)
	switch lock, err := lockfile.Parse([]byte(content)); {
	case !readable:
		s.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("%s names %s, which is no file that can be read.", a.Source, path),
			"To write it, run "+s.LockCommand(nil, nil)+", or the same with --apt for another repository.")
	case err != nil:
		s.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("The lock %s cannot be used: %v.", path, err), lockfile.Remedy(err)+".")
	case lock.Architecture != "" && lock.Architecture != catalog.DebianArchitecture:
		s.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("The lock %s is for %s, and this machine is %s.", path, lock.Architecture, catalog.DebianArchitecture),
			"To make it anew for this machine, run "+s.Command(lock.Arguments(nil, nil)...)+".")
	default:
		s.Lock, a.Packages = lock, lock.Packages
	}
	return a
}
