package main

import (
	"fmt"
	"math"
	"time"
)

// figure is one result, and what it should be.
type figure struct {
	what  string
	value float64
	unit  string
	bound bound
	// detail shows what value was worked out from.
	detail string
}

type bound struct {
	limit   float64
	isFloor bool
}

func atLeast(limit float64) bound { return bound{limit, true} }

func atMost(limit float64) bound { return bound{limit, false} }

// untargeted is for a figure that is only reported.
var untargeted = atMost(math.Inf(1))

// ratio is a's time as a multiple of b's.
func ratio(what string, a, b measurement, target bound) figure {
	const precision = 10 * time.Microsecond
	return figure{what, a.Time.Seconds() / b.Time.Seconds(), "x", target, fmt.Sprintf("%v / %v", a.Time.Round(precision), b.Time.Round(precision))}
}

func memory(what string, m measurement, target bound) figure {
	return figure{what: what, value: float64(m.PeakBytes) / 1e6, unit: " MB", bound: target}
}

func (f figure) met() bool {
	if f.bound.isFloor {
		return f.value >= f.bound.limit
	}
	return f.value <= f.bound.limit
}

func (f figure) String() string {
	verdict, relation := "MISSED", "at most"
	if f.met() {
		verdict = "ok"
	}
	if f.bound.isFloor {
		relation = "at least"
	}
	target := fmt.Sprintf("%s %g%s", relation, f.bound.limit, f.unit)
	if f.bound == untargeted {
		verdict, target = "", "no target"
	}
	return fmt.Sprintf("%-6s  %-44s %10s  %-16s %s", verdict, f.what, fmt.Sprintf("%.2f%s", f.value, f.unit), target, f.detail)
}
