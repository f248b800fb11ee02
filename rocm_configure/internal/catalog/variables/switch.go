package variables

import (
	"slices"
	"strings"
)

// FalseWords switch a variable off, in any letter case.
var FalseWords = []string{"0", "false", "no", "off"}

// IsFalse reports whether value switches something off.
func IsFalse(value string) bool { return slices.Contains(FalseWords, strings.ToLower(value)) }

// IsTrue reports whether value switches something on.
func IsTrue(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(value))
}
