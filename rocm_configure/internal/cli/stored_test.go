package cli_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// What a directory does not record is taken out: why the probe chose what it did, and the details of unusable components.
func recorded(h *host.Host, in *install.Install) *install.Install {
	in.StoredIn, in.PrefixSource, in.VersionSource, in.LLVM.Source, in.Bitcode.Source, in.Targets.Source = "", "", "", "", "", ""
	in.Diagnostics = nil
	for i := range in.Components {
		c := &in.Components[i]
		c.Path, c.IncludeDir = h.Reach(c.Path), filepath.Base(c.IncludeDir)
		slices.Sort(c.Needs)
		if !c.Usable() {
			c.Needs, c.Version = nil, install.Component{}.Version
		}
	}
	// Under a sysroot, an absolute link leads a library's path away from its rpath.
	if slices.ContainsFunc(in.Rpaths, func(dir string) bool { return h.Reach(dir) != dir }) {
		for soname, library := range in.Libraries {
			library.System = false
			in.Libraries[soname] = library
		}
	}
	return in
}

func TestStoredDirectoryIsTheInstallItWasGeneratedFrom(t *testing.T) {
	t.Parallel()
	for _, path := range scenarioFiles(t, "layouts/*") {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			m := loadLayout(t, path)
			bare, _ := m.probe()
			m.apply("export TF_NEED_CUDA=1 HIPCC_COMPILE_FLAGS_APPEND=-DX TF_ROCM_AMDGPU_TARGETS=" + strings.Join(bare.Targets.Supported, ","))
			m.generate()
			probed, _ := m.probe()
			h := host.New(m.root, m.lookupEnv("TF_ROCM_CONFIG_REPO=out"))
			s := settings.Read(h, settings.Flags{}, settings.Module{}, m.path("/work"))
			stored := probe.Find(h, &s)
			for _, d := range stored.Diagnostics {
				if !slices.Contains(probed.Diagnostics, d) {
					t.Errorf("only the directory gives %v", d)
				}
			}
			if changes := cmp.Diff(recorded(h, probed), recorded(h, stored), cmpopts.EquateEmpty()); changes != "" {
				t.Errorf("-probed +stored:\n%s", changes)
			}
		})
	}
}
