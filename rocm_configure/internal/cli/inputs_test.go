package cli_test

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func (m *tree) probe() (*install.Install, host.Inputs) {
	h := host.New(m.root, m.lookupEnv())
	s := settings.Read(h, settings.Flags{}, settings.Module{}, m.path("/work"))
	return probe.Run(h, &s), h.Inputs()
}

// watched is what Bazel sees of inputs: a file's content, whether a directory exists, and the names in a listing.
func (m *tree) watched(inputs host.Inputs) map[string]string {
	h, seen := host.New(m.root, nil), map[string]string{}
	for _, path := range inputs.Paths {
		content, err := os.ReadFile(h.Reach(path))
		seen[path] = fmt.Sprint(string(content), os.IsNotExist(err))
	}
	for _, directory := range inputs.Listings {
		seen[directory+"/"] = strings.Join(h.List(directory), "/")
	}
	return seen
}

// Each file of a layout is taken away and put back. Where that changes the answer, the inputs must
// show it in both directions, or Bazel would keep a stale repository.
func TestInputsShowEveryFileThatMatters(t *testing.T) {
	t.Parallel()
	for _, layout := range []string{"amd-core", "debian-12", "nix", "spack", "ubuntu", "wheels"} {
		m := loadLayout(t, "testdata/layouts/"+layout+".txtar")
		whole, wholeInputs := m.probe()
		wholeSeen, mattered := m.watched(wholeInputs), 0
		for name := range snapshot(t, m.root) {
			putBack := func() { modelgpu.Must(t, os.Rename(m.path("/work/aside"), m.path("/"+name))) }
			modelgpu.Must(t, os.Rename(m.path("/"+name), m.path("/work/aside")))
			less, lessInputs := m.probe()
			if reflect.DeepEqual(whole, less) {
				putBack()
				continue
			}
			mattered++
			if maps.Equal(wholeSeen, m.watched(wholeInputs)) {
				t.Errorf("%s: the loss of %s would go unseen", layout, name)
			}
			lessSeen := m.watched(lessInputs)
			if putBack(); maps.Equal(lessSeen, m.watched(lessInputs)) {
				t.Errorf("%s: the arrival of %s would go unseen", layout, name)
			}
		}
		if mattered == 0 {
			t.Errorf("%s: no file mattered", layout)
		}
	}
}

func TestInputsShowChangesInPlace(t *testing.T) {
	t.Parallel()
	for _, change := range []string{
		"file /opt/rocm/.info/version 6.4.3",
		"header /opt/rocm/include/rocm-core/rocm_version.h ROCM 6.4.3",
		"link /opt/rocm rocm-6.4.2",
		"use rocm /opt/rocm-7.0.0 0",
		"lib /opt/rocm/lib/libMIOpen.so.1 runtime",
		"bitcode /opt/rocm/amdgcn/bitcode 19 950",
		"gpus 90010",
	} {
		m := newTree(t, "use rocm /opt/rocm-6.4.1 1", "use rocm /opt/rocm-6.4.2 2", "link /opt/rocm rocm-6.4.1")
		before, inputs := m.probe()
		seen := m.watched(inputs)
		m.apply(change)
		if after, _ := m.probe(); reflect.DeepEqual(before, after) || maps.Equal(seen, m.watched(inputs)) {
			t.Errorf("`%s` would go unseen", change)
		}
	}
}

func TestAbsentFilesAndVariablesAreInputs(t *testing.T) {
	m := newTree(t, "dir /opt", "dir /usr/local")
	_, inputs := m.probe()
	for _, name := range []string{"/opt/rocm", "/usr/include", "/usr/local/lib"} {
		if !slices.Contains(inputs.Paths, m.path(name)) {
			t.Errorf("%s is not among %q", name, inputs.Paths)
		}
	}

	m.apply("use rocm /opt/rocm 1", "gpus 90010")
	_, inputs = m.probe()
	for _, name := range []string{
		"TF_NEED_ROCM", "ROCM_PATH", "TF_ROCM_MULTIPLE_PATHS", "ROCM_DISTRO_URL", "ROCM_DISTRO_VERSION", "HIP_PATH", "VIRTUAL_ENV", "CONDA_PREFIX",
		"HIP_CLANG_PATH", "LLVM_PATH", "HIP_DEVICE_LIB_PATH", "DEVICE_LIB_PATH", "TF_ROCM_AMDGPU_TARGETS", "GPU_TARGETS", "AMDGPU_TARGETS",
		"PYTORCH_ROCM_ARCH", "HCC_AMDGPU_TARGET", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION", "REMOTE_GPU_TESTING",
	} {
		if !slices.Contains(inputs.Variables, name) {
			t.Errorf("%s is not among %q", name, inputs.Variables)
		}
	}
	for _, name := range inputs.Variables {
		if !slices.Contains(variables.OfProbe(), name) && !strings.HasPrefix(name, "HSA_OVERRIDE_GFX_VERSION_") {
			t.Errorf("%s is read, but `bazel run` would not pass it on: it has no row in the table of variables", name)
		}
	}
}

func TestLargeFilesAndStrangersAreNotWatched(t *testing.T) {
	m := newTree(t, "in /usr", "use hip lib64 6 4", "size lib64/libamdhip64.so.6.4.43482 1300000000", "touch include/linux/fs.h lib64/libfoo.so")
	_, inputs := m.probe()
	for _, path := range slices.Concat(inputs.Paths, inputs.Listings) {
		if strings.Contains(path, "/lib64/libamdhip64") || strings.Contains(path, "/include/linux") || strings.Contains(path, "libfoo") {
			t.Errorf("%s is watched", path)
		}
	}
	if slices.Contains(inputs.Listings, m.path("include")) || !slices.Contains(inputs.Listings, m.path("lib64")) {
		t.Errorf("the listings are %q", inputs.Listings)
	}
}

func TestLinksThatMultiplyDirectoriesEndTheWalk(t *testing.T) {
	t.Parallel()
	m := newTree(t, "use rocm /opt/rocm 1", "in /opt/rocm", "link include/hip/more ../../0")
	for level := range 16 {
		m.apply(fmt.Sprintf("link %d/a ../%d", level, level+1), fmt.Sprintf("link %d/b ../%d", level, level+1))
	}
	if r := m.succeed("probe", "--require=hip"); !strings.Contains(r.stderr, "more than the limit of 10000 directories") {
		t.Errorf("got:\n%s", r)
	}
}
