package hipbuild

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/fatbin"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/hostlib"
)

// bundle packs a code object for each target into the form that the runtime loads.
func (r *request) bundle(code []string, output string) error {
	options := r.given(forDevice, unchanged)
	compress := options.Without("--offload-compression").Last("--offload-compress", "--no-offload-compress") == "--offload-compress"
	if err := r.checkLoadable(code, compress); err != nil {
		return err
	}
	// The runtime passes over the host's entry, which is empty.
	cpu := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	entries := []string{"host-" + cpu + "-unknown-linux-gnu"}
	job := clang.Job{r.Sibling("clang-offload-bundler"), "-type=o", "-bundle-align=4096", "-output=" + output, "-input=" + os.DevNull}
	for i, target := range r.targets {
		entries, job = append(entries, "hipv4-amdgcn-amd-amdhsa--"+target), append(job, "-input="+code[i])
	}
	if compress {
		job = append(job, "-compress")
		if level := options.Last("--offload-compression-level="); level != "" {
			job = append(job, strings.TrimPrefix(level, "--offload"))
		}
	}
	return r.Run(append(job, "-targets="+strings.Join(entries, ",")), "")
}

// checkLoadable refuses what a newer clang makes and HIP 5 cannot load. Such a program would fail only at its first launch.
func (r *request) checkLoadable(code []string, compress bool) error {
	hip := strings.TrimPrefix(clang.Parse(r.words(fromRules)).Last("--hip-version="), "--hip-version=")
	if v, _ := version.Parse(hip); v.Major != 5 {
		return nil
	}
	if compress {
		return fmt.Errorf("%s could not launch its kernels: HIP %s loads no compressed bundle. Remove --offload-compress", r.label, hip)
	}
	for i, file := range code {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		format, err := fatbin.Version(content)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if format > 5 {
			return fmt.Errorf("%s could not launch its kernels: its code for %s has version %d, which HIP %s does not load. "+
				"Pass -mcode-object-version=4 and name no generic target, or use the clang of this ROCm", r.label, r.targets[i], format, hip)
		}
	}
	return nil
}

// embed puts a unit's device code into its host object. For folders of them, it does so for each.
func (r *request) embed() error {
	if r.shards == 0 {
		return r.fill(r.objects[0], r.code, r.output)
	}
	names, err := filesIn(r.objects[0])
	if err != nil {
		return err
	}
	for _, name := range names {
		object, output := filepath.Join(r.objects[0], name), filepath.Join(r.output, name)
		var code []string
		for _, folder := range r.code {
			code = append(code, filepath.Join(folder, name))
		}
		if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
			return err
		}
		if r.isForC(strings.TrimSuffix(name, ".o")) {
			err = copyFile(object, output)
		} else {
			err = r.fill(object, code, output)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *request) fill(object string, code []string, output string) error {
	packed := filepath.Join(r.Dir, "bundle")
	if err := r.bundle(code, packed); err != nil {
		return err
	}
	host, hostErr := os.ReadFile(object)
	bundle, bundleErr := os.ReadFile(packed)
	if err := errors.Join(hostErr, bundleErr); err != nil {
		return err
	}
	filled, err := fatbin.Fill(host, bundle)
	if err != nil {
		return fmt.Errorf("%s: %w", object, err)
	}
	return os.WriteFile(output, filled, 0o666)
}

// register makes the object that gives the result of a device link to the host objects of its units.
func (r *request) register() error {
	units, err := fatbin.ReadUnits(r.objects)
	if err != nil {
		return err
	}
	var others []string
	if len(units.Listed) > 0 {
		if len(units.Registering) > 0 {
			return fmt.Errorf("%s could not launch its kernels: %s is from clang's new offload driver, and %s from the old one. "+
				"Choose one for all HIP code, as with --@rules_rocm//rocm:copts=--offload-new-driver", r.label, units.Listed[0], units.Registering[0])
		}
		registration, err := r.registration()
		if err != nil {
			return err
		}
		others = append(others, registration)
	}
	stub := filepath.Join(r.Dir, "stub.o")
	if err := hostlib.Add(r.Runner, r.given(forHost, unchanged), units.Stub(), stub, others...); err != nil {
		return err
	}
	return r.fill(stub, r.code, r.output)
}

// registration returns the object with which the new driver registers the listed kernels. It is the
// same for all device code, so it comes from the link of none.
func (r *request) registration() (string, error) {
	jobs, err := r.planLink(r.targets[0], "--offload-new-driver")
	if err != nil {
		return "", err
	}
	bitcode, err := r.emptyBitcode(jobs)
	if err != nil {
		return "", err
	}
	return r.wrap(jobs, bitcode)
}
