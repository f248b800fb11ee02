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
	// ID makes the names of static kernels unique, and is the same on both sides.
	ID string
}

// Recipe is the driver's plan for any unit. Starting the driver takes a sixth of a small file's time.
type Recipe struct {
	Args []string
	Jobs []Job
}

// Learn has ask plan two made-up units. It returns nil if more of the plans differs than the unit's own names,
// as with -ftime-trace, or if the driver has something to say.
func (r Runner) Learn(ask func(Unit) (Plan, error)) *Recipe {
	var recipes [2]Recipe
	for i := range recipes {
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
		recipes[i] = r.generalise(plan, u)
	}
	if !slices.Equal(recipes[0].Args, recipes[1].Args) || !slices.EqualFunc(recipes[0].Jobs, recipes[1].Jobs, slices.Equal) {
		return nil
	}
	return &recipes[0]
}

// LLVMRoot is the directory above that of the real compiler. An archive has another in each checkout.
func (r Runner) LLVMRoot() string {
	path, _ := filepath.Abs(r.Path)
	path, _ = filepath.EvalSymlinks(path)
	return filepath.Dir(filepath.Dir(path)) + "/"
}

func (r Runner) generalise(plan Plan, u Unit) Recipe {
	names := map[string]string{u.Source: anySource, filepath.Base(u.Source): anyName, "-cuid=" + u.ID: "-cuid=" + anyID, u.Output: anyOutput}
	llvm := r.LLVMRoot()
	general := func(word string) string {
		if name, found := names[word]; found {
			return name
		}
		if rest, inside := strings.CutPrefix(word, llvm); inside {
			return anyLLVM + rest
		}
		return strings.ReplaceAll(word, r.Dir, anyDir)
	}
	recipe := Recipe{Args: mapped(plan.Args, general)}
	for _, job := range plan.Jobs {
		recipe.Jobs = append(recipe.Jobs, mapped(job, general))
	}
	return recipe
}

// Follow returns the plan for these arguments, if they are the recipe's with the names of u. The recipe may be nil.
func (r Runner) Follow(recipe *Recipe, u Unit, args []string) (Plan, bool) {
	if recipe == nil {
		return Plan{}, false
	}
	special := strings.NewReplacer(anySource, u.Source, anyName, filepath.Base(u.Source), anyID, u.ID, anyOutput, u.Output, anyDir, r.Dir, anyLLVM, r.LLVMRoot()).Replace
	plan := Plan{Args: mapped(recipe.Args, special)}
	for _, job := range recipe.Jobs {
		plan.Jobs = append(plan.Jobs, mapped(job, special))
	}
	return plan, slices.Equal(plan.Args, args)
}

func mapped(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}
