package probe

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestObjcopyIsTakenFromPathButNotForAnArchive(t *testing.T) {
	dir := t.TempDir()
	script := modelgpu.Write(t, filepath.Join(dir, "llvm", bundler), []byte("#!/bin/sh\necho unable to find "+objcopy+"\nexit 1\n"))
	modelgpu.Must(t, os.Chmod(script, 0o755))
	onPath := modelgpu.Write(t, filepath.Join(dir, "bin", objcopy), nil)
	llvm := install.LLVM{BinDir: filepath.Dir(script), Programs: map[string]string{bundler: script}}
	for archiveRoot, want := range map[string]string{"": onPath, dir: ""} {
		at := site{finder: newFinder(host.New(modelgpu.Machine("").View("PATH="+filepath.Dir(onPath))), nil), archiveRoot: archiveRoot}
		if programs, usable := withObjcopy(at, llvm); programs[objcopy] != want || usable != (want != "") {
			t.Errorf("with the archive %q: got %v, %v", archiveRoot, programs, usable)
		}
	}
}
