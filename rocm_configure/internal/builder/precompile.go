package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/pch"
)

const (
	// recipeName is the file in which a target's precompile leaves the driver's plan for its compiles.
	recipeName = "recipe"
	// unfitName is the one in which it says why there is no header.
	unfitName = "unfit"
)

// precompile fills the output directory for one side: with the target's header if it has one, and otherwise with the common ones.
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
	header, err := r.makeHeader(jobs)
	if unfit := pch.Unfit(""); errors.As(err, &unfit) {
		err = os.WriteFile(filepath.Join(r.output, unfitName), []byte(unfit), 0o666)
	}
	if err != nil {
		return err
	}
	return r.listUnused(header.Files())
}

func (r *request) makeHeader(jobs []clang.Job) (*pch.Header, error) {
	switch {
	case len(jobs) == 0:
		return nil, pch.Unfit("clang refuses the options")
	case len(jobs) > 1:
		return nil, pch.Unfit("clang compiles in several steps, as with -save-temps")
	case r.header != "":
		return pch.MakeOwn(r.Runner, jobs[0], r.output, r.precompiled)
	}
	return pch.MakeCommon(r.Runner, jobs[0], r.output, r.precompiled)
}

// reportUnfit says in one line why the target's header is not precompiled. It has a directory for each of its sides.
func (r *request) reportUnfit() error {
	var sides, reasons []string
	for i, side := range r.sides {
		reason, err := os.ReadFile(filepath.Join(r.precompiled[i], unfitName))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if sides = append(sides, side); !slices.Contains(reasons, string(reason)) {
			reasons = append(reasons, string(reason))
		}
	}
	if sides != nil {
		fmt.Fprintf(r.Messages, "%s is included and not precompiled for %s: %s.\n", r.header, strings.Join(sides, ", "), strings.Join(reasons, "; "))
	}
	return os.WriteFile(r.output, nil, 0o666)
}

// readRecipe returns that of the first directory, which is the target's own if it has one, or nil.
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
