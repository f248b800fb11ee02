// Package configure tests how a build finds ROCm, and the commands under Bazel.
package configure

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
