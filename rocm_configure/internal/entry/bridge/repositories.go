package bridge

import (
	"errors"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/hostcc"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/stored"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/crosstool"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/output/emit"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/output/folder"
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
	if err := s.tell(given, append(given.Diagnostics, stored.Check(s.host, given)...)); err != nil {
		return err
	}
	return folder.Fill(s.Dir, emit.Stored(given.Generated.Text))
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
	compilers, err := hostcc.Find(s.host, s.Clang)
	if err != nil {
		return err
	}
	return folder.Fill(s.Dir, emit.HostCompilers(compilers, s.Configuration, s.Program, crosstool.DriverName))
}
