package hipbuild

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/fatbin"
)

// HostLinker is the action of this program that stands in for the host's linker.
const HostLinker = "host-linker"

// deviceJobs are a GPU's share of a plain call.
type deviceJobs struct {
	compiles []clang.Job
	// The old driver links with lld. The new one packs the code, and has a wrapper around the host's linker link it.
	lld, packager, wrapper clang.Job
	warnings               string
}

// planDevice asks for a whole call. With --cuda-device-only, the new driver would take other steps.
func (r *request) planDevice(target string, args ...string) (deviceJobs, error) {
	if err := r.checkTaken(forDevice); err != nil {
		return deviceJobs{}, err
	}
	plan, _, err := r.plan(r.deviceOptions(target), append([]string{"--offload-arch=" + target, "-o", r.Dir + "/whole.o"}, args...)...)
	if err != nil {
		return deviceJobs{}, err
	}
	jobs := deviceJobs{warnings: plan.Warnings}
	for _, job := range plan.Jobs {
		switch {
		case job.ForHost():
		case job.IsCompiler():
			jobs.compiles = append(jobs.compiles, job)
		case job.Is("clang-offload-packager", "llvm-offload-binary"):
			jobs.packager = job
		case job.Is("clang-linker-wrapper"):
			jobs.wrapper = job
		case job.Is("lld", "ld.lld") && jobs.lld == nil && len(jobs.compiles) > 0 && slices.Contains(job, jobs.compiled()):
			jobs.lld = job
		}
	}
	if len(jobs.compiles) == 0 {
		return jobs, fmt.Errorf("with the options of %s, clang would compile nothing for %s", r.label, target)
	}
	return jobs, nil
}

// compiled is the file in which the compiles leave their result.
func (j deviceJobs) compiled() string { return j.compiles[len(j.compiles)-1].Value("-o") }

func deviceCall(source, id string) []string {
	return []string{"-cuid=" + id, "-c", "-x", "hip", source}
}

// compileDevice makes a code object, or with rdc bitcode.
func (r *request) compileDevice(u unit) error {
	if r.isForC(u.source) {
		return nil
	}
	jobs, err := r.planDevice(r.targets[0], deviceCall(u.source, u.id)...)
	if err != nil {
		return err
	}
	fmt.Fprint(r.Messages, jobs.warnings)
	if err := r.compile(jobs.compiles); err != nil {
		return fmt.Errorf("%s does not compile for %s: %w", u.source, r.targets[0], err)
	}
	if r.rdc {
		return copyFile(jobs.compiled(), u.output)
	}
	return r.link(jobs, []string{jobs.compiled()}, u.output)
}

// planLink asks for the link of an empty source. The bitcode then takes that one's place.
func (r *request) planLink(target string, args ...string) (deviceJobs, error) {
	r.rdc = true
	if r.mode == "dbg" {
		// Its functions are marked to stay as they are, and the lld of LLVM 19 crashes at -O0.
		r.mode = ""
	}
	return r.planDevice(target, append(args, "--hip-link", "-cuid=link", "-x", "hip", os.DevNull)...)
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
		if jobs.lld == nil {
			return fmt.Errorf("with the options of %s, clang would link no device code", r.label)
		}
		return r.Run(jobs.lld.Replace(jobs.compiled(), inputs...).Replace(jobs.lld.Value("-o"), output), "")
	}
	wrapped, err := r.wrap(jobs, inputs)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(wrapped)
	if err != nil {
		return err
	}
	code, err := fatbin.CodeObject(content)
	if err != nil {
		return fmt.Errorf("the result of clang-linker-wrapper: %w", err)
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
	return wrapped, r.Run(slices.Concat(jobs.wrapper[:linker], hostLink), "")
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
