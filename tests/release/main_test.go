// Package release tests the ways to get rules_rocm, and what earlier releases promised.
package release

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
