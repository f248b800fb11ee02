// Package rules tests the rules' attributes, actions and providers.
package rules

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
