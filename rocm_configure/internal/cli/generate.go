package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen/repodir"
)

func defineGenerate(flags *pflag.FlagSet) action {
	out := flags.String("out", "", "write into `DIR`, which must be new, empty, or from an earlier run")
	check := flags.Bool("check", false, "write nothing; show what would change, and fail if anything would")
	return func(in *invocation) error {
		if *out == "" {
			return usageError("generate needs --out DIR.")
		}
		dir, s := in.path(*out), in.settings()
		if s.Archive != nil {
			return errors.New(s.Archive.Source + " pins an archive. It is the same for everyone already, and a directory could not link to where Bazel unpacks it. " +
				"To generate for an install of this host, pass --rocm-path")
		}
		found := probe.Run(in.host, s)
		messages := found.Diagnostics.Urgent()
		if !found.Found() {
			messages = found.Diagnostics
		}
		if err := in.tell(messages); err != nil {
			return err
		}
		if !found.Found() && !s.Off && repodir.HoldsROCm(dir) {
			return fmt.Errorf("%s is left untouched: it was generated for a ROCm, and there is none here. "+
				"Run this where ROCm is installed, or set %s to store that it is off", dir, s.FormatEnvSetting(variables.Need, "0"))
		}
		// The directory is for other machines too, where `native` must not mean this one's GPUs.
		found.Targets.Detected = nil
		files := repogen.Repository(found, dir)
		if *check {
			return in.checkDirectory(dir, files)
		}
		if err := repodir.Replace(dir, files); err != nil {
			return err
		}
		fmt.Fprintf(in.Stderr, "Wrote %s.\n", dir)
		in.adviseIgnoring(dir)
		return nil
	}
}

func (in *invocation) checkDirectory(dir string, files []repogen.File) error {
	changes, err := repodir.Diff(dir, files)
	if err != nil || changes == "" {
		return err
	}
	fmt.Fprint(in.Stdout, changes)
	return fmt.Errorf("%s is out of date. Run this again without --check", dir)
}

// adviseIgnoring speaks up where Bazel would take the directory for packages of the workspace.
func (in *invocation) adviseIgnoring(dir string) {
	workspace, found := in.workspace()
	relative, err := filepath.Rel(workspace, dir)
	if !found || err != nil || !filepath.IsLocal(relative) {
		return
	}
	ignored, _ := os.ReadFile(filepath.Join(workspace, ".bazelignore"))
	if !slices.ContainsFunc(strings.Fields(string(ignored)), func(line string) bool { return strings.HasPrefix(relative+"/", filepath.Clean(line)+"/") }) {
		fmt.Fprintf(in.Stderr, "To build with it, add the line %s to .bazelignore, and generated_dir = %[1]q to %s.\n", relative, in.module.Tag())
	}
}
