// Package finding answers which ROCm a build uses. The packages below it do the work.
package finding

import (
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/stored"
)

// Install returns the stored folder that s names, or else what the probe finds on the host.
func Install(h *host.Host, s *settings.Settings) *install.Install {
	if s.Generated.Text != "" {
		return stored.Read(h, s)
	}
	return probe.Run(h, s)
}
