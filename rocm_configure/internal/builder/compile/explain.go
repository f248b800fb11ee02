package compile

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// ExplainSplit says in one line why some compiles of a target save nothing after an edit. Its output is empty.
type ExplainSplit struct {
	// Reports are those of the target's back ends, and Obstacles the reasons that the rules know of.
	Reports   []string `flag:"report"`
	Obstacles []string `flag:"obstacle"`
}

// Run prints nothing where all compiles are split.
func (a *ExplainSplit) Run(e *driver.Env) error {
	for _, report := range a.Reports {
		var done progress
		if err := files.ReadJSON(report, &done); err != nil {
			return err
		}
		if done.Obstacle != "" && !slices.Contains(a.Obstacles, done.Obstacle) {
			a.Obstacles = append(a.Obstacles, done.Obstacle)
		}
	}
	const most = 3
	if len(a.Obstacles) > most {
		a.Obstacles = append(a.Obstacles[:most], fmt.Sprint(len(a.Obstacles)-most, " more"))
	}
	if len(a.Obstacles) > 0 {
		explain(e, strings.Join(a.Obstacles, "; "))
	}
	return os.WriteFile(e.Output, nil, 0o666)
}

func explain(e *driver.Env, obstacle string) {
	fmt.Fprintf(e.Messages, "%s runs the back end even after an edit that changes no code: %s.\n", e.Label, obstacle)
}
