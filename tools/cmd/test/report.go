package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const modulePrefix = "github.com/rules-rocm/rules_rocm/"

// event is a line of `go test -json`.
type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

type counts struct{ passed, failed, skipped int }

func (c counts) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", c.passed, c.failed, c.skipped)
}

// pending is a test or a package that has not ended.
type pending struct {
	output                      strings.Builder
	hasSubtests, hasFailedChild bool
}

// report shows progress and failures, and counts results. A test with subtests, like a package,
// counts only where it fails and none of them did.
type report struct {
	counts
	out io.Writer
	// running is by package, then by test. The package itself has the empty name.
	running map[string]map[string]*pending
}

func newReport(out io.Writer) *report {
	return &report{out: out, running: map[string]map[string]*pending{}}
}

func (r *report) read(events io.Reader) error {
	lines := bufio.NewReader(events)
	for {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) == nil {
			r.add(e)
		} else {
			fmt.Fprintf(r.out, "%s", line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (r *report) add(e event) {
	switch e.Action {
	case "build-output":
		fmt.Fprint(r.out, e.Output)
	case "output":
		if !strings.HasPrefix(e.Output, "=== ") {
			r.find(e.Package, e.Test).output.WriteString(e.Output)
		}
	case "run":
		r.find(e.Package, e.Test)
	case "pass", "fail", "skip":
		if e.Test == "" {
			r.endPackage(e)
		} else {
			r.endTest(e)
		}
	}
}

func (r *report) find(pkg, test string) *pending {
	if r.running[pkg] == nil {
		r.running[pkg] = map[string]*pending{"": {}}
	}
	if r.running[pkg][test] == nil {
		r.running[pkg][test] = &pending{}
	}
	return r.running[pkg][test]
}

func (r *report) endTest(e event) {
	test := r.find(e.Package, e.Test)
	delete(r.running[e.Package], e.Test)
	for name, parent := range r.running[e.Package] {
		if name == "" || strings.HasPrefix(e.Test, name+"/") {
			parent.hasSubtests = true
			parent.hasFailedChild = parent.hasFailedChild || e.Action == "fail"
		}
	}
	switch {
	case e.Action == "fail" && !test.hasFailedChild:
		r.failed++
	case e.Action == "pass" && !test.hasSubtests:
		r.passed++
	case e.Action == "skip" && !test.hasSubtests:
		r.skipped++
	}
	if e.Action != "pass" {
		fmt.Fprint(r.out, test.output.String())
	} else if isEndToEnd(e.Package) && !strings.Contains(e.Test, "/") {
		fmt.Fprintf(r.out, "  ok %s (%.1fs)\n", e.Test, e.Elapsed)
	}
}

func (r *report) endPackage(e event) {
	switch e.Action {
	case "pass":
		fmt.Fprintf(r.out, "ok   %s (%.1fs)\n", strings.TrimPrefix(e.Package, modulePrefix), e.Elapsed)
	case "fail":
		if !r.find(e.Package, "").hasFailedChild {
			r.failed++
		}
		// A time-out or a crash leaves tests unfinished, and its trace in their output.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(r.running[e.Package]))) {
			fmt.Fprint(r.out, r.find(e.Package, name).output.String())
		}
	}
	delete(r.running, e.Package)
}

func isEndToEnd(pkg string) bool { return strings.HasPrefix(pkg+"/", modulePrefix+"tests/") }
