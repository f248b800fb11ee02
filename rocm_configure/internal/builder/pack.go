package builder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
)

// bundle packs a code object for each target into the form that the runtime loads.
func (r *request) bundle(files []string) ([]byte, error) {
	// The runtime passes over the host's entry, which is empty.
	entries := []fatbin.Entry{{ID: "host-" + r.facts.CPU + "-unknown-linux-gnu-"}}
	for i, target := range r.targets {
		code, err := os.ReadFile(files[i])
		if err != nil {
			return nil, err
		}
		entries = append(entries, fatbin.Entry{ID: "hipv4-amdgcn-amd-amdhsa--" + target, Code: code})
	}
	options := r.given(forDevice, unchanged)
	compress := options.Without("--offload-compression").Last("--offload-compress", "--no-offload-compress") == "--offload-compress"
	if err := r.checkLoadable(entries[1:], compress); err != nil {
		return nil, err
	}
	if !compress {
		return fatbin.Bundle(entries), nil
	}
	// The compressed format differs from one release to the next.
	packed := filepath.Join(r.Dir, "bundle")
	job := clang.Job{r.Sibling("clang-offload-bundler"), "-type=o", "-bundle-align=4096", "-compress", "-output=" + packed}
	var ids []string
	for i, file := range append([]string{os.DevNull}, files...) {
		ids, job = append(ids, entries[i].ID), append(job, "-input="+file)
	}
	if level := options.Last("--offload-compression-level="); level != "" {
		job = append(job, strings.TrimPrefix(level, "--offload"))
	}
	if err := r.Run(append(job, "-targets="+strings.Join(ids, ",")), ""); err != nil {
		return nil, err
	}
	return os.ReadFile(packed)
}

func (r *request) writeBundle() error {
	bundle, err := r.bundle(r.code)
	if err != nil {
		return err
	}
	return os.WriteFile(r.output, bundle, 0o666)
}

// checkLoadable refuses what a newer clang makes and HIP 5 cannot load. Such a program would fail only at its first launch.
func (r *request) checkLoadable(entries []fatbin.Entry, compress bool) error {
	hip := strings.TrimPrefix(clang.Parse(r.words(fromRules)).Last("--hip-version="), "--hip-version=")
	if v, _ := version.Parse(hip); v.Major != 5 {
		return nil
	}
	if compress {
		return fmt.Errorf("%s could not launch its kernels: HIP %s loads no compressed bundle. Remove --offload-compress", r.label, hip)
	}
	for i, entry := range entries {
		format, err := fatbin.Version(entry.Code)
		if err != nil {
			return fmt.Errorf("the code of %s for %s: %w", r.label, r.targets[i], err)
		}
		if format > 5 {
			return fmt.Errorf("%s could not launch its kernels: its code for %s has version %d, which HIP %s does not load. "+
				"Pass -mcode-object-version=4 and name no generic target, or use the clang of this ROCm", r.label, r.targets[i], format, hip)
		}
	}
	return nil
}

// embed puts a unit's device code into its host object. For directories of them, it does so for each.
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
		for _, directory := range r.code {
			code = append(code, filepath.Join(directory, name))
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
	host, hostErr := os.ReadFile(object)
	bundle, bundleErr := r.bundle(code)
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
	if err := hostlib.Add(r.Runner, r.machineOptions(), units.Stub(), stub, others...); err != nil {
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
