package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/output/project"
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
			return fmt.Errorf("--rules-rocm names %s, which holds no rules_rocm. Name the folder with its %s", source, moduleFile)
		}
		var targets []string
		if in.flags.Targets != "" {
			if targets, err = in.targetsToPin(); err != nil {
				return err
			}
		}
		workspace, _ := in.workspace()
		path := filepath.Join(workspace, moduleFile)
		err = in.update(path, func(content []byte) ([]byte, error) {
			content, err := project.InitModule(path, content, Version, source)
			if err != nil || targets == nil {
				return content, err
			}
			return project.PinModule(path, content, targets)
		})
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

func definePin(flags *pflag.FlagSet) action {
	config := flags.String("config", "", "pin for --config=`NAME` in .bazelrc, not in "+moduleFile)
	bazelrc := flags.String("bazelrc", "", "pin in `FILE`, not in "+moduleFile)
	return func(in *invocation) error {
		if flags.Changed("config") && *config == "" {
			return usageError("--config needs a name.")
		}
		workspace, found := in.workspace()
		if !found && *bazelrc == "" {
			return fmt.Errorf("%s is in no Bazel workspace. Go into one, or make one with `rocm_configure init`", in.Dir)
		}
		targets, err := in.targetsToPin()
		if err != nil {
			return err
		}
		path := filepath.Join(workspace, moduleFile)
		edit := func(content []byte) ([]byte, error) { return project.PinModule(path, content, targets) }
		if *config != "" || *bazelrc != "" {
			if path = in.path(*bazelrc); path == "" {
				path = filepath.Join(workspace, ".bazelrc")
			}
			edit = func(content []byte) ([]byte, error) { return project.PinBazelrc(path, content, *config, targets) }
		}
		if err := in.update(path, edit); err != nil {
			return err
		}
		_, err = fmt.Fprintln(in.Stdout, strings.Join(targets, ","))
		return err
	}
}

// targetsToPin returns the given or detected targets. With no install, only their spelling is checked.
func (in *invocation) targetsToPin() ([]string, error) {
	s := in.settings()
	found := probe.Run(in.host, s)
	targets, diagnostics := found.Targets.Selected, found.Diagnostics.Urgent()
	if s.Off && in.flags.Targets != "" {
		s.Targets = settings.Value{Text: in.flags.Targets, Source: "--amdgpu-targets"}
	}
	if !found.Found() && !diagnostics.Failed() && s.Targets.Text != "" {
		targets, diagnostics = in.resolveWithoutInstall(s.Targets.Text, s.Targets.Source)
	}
	if err := in.tell(diagnostics); err != nil {
		return nil, err
	}
	if len(targets) == 0 {
		return nil, errors.New("there is nothing to pin: no targets are given, and this host has no GPU that a ROCm here can compile for. " +
			"Pass --amdgpu-targets=LIST, such as gfx90a,gfx942")
	}
	return gpu.Names(targets), nil
}
