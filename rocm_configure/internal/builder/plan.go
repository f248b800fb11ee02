package builder

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// plan asks the driver for its jobs. It also returns the options that it left out, because only
// the toolchain's compiler takes them.
func (e *env) plan(options clang.Options, args ...string) (plan clang.Plan, foreign []string, err error) {
	for {
		plan, err = e.Plan(append(options.Args(), args...))
		var refusal clang.Refusal
		if !errors.As(err, &refusal) {
			return plan, foreign, err
		}
		before := len(options)
		options = slices.DeleteFunc(slices.Clone(options), func(o clang.Option) bool {
			if !refusal.Blames(o) || !e.ccTakes(o) {
				return false
			}
			foreign = append(foreign, o.String())
			return true
		})
		if len(options) == before {
			return plan, foreign, err
		}
	}
}

// ccTakes reports whether the toolchain's compiler accepts an option. One that neither takes is a mistake.
func (e *env) ccTakes(option clang.Option) bool {
	_, err := e.toolchain().Capture(slices.Concat(clang.Job{e.compat.Compiler}, clang.Job(option), clang.Job{"-E", "-x", "c++", "-", "-o", e.Dir + "/taken"}), "\n")
	return err == nil
}

// reportForeign names those options that the user gave.
func (e *env) reportForeign(foreign []string) {
	toolchains := clang.Parse(e.sections.of(fromToolchain))
	foreign = slices.DeleteFunc(slices.Clone(foreign), func(option string) bool {
		return slices.ContainsFunc(toolchains, func(o clang.Option) bool { return o.String() == option })
	})
	if len(foreign) > 0 {
		fmt.Fprintf(e.Messages, "HIP sources are compiled without %s, which the C++ toolchain's compiler takes and ROCm's clang does not.\n", strings.Join(foreign, " "))
	}
}

// hostArgs names no GPU, so that the host's object serves every list of targets.
func hostArgs(u unit) []string {
	// Up to clang 19, the driver gives the ID only to a call that has a GPU. It warns of what the GPU ignores even without one.
	return []string{"--cuda-host-only", "-Wno-option-ignored", "-cuid=" + u.ID, "-Xclang", "-cuid=" + u.ID, "-c", "-x", "hip", u.Source, "-o", u.Output}
}

// planHost returns the host's steps, and the options that it left out.
func (e *env) planHost(c call, options clang.Options, u unit) (steps, []string, error) {
	if err := e.checkReserved(c, forHost); err != nil {
		return steps{}, nil, err
	}
	plan, foreign, err := e.plan(options, hostArgs(u)...)
	for i, job := range plan.Jobs {
		if !c.rdc {
			// Such an object registers its own bundle. The new driver of clang 21 would leave that to a link.
			plan.Jobs[i] = job.Replace("--offload-new-driver")
		}
	}
	return steps{Label: e.Label, Compiles: plan.Jobs, warnings: plan.Warnings}, foreign, err
}

// planDevice asks for a whole call. With --cuda-device-only, the new driver would take other steps.
func (e *env) planDevice(c call, target string, u unit, args ...string) (steps, error) {
	if err := e.checkReserved(c, forDevice); err != nil {
		return steps{}, err
	}
	args = slices.Concat([]string{"--offload-arch=" + target, "-o", e.Dir + "/whole.o", "-cuid=" + u.ID}, args, []string{"-x", "hip", u.Source})
	plan, _, err := e.plan(e.deviceOptions(c, target), args...)
	if err != nil {
		return steps{}, err
	}
	s := deviceSteps(e.Label, plan)
	if len(s.Compiles) == 0 {
		return s, fmt.Errorf("with the options of %s, clang would compile nothing for %s", e.Label, target)
	}
	return s, nil
}

// planSide is planDevice for a compile, or planHost if there is no target.
func (e *env) planSide(c call, target string, u unit) (steps, error) {
	if target != "" {
		return e.planDevice(c, target, u, "-c")
	}
	s, _, err := e.planHost(c, e.hostOptions(c), u)
	return s, err
}

// planLink asks for the link of an empty source. The bitcode then takes that one's place.
func (e *env) planLink(sections sections, target string, args ...string) (steps, error) {
	c := call{sections: sections, rdc: true}
	// With dbg, the functions are marked to stay as they are, and the lld of LLVM 19 crashes at -O0.
	if e.Mode != "dbg" {
		c.mode = e.Mode
	}
	return e.planDevice(c, target, unit{Source: os.DevNull, ID: "link"}, append(args, "--hip-link")...)
}
