package tests

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// install is the part of `probe --json` that the tests copy real files by.
type install struct {
	LLVM struct {
		BinDir      string `json:"bin_dir"`
		ResourceDir string `json:"resource_dir"`
	}
	Bitcode    struct{ Dir string }
	Components map[string]struct {
		Version, Soname, Library string
		IncludeDir               string `json:"include_dir"`
	}
	machine devenv.Machine
}

func probe(t *testing.T, m devenv.Machine) install {
	t.Helper()
	in := install{machine: m}
	check(t, json.Unmarshal([]byte(stdout(t, m.Command(scratch, nil, program, "probe", "--json"))), &in))
	return in
}

// headerFolders are the folders in include/ of the components that tests copy.
var headerFolders = map[string]string{"hip_runtime": "hip", "hsa_runtime": "hsa", "hiprand": "hiprand", "rocrand": "rocrand"}

// copyInto copies what paths lead to on the install's machine into dir.
func (in install) copyInto(t *testing.T, dir string, paths ...string) {
	t.Helper()
	succeeds(t, in.machine.Command(scratch, nil, "mkdir", "-p", dir))
	succeeds(t, in.machine.Command(scratch, nil, append([]string{"cp", "-RL", "--target-directory", dir}, paths...)...))
}

// copyComponents copies real libraries and headers into a prefix of AMD's shape.
func (in install) copyComponents(t *testing.T, prefix string, names ...string) {
	t.Helper()
	for _, name := range names {
		c := in.Components[name]
		in.copyInto(t, filepath.Join(prefix, "lib"), c.Library)
		if folder := headerFolders[name]; folder != "" {
			in.copyInto(t, filepath.Join(prefix, "include"), filepath.Join(c.IncludeDir, folder))
		}
	}
}

// copyRuntime makes prefix a small ROCm of real files, which shares only its LLVM with the install.
func (in install) copyRuntime(t *testing.T, prefix string, more ...string) {
	t.Helper()
	in.copyComponents(t, prefix, append(more, "hip_runtime", "hsa_runtime", "amd_comgr")...)
	in.copyInto(t, filepath.Join(prefix, "amdgcn", "bitcode"), in.Bitcode.Dir+"/.")
	succeeds(t, in.machine.Command(scratch, nil, "ln", "-s", filepath.Dir(in.LLVM.BinDir), filepath.Join(prefix, "llvm")))
}
