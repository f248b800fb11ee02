package bridge

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag/secret"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// contextSuffix follows the name of @rules_rocm//rocm:configure to give that of its Context.
const contextSuffix = ".context.json"

// Context is the settings of a build, kept for `bazel run`, which passes neither MODULE.bazel nor --repo_env.
type Context struct {
	Module settings.Module `json:"module"`
	// Variables has each variable that the build can read, and nil for one that is not set there.
	Variables map[string]*string `json:"variables"`
}

func (s *step) writeContext() error {
	c := Context{Module: s.Module, Variables: map[string]*string{}}
	c.Module.URLs = secret.HideInURLs(c.Module.URLs)
	for _, name := range variables.OfProbe() {
		c.Variables[name] = nil
		if value, set := s.host.LookupEnv(name); set {
			value = settings.WithoutSecret(name, value)
			c.Variables[name] = &value
		}
	}
	content, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir, "context.json"), content, 0o666)
}

// ReadContext returns the context that lies beside program. It is empty outside Bazel.
func ReadContext(program string) (Context, error) {
	var c Context
	content, err := os.ReadFile(program + contextSuffix)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return c, err
	case json.Unmarshal(content, &c) != nil:
		return c, errMismatch
	}
	return c, nil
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
