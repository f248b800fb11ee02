package clang

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// These stand for what differs from one compile to the next. No argument can hold a zero byte.
const (
	anySource = "\x00source"
	anyName   = "\x00name"
	anyID     = "\x00id"
	anyOutput = "\x00output"
	anyDir    = "\x00dir"
	anyLLVM   = "\x00llvm"
)

// Unit is one source, and what a compile makes of it.
type Unit struct {
	Source, Output string
	// ID makes the names of static kernels unique, and is the same for host and device.
	ID string
}

// JobTemplate is the driver's plan for any unit. Starting the driver takes a sixth of a small file's time.
type JobTemplate struct {
	Args []string
	Jobs []Job
}

// Record has ask plan two made-up units. It returns nil if more of the plans differs than the unit's own names,
// as with -ftime-trace, or if the driver has something to say.
func (r Runner) Record(ask func(Unit) (Plan, error)) *JobTemplate {
	var templates [2]JobTemplate
	for i := range templates {
		name := fmt.Sprint("rules_rocm_", i)
		source, err := r.Write(name+".hip", "")
		if err != nil {
			return nil
		}
		u := Unit{Source: source, Output: name + ".o", ID: name}
		plan, err := ask(u)
		// Behind a wrapper script, the compiler may be anywhere.
		if err != nil || plan.Warnings != "" || !strings.HasPrefix(plan.Jobs[0][0], r.LLVMRoot()) {
			return nil
		}
		templates[i] = r.generalise(plan, u)
	}
	if !slices.Equal(templates[0].Args, templates[1].Args) || !slices.EqualFunc(templates[0].Jobs, templates[1].Jobs, slices.Equal) {
		return nil
	}
	return &templates[0]
}

// LLVMRoot is the directory above that of the real compiler. An archive has another in each checkout.
func (r Runner) LLVMRoot() string {
	path, _ := filepath.Abs(r.Path)
	path, _ = filepath.EvalSymlinks(path)
	return filepath.Dir(filepath.Dir(path)) + "/"
}

func (r Runner) generalise(plan Plan, u Unit) JobTemplate {
	names := map[string]string{u.Source: anySource, filepath.Base(u.Source): anyName, "-cuid=" + u.ID: "-cuid=" + anyID, u.Output: anyOutput}
	llvm := r.LLVMRoot()
	general := func(arg string) string {
		if name, found := names[arg]; found {
			return name
		}
		if rest, inside := strings.CutPrefix(arg, llvm); inside {
			return anyLLVM + rest
		}
		return strings.ReplaceAll(arg, r.Dir, anyDir)
	}
	template := JobTemplate{Args: mapped(plan.Args, general)}
	for _, job := range plan.Jobs {
		template.Jobs = append(template.Jobs, mapped(job, general))
	}
	return template
}

// Expand returns the plan for these arguments, if they are the template's with the names of u. The template may be nil.
func (r Runner) Expand(template *JobTemplate, u Unit, args []string) (Plan, bool) {
	if template == nil {
		return Plan{}, false
	}
	special := strings.NewReplacer(anySource, u.Source, anyName, filepath.Base(u.Source), anyID, u.ID, anyOutput, u.Output, anyDir, r.Dir, anyLLVM, r.LLVMRoot()).Replace
	plan := Plan{Args: mapped(template.Args, special)}
	for _, job := range template.Jobs {
		plan.Jobs = append(plan.Jobs, mapped(job, special))
	}
	return plan, slices.Equal(plan.Args, args)
}

func mapped(args []string, change func(string) string) []string {
	changed := make([]string, len(args))
	for i, arg := range args {
		changed[i] = change(arg)
	}
	return changed
}
