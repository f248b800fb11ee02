package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag/secret"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// These follow the name of @rules_rocm//rocm:configure to give those of the files with its Context.
const (
	contextSuffix  = ".context.json"
	selectedSuffix = ".install"
)

// Context is the settings of a build, kept for `bazel run`, which passes neither MODULE.bazel nor --repo_env.
type Context struct {
	// Bazel is its version.
	Bazel string `json:"bazel"`
	// Installs has the settings of each install, by its name.
	Installs map[string]settings.Module `json:"installs"`
	// Selected is the value of --@rules_rocm//rocm:install.
	Selected string `json:"-"`
	// Variables has each variable that the build can read, and nil for one that is not set there.
	Variables map[string]*string `json:"variables"`
}

func (s *step) writeContext() error {
	c := Context{Bazel: s.Bazel, Installs: s.Installs, Variables: map[string]*string{}}
	for name, module := range c.Installs {
		module.URLs = secret.HideInURLs(module.URLs)
		c.Installs[name] = module
	}
	for _, name := range variables.OfProbe() {
		c.Variables[name] = nil
		if value, set := s.host.LookupEnv(name); set {
			value = settings.WithoutSecret(name, value)
			c.Variables[name] = &value
		}
	}
	return files.WriteJSON(filepath.Join(s.Dir, "context.json"), c)
}

// ReadContext returns the context that lies beside program. It is empty outside Bazel.
func ReadContext(program string) (Context, error) {
	var c Context
	if err := files.ReadJSON(program+contextSuffix, &c); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	} else if err != nil {
		return c, err
	}
	selected, err := os.ReadFile(program + selectedSuffix)
	c.Selected = string(selected)
	return c, err
}

// Module returns the settings of the install that the flag --install names, or else of the one that the build selects.
func (c Context) Module(flag string) (settings.Module, error) {
	name := cmp.Or(strings.ToLower(strings.TrimSpace(flag)), c.Selected, settings.DefaultInstall)
	if module, known := c.Installs[name]; known || name == settings.DefaultInstall {
		return module, nil
	}
	if c.Installs == nil {
		return settings.Module{}, fmt.Errorf("--install names %q, but only Bazel reads the installs in MODULE.bazel. Run this as `bazel run @rules_rocm//rocm:configure`", flag)
	}
	return settings.Module{}, fmt.Errorf("--install names %q, which the root module does not declare with rocm.install. Choose from: %s",
		flag, strings.Join(slices.Sorted(maps.Keys(c.Installs)), ", "))
}

// Overlay returns lookupEnv with the build's variables on top.
func (c Context) Overlay(lookupEnv func(string) (string, bool)) func(string) (string, bool) {
	return func(name string) (string, bool) {
		switch value, kept := c.Variables[name]; {
		case !kept:
			return lookupEnv(name)
		case value == nil:
			return "", false
		default:
			return *value, true
		}
	}
}
