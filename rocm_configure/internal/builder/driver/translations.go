package driver

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func (e *Env) overlayFile() string { return filepath.Join(e.Dir, "overlay.yaml") }

// readTranslations has clang read each translation in place of its original, by whatever path an include leads there.
func (e *Env) readTranslations() error {
	listed, err := files.ReadList(e.TranslationList)
	pairs := append(listed, e.Translations...)
	if err != nil || len(pairs) == 0 {
		return err
	}
	e.Overlay = clang.Overlay{}
	for pair := range slices.Chunk(pairs, 2) {
		names := []string{""}
		if info, err := os.Stat(pair[1]); err != nil || info.IsDir() {
			if names, err = files.Below(pair[1]); err != nil {
				return err
			}
		}
		for _, name := range names {
			e.Overlay[filepath.Join(pair[0], name)] = filepath.Join(pair[1], name)
		}
	}
	return e.Overlay.Write(e.overlayFile())
}

// OverlayOptions returns those with which clang reads the translations.
func (e *Env) OverlayOptions() []string {
	if len(e.Overlay) == 0 {
		return nil
	}
	return []string{"-ivfsoverlay", e.overlayFile()}
}
