package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/project"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

const moduleFile = "MODULE.bazel"

// workspace returns the Bazel workspace that the user stands in, or else where the user stands.
func (in *invocation) workspace() (dir string, found bool) {
	if in.module.Workspace != "" {
		return in.module.Workspace, true
	}
	for dir := in.Dir; ; dir = filepath.Dir(dir) {
		for _, marker := range []string{moduleFile, "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"} {
			if info, err := os.Stat(filepath.Join(dir, marker)); err == nil && !info.IsDir() {
				return dir, true
			}
		}
		if dir == filepath.Dir(dir) {
			return in.Dir, false
		}
	}
}

func (in *invocation) update(path string, edit func([]byte) ([]byte, error)) error {
	changed, err := project.Update(path, edit)
	if err == nil {
		fmt.Fprintf(in.Stderr, map[bool]string{true: "Updated %s.\n", false: "%s is up to date.\n"}[changed], path)
	}
	return err
}

func defineInit(flags *pflag.FlagSet) action {
	local := flags.String("rules-rocm", "", "take rules_rocm from the checkout or unpacked release in `DIR`, not from a registry")
	return func(in *invocation) (err error) {
		source := in.path(*local)
		if _, err := os.Stat(filepath.Join(source, "rocm", "extensions.bzl")); source != "" && err != nil {
			return fmt.Errorf("--rules-rocm names %s, which holds no rules_rocm. Name the directory with its %s", source, moduleFile)
		}
		var targets []string
		if in.flags.Targets != "" {
			if targets, err = in.targetsToPin(); err != nil {
				return err
			}
		}
		workspace, _ := in.workspace()
		path := filepath.Join(workspace, moduleFile)
		module, err := project.ReadModule(path)
		if err != nil {
			return err
		}
		if source != "" && !filepath.IsAbs(*local) && !strings.HasPrefix(*local, "~") {
			source = fromWorkspace(workspace, source)
		}
		setUp := func(content []byte) ([]byte, error) {
			return project.InitModule(path, content, Version, source, module[1:]...)
		}
		if targets == nil {
			err = in.update(path, setUp)
		} else {
			err = in.pinModule(module, targets, setUp)
		}
		if err != nil {
			return err
		}
		if source == "" && in.module.Workspace == "" {
			fmt.Fprintln(in.Stderr, "If your registry has no rules_rocm, run this again with --rules-rocm DIR.")
		}
		fmt.Fprint(in.Stderr, "Next, load hip_binary or hip_library from @rules_rocm//rocm:defs.bzl in a BUILD file.\n"+
			"`bazel run @rules_rocm//rocm:configure -- doctor` checks the install, and `-- pin --amdgpu-targets=LIST` sets the GPUs.\n")
		return nil
	}
}

// fromWorkspace returns path as others can use it too. Bazel starts from where the workspace really lies.
func fromWorkspace(workspace, path string) string {
	resolve := host.New("", nil).Real
	// Both are absolute, so there is a relative path.
	relative, _ := filepath.Rel(resolve(workspace), filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path)))
	return relative
}
