package hipbuild

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/pch"
)

// recipeName is the file in which a target's precompile leaves the driver's plan for its compiles.
const recipeName = "recipe"

// precompile fills the output folder for one side: with the target's header if it has one, and otherwise with the common ones.
func (r *request) precompile() error {
	if err := os.MkdirAll(r.output, 0o777); err != nil {
		return err
	}
	ask := func(u clang.Unit) (clang.Plan, error) {
		jobs, err := r.planDevice(r.targets[0], u, "-c")
		return jobs.plan, err
	}
	if len(r.targets) == 0 {
		options := r.hostOptions()
		ask = func(u clang.Unit) (clang.Plan, error) {
			plan, _, err := r.planHost(options, u)
			return plan, err
		}
	}
	if r.ofTarget {
		r.recipe = r.Learn(ask)
		content, err := json.Marshal(r.recipe)
		if err := errors.Join(err, os.WriteFile(filepath.Join(r.output, recipeName), content, 0o666)); err != nil {
			return err
		}
	}
	// A call that the driver refuses is for the compiles to report.
	plan, _ := ask(clang.Unit{Source: os.DevNull, Output: filepath.Join(r.Dir, "pch.o"), ID: "pch"})
	jobs := plan.Jobs
	if len(r.targets) > 0 {
		jobs = sortJobs(plan).compiles
	}
	if len(jobs) != 1 {
		return r.listUnused(nil, "")
	}
	makeHeader := pch.MakeCommon
	if r.header != "" {
		makeHeader = pch.MakeOwn
	}
	header, err := makeHeader(r.Runner, jobs[0], r.output, r.precompiled)
	if err != nil {
		return err
	}
	return r.listUnused(header, "")
}

// readRecipe returns that of the first folder, which is the target's own if it has one, or nil.
func readRecipe(precompiled []string) (recipe *clang.Recipe, err error) {
	if len(precompiled) == 0 {
		return nil, nil
	}
	content, err := os.ReadFile(filepath.Join(precompiled[0], recipeName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = json.Unmarshal(content, &recipe)
	return recipe, err
}
