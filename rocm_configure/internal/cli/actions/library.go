package actions

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
)

// checkLibrary runs when a library that the build uses has changed. Bazel does not probe again for that, since
// it would have to read every library of the install to notice. So this action fails if the probe's answer is out of date.
type checkLibrary struct {
	Library string `flag:"library"`
	// Needed are the DT_NEEDED entries that the probe saw, if CheckNeeded is set.
	Needed      []string `flag:"needed"`
	CheckNeeded bool     `flag:"check-needed"`
	// Output takes the library's SHA-256. In a test's runfiles, that stands for the library.
	Output string `flag:"output"`
}

func (a *checkLibrary) Run() error {
	library, err := os.Open(a.Library)
	if err != nil {
		return err
	}
	defer library.Close()
	dynamic, err := elffile.ReadLibrary(library)
	if err != nil {
		return fmt.Errorf("ROCm's %s cannot be linked: %w. Install it again", filepath.Base(a.Library), err)
	}
	for _, soname := range dynamic.Needed {
		if a.CheckNeeded && !catalog.IsCLibrary(soname) && !slices.Contains(a.Needed, soname) {
			return fmt.Errorf("ROCm's %s has changed since it was probed, and now needs %s.\n"+
				"Run `bazel shutdown`, so that the next build probes again. If you use a stored directory, run `generate` again", filepath.Base(a.Library), soname)
		}
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, library); err != nil {
		return err
	}
	return os.WriteFile(a.Output, fmt.Appendf(nil, "%x\n", digest.Sum(nil)), 0o666)
}
