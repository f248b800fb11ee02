// Package linking tests how programs link and find the libraries.
package linking

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
