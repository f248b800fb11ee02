package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// translationFlags name CUDA files or directories, each followed by its translation.
type translationFlags struct {
	Translations []string `flag:"translation"`
	// TranslationList is a file with more of them.
	TranslationList string `flag:"translation-list"`
}

func (e *env) overlayFile() string { return filepath.Join(e.Dir, "overlay.yaml") }

// readTranslations has clang read each translation in place of its original, by whatever path an include leads there.
func (e *env) readTranslations() error {
	listed, err := files.ReadList(e.TranslationList)
	pairs := append(listed, e.Translations...)
	if err != nil || len(pairs) == 0 {
		return err
	}
	e.Overlay = clang.Overlay{}
	for pair := range slices.Chunk(pairs, 2) {
		names := []string{""}
		if info, err := os.Stat(pair[1]); err != nil || info.IsDir() {
			if names, err = filesIn(pair[1]); err != nil {
				return err
			}
		}
		for _, name := range names {
			e.Overlay[filepath.Join(pair[0], name)] = filepath.Join(pair[1], name)
		}
	}
	return e.Overlay.Write(e.overlayFile())
}

func (e *env) overlayOptions() []string {
	if len(e.Overlay) == 0 {
		return nil
	}
	// Each action has the file in its own directory, of which a precompiled header would complain.
	return []string{"-ivfsoverlay", e.overlayFile(), "-Wno-pch-vfs-diff"}
}

var missingCUDAHeader = regexp.MustCompile(`'((?:cuda|cublas|curand|cufft|cusparse|cusolver|device_launch_parameters|cooperative_groups)\w*\.h)' file not found`)

// withCUDAHint adds the fix to the error of a compile that has printed this.
func (e *env) withCUDAHint(err error, printed []byte) error {
	match := missingCUDAHeader.FindSubmatch(printed)
	switch {
	case match == nil:
		return err
	case len(e.Translations) == 0:
		return fmt.Errorf("%w\n%s is CUDA's. To have its sources translated, set hipify = True on %s, or on the library of the header that includes it", err, match[1], e.Label)
	}
	return fmt.Errorf("%w\n%s is CUDA's. Set hipify = True on the library of the header that includes it too. If that has it, the translator knows no such header in HIP", err, match[1])
}
