package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

// folderSetting is a setting that names a folder, and what that must be.
type folderSetting struct{ variable, wanted string }

// reject reports v, whose folder has this fault unless it is no folder at all.
func (setting folderSetting) reject(h *host.Host, s *settings.Settings, v settings.Value, fault string, report *diag.List) {
	if fault == "" || !h.IsDir(v.Text) {
		fault = notAFolder(h, v.Text)
	}
	report.Add(diag.SettingInvalid, fmt.Sprintf("%s names %s, which %s.", v.Source, v.Text, fault),
		s.HowToChange(v, setting.variable, "DIR")+", where DIR is "+setting.wanted+", or leave it empty.")
}

func notAFolder(h *host.Host, path string) string {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if problem := h.Problems()[at]; problem != nil && at == path {
			return "cannot be read: " + problem.Error()
		} else if problem != nil {
			return fmt.Sprintf("cannot be reached through %s: %v", at, problem)
		}
	}
	if h.Exists(path) {
		return "is not a folder"
	}
	return "does not exist"
}

// reportUnreadable names each file in these folders that a look so far had to pass over.
func reportUnreadable(h *host.Host, folders []string, report *diag.List) {
	problems := h.Problems()
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		if slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && host.Within(path, folder) }) {
			report.Add(diag.FileUnreadable, fmt.Sprintf("%s was passed over: %v.", path, problems[path]),
				"Install its package again, or give this user access to it.")
		}
	}
}
