package bridge

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/crosstool"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/emit"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/folder"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/settings"
)

// makeRepository writes @local_config_rocm, or asks for the archive that it is to be made from.
func (s *step) makeRepository() error {
	given := settings.Read(s.host, settings.Flags{}, s.Module, s.Dir)
	if given.Generated.Text != "" {
		return s.useStored(&given)
	}
	if given.Archive != nil && s.Module.ArchiveRepository == "" && !given.Diagnostics.Failed() {
		s.Archive = given.Archive
		return nil
	}
	found := probe.Run(s.host, &given)
	if err := s.tell(&given, found.Diagnostics); err != nil {
		return err
	}
	return folder.Fill(s.Dir, emit.Repository(found, s.Dir))
}

func (s *step) useStored(given *settings.Settings) error {
	stored, diagnostics := given.Generated, slices.Clone(given.Diagnostics)
	content, _ := s.host.Read(filepath.Join(stored.Text, emit.ManifestName))
	manifest, err := folder.ParseManifest(content)
	if err != nil {
		diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("%s names %s, but %v.", stored.Source, stored.Text, err),
			"Write the folder with `bazel run @rules_rocm//rocm:configure -- generate --out DIR`.")
		return s.tell(given, diagnostics)
	}
	if _, configured := manifest.Versions["rocm"]; configured || given.Required {
		probe.CheckRequirements(given, manifest.Versions, nil, &diagnostics)
	}
	s.checkStoredLinks(stored, manifest, &diagnostics)
	listed, _ := gpu.Resolver{}.Resolve(given.Targets.Text, given.Targets.Source)
	if names := gpu.Names(listed); given.Targets.Text != "" && !slices.Equal(names, manifest.Targets) {
		diagnostics.Add(diag.TargetsStored,
			fmt.Sprintf("%s lists %s, but the build uses the folder %s, which was generated for [%s].",
				given.Targets.Source, given.Targets.Text, stored.Text, strings.Join(manifest.Targets, ",")),
			"Generate the folder again, or pass --@rules_rocm//rocm:amdgpu_targets="+given.Targets.Text+".")
	}
	if err := s.tell(given, diagnostics); err != nil {
		return err
	}
	return folder.Fill(s.Dir, emit.Stored(stored.Text))
}

// checkStoredLinks fails where this host lacks the install that the folder links to. Bazel's globs
// pass over such links, and the compiler would then take the headers of any other install.
func (s *step) checkStoredLinks(stored settings.Value, manifest emit.Manifest, diagnostics *diag.List) {
	missing := slices.DeleteFunc(slices.Clone(manifest.Files), func(name string) bool { return s.host.Exists(filepath.Join(stored.Text, name)) })
	if len(missing) > 0 {
		diagnostics.Add(diag.SettingInvalid,
			fmt.Sprintf("%s names %s, where %d files are missing or link to nothing, such as %s.", stored.Source, stored.Text, len(missing), missing[0]),
			"Install ROCm where it was when the folder was generated, or generate it again. To build without ROCm, set --repo_env=TF_NEED_ROCM=0.")
	}
}

// describeArchive tells the archive's own repository what to unpack.
func (s *step) describeArchive() error {
	archive, diagnostics := settings.ArchiveOnly(s.host, s.Module)
	if diagnostics.Failed() {
		return errors.New(text(diagnostics))
	}
	s.Archive = archive
	return nil
}

func (s *step) makeCrosstool() error {
	compilers, err := crosstool.Find(s.host, s.Clang)
	if err != nil {
		return err
	}
	return folder.Fill(s.Dir, emit.HostCompilers(compilers, s.Configuration, s.Program))
}
