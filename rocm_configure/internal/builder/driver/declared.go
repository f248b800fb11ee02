package driver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// undeclared returns those of read whose changes Bazel would miss. trusted are further files, and directories of them.
func (e *Env) undeclared(read []string, trusted ...string) ([]string, error) {
	if len(read) == 0 || e.ToolList == "" {
		return nil, nil
	}
	headers, err := files.ReadList(e.HeaderList)
	ofTools, toolsErr := files.ReadList(e.ToolList)
	return files.NotAmong(read, slices.Concat(headers, ofTools, e.Inputs, e.Translations, trusted, []string{e.CompatDir, e.Dir, os.DevNull})), errors.Join(err, toolsErr)
}

// CheckHeaders fails if a job has read a header whose changes Bazel would miss, as the C++ rules do. Like them, it
// takes the system's headers on trust. trusted are the source, and its directory.
func (e *Env) CheckHeaders(job clang.Job, read []string, trusted ...string) error {
	system := slices.DeleteFunc(job.Values("-internal-isystem", "-internal-externc-isystem"), func(dir string) bool { return !filepath.IsAbs(dir) })
	system = append(system, e.Compat.SystemDirs...)
	missed, err := e.undeclared(read, slices.Concat(trusted, system)...)
	if len(missed) > 0 {
		return fmt.Errorf("%s reads files that %s does not declare, so Bazel would not see them change:\n  %s\n"+
			"Add them to its srcs or hdrs, or to those of a library in its deps. For a directory outside the workspace, use new_local_repository",
			trusted[0], e.Label, strings.Join(missed, "\n  "))
	}
	return err
}
