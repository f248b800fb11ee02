package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// directorySetting is a setting that names a directory, and what that must be.
type directorySetting struct{ variable, wanted string }

// reject reports v, whose directory has this problem unless it is no directory at all.
func (setting directorySetting) reject(h *host.Host, s *settings.Settings, v settings.Value, problem string, report *diag.List) {
	if problem == "" || !h.IsDir(v.Text) {
		problem = notADirectory(h, v.Text)
	}
	report.Add(diag.SettingInvalid, fmt.Sprintf("%s names %s, which %s.", v.Source, v.Text, problem),
		s.AdviseChange(v, setting.variable, "DIR")+", where DIR is "+setting.wanted+", or leave it empty.")
}

func notADirectory(h *host.Host, path string) string {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if problem := h.Problems()[at]; problem != nil && at == path {
			return "cannot be read: " + problem.Error()
		} else if problem != nil {
			return fmt.Sprintf("cannot be reached through %s: %v", at, problem)
		}
	}
	if h.Exists(path) {
		return "is not a directory"
	}
	return "does not exist"
}

// reportUnreadable names each file in these directories that a look so far had to pass over.
func reportUnreadable(h *host.Host, directories []string, report *diag.List) {
	problems := h.Problems()
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		if slices.ContainsFunc(directories, func(directory string) bool { return directory != "" && host.Within(path, directory) }) {
			report.Add(diag.FileUnreadable, fmt.Sprintf("%s was passed over: %v.", path, problems[path]),
				"Install its package again, or give this user access to it.")
		}
	}
}
