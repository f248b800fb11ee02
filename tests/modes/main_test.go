// Package modes holds the HIP rules to the C++ rules in each of Bazel's modes.
package modes

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
