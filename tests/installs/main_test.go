// Package installs tests pinned archives, locks, several installs, and models of AMD's layouts.
package installs

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
