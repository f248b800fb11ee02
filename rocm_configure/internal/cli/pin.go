package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/project"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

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
		module, err := project.ReadModule(filepath.Join(workspace, moduleFile))
		switch {
		case err != nil:
		case *config == "" && *bazelrc == "":
			err = in.pinModule(module, targets, nil)
		default:
			err = in.pinBazelrc(targets, cmp.Or(in.path(*bazelrc), filepath.Join(workspace, ".bazelrc")), *config)
		}
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(in.Stdout, strings.Join(targets, ","))
		return err
	}
}

// pinModule sets the targets in each file of the module that has them. setUp, if given, edits MODULE.bazel first.
func (in *invocation) pinModule(module project.Module, targets []string, setUp func([]byte) ([]byte, error)) error {
	if in.module.IsNamed() {
		return fmt.Errorf("nothing is pinned, because only rocm.configure can be edited, and %s is selected. "+
			"Set its amdgpu_targets by hand, pin with --config=NAME, or pass --install=%s", in.module.Tag(), settings.DefaultInstall)
	}
	rc, err := in.readRC(project.File{})
	if err == nil {
		err = in.checkPin(rc, "", targets, false)
	}
	pinned := module.FilesToPin()
	for i := 0; i < len(module) && err == nil; i++ {
		path, setsUp := module[i].Path, i == 0 && setUp != nil
		if !setsUp && !slices.Contains(pinned, path) {
			continue
		}
		err = in.update(path, func(content []byte) (_ []byte, err error) {
			if setsUp {
				content, err = setUp(content)
			}
			if err == nil && slices.Contains(pinned, path) {
				content, err = project.PinModule(path, content, targets, module.Others(path)...)
			}
			module[i].Content = content
			return content, err
		})
	}
	return err
}

func (in *invocation) pinBazelrc(targets []string, path, config string) error {
	automatic := true
	err := in.update(path, func(content []byte) ([]byte, error) {
		content, err := project.PinBazelrc(path, content, config, targets)
		if err != nil {
			return nil, err
		}
		draft := project.File{Path: path, Content: content}
		rc, err := in.readRC(draft)
		if err == nil && !rc.ReadDraft {
			automatic = false
			rc, err = in.readRC(draft, path)
		}
		if err != nil {
			return nil, err
		}
		return content, in.checkPin(rc, config, targets, true)
	})
	if err == nil && !automatic {
		fmt.Fprintf(in.Stderr, "No rc file imports it, so the pin counts only with `bazel --bazelrc=%s`.\n", path)
	}
	return err
}

// userVariable returns a variable of the user's shell, whatever the build has for it.
func (in *invocation) userVariable(name string) string {
	return host.New("", in.LookupEnv).Getenv(name)
}

// readRC reads the files that Bazel reads by itself, and then more.
func (in *invocation) readRC(draft project.File, more ...string) (*project.RC, error) {
	workspace, _ := in.workspace()
	paths := []string{in.host.Rooted("/etc/bazel.bazelrc"), filepath.Join(workspace, ".bazelrc")}
	if home := in.userVariable(variables.Home); home != "" {
		paths = append(paths, filepath.Join(home, ".bazelrc"))
	}
	rc, err := project.ReadRC(workspace, append(paths, more...), draft)
	if err != nil {
		return nil, fmt.Errorf("%w. Bazel cannot read that either. Nothing is changed: correct it, and run this again", err)
	}
	return rc, nil
}

// checkPin fails unless each of Bazel's commands would build for targets. inRC tells where the pin is.
func (in *invocation) checkPin(rc *project.RC, config string, targets []string, inRC bool) error {
	for _, command := range project.Commands {
		effects, err := rc.Effects(in.bazel, command, config, in.userVariable)
		if err != nil {
			return fmt.Errorf("%w. Nothing is changed: correct that, and run this again", err)
		}
		if config != "" {
			command += " --config=" + config
		}
		for _, effect := range effects {
			if err := in.checkEffect(effect, targets, inRC); err != nil {
				return fmt.Errorf("nothing is pinned, because `bazel %s` %w", command, err)
			}
		}
	}
	return nil
}

func (in *invocation) checkEffect(effect project.Effect, targets []string, inRC bool) error {
	winner := effect.Targets
	switch {
	case effect.Flag.Value != "":
		winner = effect.Flag
	case winner.Value == "" && !inRC:
		return nil
	}
	listed, problems := in.resolveWithoutInstall(winner.Value, winner.Where)
	if problems.Failed() || !slices.Equal(slices.Sorted(slices.Values(gpu.Names(listed))), slices.Sorted(slices.Values(targets))) {
		return fmt.Errorf("would take its targets from %s, which gives %q. Remove or correct that setting, or pin under a config of its own with --config=NAME",
			winner.Where, winner.Value)
	}
	return nil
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
