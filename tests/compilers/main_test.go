// Package compilers holds the HIP rules to each clang: its driver, its options and its split compiles.
package compilers

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
