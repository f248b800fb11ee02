package builder

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
)

// HostLinker is the action of this program that stands in for the host's linker.
const HostLinker = "host-linker"

// deviceJobs are a GPU's share of a plain call.
type deviceJobs struct {
	plan     clang.Plan
	compiles []clang.Job
	// With the old driver, links lead from there to a code object. The last is lld.
	links []clang.Job
	// The new driver packs the code, and has a wrapper around the host's linker link it.
	packager, wrapper clang.Job
}

// planDevice asks for a whole call. With --cuda-device-only, the new driver would take other steps.
func (r *request) planDevice(target string, u clang.Unit, args ...string) (deviceJobs, error) {
	if err := r.checkTaken(forDevice); err != nil {
		return deviceJobs{}, err
	}
	call := slices.Concat([]string{"--offload-arch=" + target, "-o", r.Dir + "/whole.o", "-cuid=" + u.ID}, args, []string{"-x", "hip", u.Source})
	plan, _, err := r.plan(r.deviceOptions(target), u, call...)
	if err != nil {
		return deviceJobs{}, err
	}
	jobs := sortJobs(plan)
	if len(jobs.compiles) == 0 {
		return jobs, fmt.Errorf("with the options of %s, clang would compile nothing for %s", r.label, target)
	}
	return jobs, nil
}

func sortJobs(plan clang.Plan) deviceJobs {
	jobs, latest := deviceJobs{plan: plan}, ""
	for _, job := range plan.Jobs {
		switch {
		case job.ForHost():
		case job.IsCompiler():
			jobs.compiles, latest = append(jobs.compiles, job), job.Value("-o")
		case job.Is("clang-offload-packager", "llvm-offload-binary"):
			jobs.packager = job
		case job.Is("clang-linker-wrapper"):
			jobs.wrapper = job
		case latest != "" && slices.Contains(job, latest):
			jobs.links, latest = append(jobs.links, job), job.Value("-o")
		}
	}
	return jobs
}

// compiled is the file in which the compiles leave their result.
func (j deviceJobs) compiled() string { return j.compiles[len(j.compiles)-1].Value("-o") }

// compileDevice makes a code object, or with rdc bitcode.
func (r *request) compileDevice(u clang.Unit) error {
	if r.isForC(u.Source) {
		return nil
	}
	jobs, err := r.planDevice(r.targets[0], u, "-c")
	if err != nil {
		return err
	}
	fmt.Fprint(r.Messages, jobs.plan.Warnings)
	if err := r.compile(jobs.compiles); err != nil {
		return fmt.Errorf("%s does not compile for %s: %w", u.Source, r.targets[0], err)
	}
	if r.rdc {
		return copyFile(jobs.compiled(), u.Output)
	}
	return r.link(jobs, []string{jobs.compiled()}, u.Output)
}

// planLink asks for the link of an empty source. The bitcode then takes that one's place.
func (r *request) planLink(target string, args ...string) (deviceJobs, error) {
	linking := *r
	linking.rdc = true
	if r.mode == "dbg" {
		// Its functions are marked to stay as they are, and the lld of LLVM 19 crashes at -O0.
		linking.mode = ""
	}
	return linking.planDevice(target, clang.Unit{Source: os.DevNull, ID: "link"}, append(args, "--hip-link")...)
}

// linkDevice makes one code object of the bitcode of relocatable units.
func (r *request) linkDevice(target string, bitcode []string, output string) error {
	jobs, err := r.planLink(target)
	if err != nil {
		return err
	}
	if len(bitcode) == 0 {
		if bitcode, err = r.emptyBitcode(jobs); err != nil {
			return err
		}
	}
	return r.link(jobs, bitcode, output)
}

func (r *request) emptyBitcode(jobs deviceJobs) ([]string, error) {
	for _, job := range jobs.compiles {
		if err := r.Run(job, ""); err != nil {
			return nil, err
		}
	}
	return []string{jobs.compiled()}, nil
}

func (r *request) link(jobs deviceJobs, inputs []string, output string) error {
	if jobs.wrapper == nil {
		if len(jobs.links) == 0 {
			return fmt.Errorf("with the options of %s, clang would link no device code", r.label)
		}
		result := jobs.links[len(jobs.links)-1].Value("-o")
		for _, job := range jobs.links {
			if err := r.Run(job.Replace(jobs.compiled(), inputs...).Replace(result, output), ""); err != nil {
				return err
			}
		}
		return nil
	}
	wrapped, err := r.wrap(jobs, inputs)
	if err != nil {
		return err
	}
	var code []byte
	err = offload.EachCode(wrapped, func(_ gpu.Target, content *io.SectionReader) (err error) {
		code, err = io.ReadAll(content)
		return err
	})
	if err != nil || code == nil {
		return errors.Join(errors.New("clang-linker-wrapper made no device code"), err)
	}
	return os.WriteFile(output, code, 0o666)
}

// wrap runs the new driver's device link. The result is a bundle, or the object that holds and registers one.
func (r *request) wrap(jobs deviceJobs, inputs []string) (string, error) {
	image := slices.IndexFunc(jobs.packager, func(word string) bool { return strings.HasPrefix(word, "--image=") })
	linker := slices.IndexFunc(jobs.wrapper, func(word string) bool { return strings.HasPrefix(word, "--linker-path=") })
	if image < 0 || linker < 0 {
		return "", fmt.Errorf("rules_rocm does not know how this clang links device code:\n%s\n%s", jobs.packager, jobs.wrapper)
	}
	var images []string
	for i, input := range inputs {
		// By another name, since a comma would end the path.
		alias := filepath.Join(r.Dir, fmt.Sprintf("image%d.o", i))
		absolute, err := filepath.Abs(input)
		if err := errors.Join(err, os.RemoveAll(alias), os.Symlink(absolute, alias)); err != nil {
			return "", err
		}
		images = append(images, strings.Replace(jobs.packager[image], jobs.compiled(), alias, 1))
	}
	if err := r.Run(jobs.packager.Replace(jobs.packager[image], images...), ""); err != nil {
		return "", err
	}
	if slices.Contains(jobs.wrapper, "--emit-fatbin-only") {
		return jobs.wrapper.Value("-o"), r.Run(jobs.wrapper, "")
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	wrapped := filepath.Join(r.Dir, "wrapped.o")
	hostLink := []string{"--linker-path=" + self, "internal", HostLinker, jobs.packager.Value("-o"), "-o", wrapped}
	// Saved files are named after the package, so those of its images would overwrite each other.
	return wrapped, r.Run(slices.Concat(jobs.wrapper[:linker].Replace("--save-temps"), hostLink), "")
}

// KeepWrapped is HostLinker. The wrapper puts its object right after the output, and this keeps that object as the output.
func KeepWrapped(args []string) error {
	at := slices.Index(args, "-o")
	if at < 0 || len(args) != at+3 {
		return fmt.Errorf("clang-linker-wrapper made no single object of the device code: %s", strings.Join(args, " "))
	}
	return copyFile(args[at+2], args[at+1])
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o666)
}
