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
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen/repodir"
)

func defineGenerate(flags *pflag.FlagSet) action {
	out := flags.String("out", "", "write into `DIR`, which must be new, empty, or from an earlier run")
	check := flags.Bool("check", false, "write nothing; show what would change, and fail if anything would; without --out, in the directory that the build uses")
	return func(in *invocation) error {
		dir, s := in.path(*out), in.settings()
		if dir == "" && *check {
			dir = in.directoryOfBuild(s)
		}
		if dir == "" {
			return usageError("generate needs --out DIR. Only --check can do without, where the build uses a stored directory.")
		}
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

// directoryOfBuild returns the stored directory that the build uses, or "". As in the build, its targets count where s has none.
func (in *invocation) directoryOfBuild(s *settings.Settings) string {
	// The flags say what to compare the directory with, and would hide it.
	dir := settings.Read(in.host, settings.Flags{}, in.module, in.Dir).Generated.Text
	if !filepath.IsAbs(dir) {
		return ""
	}
	if manifest, _ := repodir.Manifest(dir); s.Targets.Text == "" {
		s.Targets = settings.Value{Text: strings.Join(manifest.Targets, ","), Source: dir}
	}
	return dir
}

func (in *invocation) checkDirectory(dir string, files []repogen.File) error {
	changes, err := repodir.Diff(dir, files)
	if err != nil || changes == "" {
		return err
	}
	fmt.Fprint(in.Stdout, changes)
	return fmt.Errorf("%s is out of date. Run `generate --out %[1]s` with the same settings", dir)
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
