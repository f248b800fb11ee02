package clang

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Plan is what the driver would do.
type Plan struct {
	Jobs []Job
	// Warnings are the driver's own.
	Warnings string
	// Configuration are the configuration files that it has read, less those that they pull in.
	Configuration []string
}

// Refusal is the error for a call that the driver does not accept. It holds the driver's messages.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Plan asks the driver what it would do with these arguments.
func (r Runner) Plan(args []string) (Plan, error) {
	r.Verbose = false
	printed, err := r.Capture(slices.Concat(Job{r.Path, "-###", "--driver-mode=g++"}, args), "")
	jobs, lines := parseJobs(printed)
	messages := func(kinds ...string) string {
		var text strings.Builder
		for _, line := range lines {
			if slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(line, kind) }) {
				text.WriteString(line + "\n")
			}
		}
		return text.String()
	}
	// The status says nothing: up to clang 16 it is 0 after an error.
	if messages("error: ") != "" {
		return Plan{}, Refusal(strings.TrimSpace(messages("error: ", "note: ")))
	}
	if err != nil || len(jobs) == 0 {
		return Plan{}, errors.Join(fmt.Errorf("%s does not say what it would run:\n%s", r.Path, strings.TrimSpace(printed)), err)
	}
	plan := Plan{Jobs: r.reproducible(jobs, args), Warnings: messages("warning: ")}
	for _, line := range lines {
		if file, isFile := strings.CutPrefix(line, "Configuration file: "); isFile {
			plan.Configuration = append(plan.Configuration, file)
		}
	}
	return plan, nil
}

// reproducible names the temporary files that the driver has made up at random by their order. Where a job
// records the command line, it names the compiler as the action does: an archive's real path differs between checkouts.
func (r Runner) reproducible(jobs []Job, args []string) []Job {
	temporary := regexp.MustCompile(regexp.QuoteMeta(r.Dir) + `/[^,]*`)
	var madeUp []string
	rename := func(path string) string {
		if slices.Contains(args, path) {
			return path
		}
		if !slices.Contains(madeUp, path) {
			madeUp = append(madeUp, path)
		}
		return fmt.Sprintf("%s/step%d%s", r.Dir, slices.Index(madeUp, path), filepath.Ext(path))
	}
	for _, job := range jobs {
		for i := 1; i < len(job); i++ {
			if job[i-1] == "-record-command-line" || job[i-1] == "-dwarf-debug-flags" {
				job[i] = strings.Replace(job[i], strings.ReplaceAll(job[0], " ", `\ `), r.Path, 1)
			} else {
				job[i] = temporary.ReplaceAllStringFunc(job[i], rename)
			}
		}
	}
	return jobs
}
