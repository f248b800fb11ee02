package version

import (
	"fmt"
	"regexp"
	"strings"
)

// Requirement is a name, alone or with a bound: "hipblas", "rocm>=6.2".
type Requirement struct {
	Name     string
	operator string
	bound    string
}

var requirement = regexp.MustCompile(`^([a-z][a-z0-9_-]*)\s*(?:(>=|<|==)\s*(\d{1,9}(?:\.\d{1,9}){0,2}))?$`)

// ParseRequirement reads one requirement, in any letter case and with any spacing.
func ParseRequirement(text string) (Requirement, error) {
	match := requirement.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return Requirement{}, fmt.Errorf("%q is not a requirement", text)
	}
	return Requirement{match[1], match[2], match[3]}, nil
}

func (r Requirement) String() string { return r.Name + r.operator + r.bound }

// Allows reports whether v is within the bound. "==6.2" allows every 6.2.x.
// An unknown version is within no bound.
func (r Requirement) Allows(v Version) bool {
	if r.operator == "" {
		return true
	}
	if !v.Known() {
		return false
	}
	bound, parts := Parse(r.bound)
	switch r.operator {
	case ">=":
		return v.Compare(bound) >= 0
	case "<":
		return v.Compare(bound) < 0
	}
	return v.Major == bound.Major && (parts < 2 || v.Minor == bound.Minor) && (parts < 3 || v.Patch == bound.Patch)
}
