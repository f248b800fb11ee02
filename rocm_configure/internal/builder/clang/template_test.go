package clang

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func modelRunner(t *testing.T) Runner {
	t.Helper()
	return Runner{Path: modelgpu.Write(t, filepath.Join(t.TempDir(), "bin/clang"), nil), Dir: t.TempDir()}
}

// modelPlan is what a driver would say. temporary is the name that it makes up.
func modelPlan(r Runner, u Unit, temporary string, more ...string) Plan {
	object := filepath.Join(r.Dir, temporary+".o")
	args := []string{"-cuid=" + u.ID, u.Source, "-o", u.Output}
	return Plan{
		Args: args,
		Jobs: r.reproducible([]Job{
			append(Job{r.Path, "-cc1", "-main-file-name", filepath.Base(u.Source), "-cuid=" + u.ID, "-o", object, u.Source}, more...),
			{r.Sibling("packager"), "--image=file=" + object + ",kind=hip", "-o", u.Output},
		}, args),
	}
}

func TestATemplateServesAnotherUnitInAnotherPlace(t *testing.T) {
	first, second := modelRunner(t), modelRunner(t)
	template := first.Record(func(u Unit) (Plan, error) { return modelPlan(first, u, "random-"+u.ID), nil })
	u := Unit{Source: "a b/$1.hip", Output: "out/a.o", ID: "//:a"}
	want := modelPlan(second, u, "step0")
	if got, known := second.Expand(template, u, want.Args); !known || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, %v, want %v", got, known, want)
	}
	if _, known := second.Expand(template, u, append(slices.Clone(want.Args), "-O0")); known {
		t.Error("it serves other options")
	}
}

func TestNoTemplateWhereMoreDependsOnTheUnit(t *testing.T) {
	r := modelRunner(t)
	for name, change := range map[string]func(Unit, *Plan){
		"a name made of the output": func(u Unit, p *Plan) { *p = modelPlan(r, u, "a", "-ftime-trace="+strings.TrimSuffix(u.Output, ".o")) },
		"a recorded command":        func(u Unit, p *Plan) { *p = modelPlan(r, u, "a", "clang "+u.Source) },
		"a warning":                 func(_ Unit, p *Plan) { p.Warnings = "warning" },
		"a wrapper":                 func(_ Unit, p *Plan) { p.Jobs[0][0] = "/elsewhere/clang" },
	} {
		template := r.Record(func(u Unit) (Plan, error) {
			plan := modelPlan(r, u, "a")
			change(u, &plan)
			return plan, nil
		})
		if template != nil {
			t.Errorf("with %s: got %q", name, template)
		}
	}
}
