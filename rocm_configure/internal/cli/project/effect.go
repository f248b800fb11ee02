package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
)

// Setting is a value, and the place that gives it.
type Setting struct{ Value, Where string }

// Effect is what Bazel's options and environment make of the settings that beat MODULE.bazel.
type Effect struct {
	// Flag is @rules_rocm//rocm:amdgpu_targets. Targets is the variable.
	Flag, Targets Setting
}

// Commands are those of Bazel's that a pin must hold for.
var Commands = []string{"build", "test", "run"}

// Effects returns what counts in `bazel command --config=config`, for that version of Bazel. config may be empty.
// Where the version is too, it returns what counts before Bazel 9, and then what counts from it.
func (rc *RC) Effects(bazel, command, config string, getenv func(string) string) ([]Effect, error) {
	// Bazel takes all lines of one of these before any of the next, whatever their order in the files.
	e := expansion{rc: rc, commands: slices.Compact([]string{"always", "common", "build", command})}
	err := e.add("", nil)
	// This option stands for --config=linux.
	if on, i := e.lastSwitch("enable_platform_specific_config"); on && err == nil {
		rest := slices.Clone(e.options[i:])
		e.options = e.options[:i]
		err = e.add(":linux", nil)
		e.options = append(e.options, rest...)
	}
	if config != "" && err == nil {
		err = e.add(":"+config, nil)
	}
	var effects []Effect
	for _, flags := range e.variableFlags(bazel) {
		effects = append(effects, Effect{e.flag(), e.variable(variables.Targets, flags, getenv)})
	}
	return effects, err
}

// variableFlags returns each way in which that Bazel may set a repository rule's variables: the flags, the weakest first.
func (e *expansion) variableFlags(bazel string) [][]string {
	both, one := []string{"--action_env", "--repo_env"}, []string{"--repo_env"}
	ignores, given := e.lastSwitch("incompatible_repo_env_ignores_action_env")
	switch v, _ := version.Parse(bazel); {
	case given >= 0 && ignores, given < 0 && v.Major >= 9:
		return [][]string{one}
	case given >= 0, v.Known():
		return [][]string{both}
	}
	return [][]string{both, one}
}

// expansion is the options of one command line, with each --config replaced by what it stands for.
type expansion struct {
	rc       *RC
	commands []string
	options  []option
}

func (e *expansion) add(suffix string, outer []string) error {
	for _, command := range e.commands {
		for _, o := range e.rc.options[command+suffix] {
			if e.options = append(e.options, o); len(e.options) > maxOptions {
				return fmt.Errorf("%s: the configs expand to more than the limit of %d options", o.where, maxOptions)
			}
			if o.name != "--config" {
				continue
			}
			if slices.Contains(outer, o.value) {
				return fmt.Errorf("%s: the config %s includes itself", o.where, o.value)
			}
			if err := e.add(":"+o.value, append(outer, o.value)); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastSwitch returns the value of a Boolean option and its place, which is -1 if it is not given.
func (e *expansion) lastSwitch(name string) (on bool, place int) {
	for i, o := range slices.Backward(e.options) {
		switch {
		case o.name == "--no"+name, o.name == "--"+name && variables.IsFalse(o.value):
			return false, i
		case o.name == "--"+name:
			return true, i
		}
	}
	return false, -1
}

func (e *expansion) flag() (last Setting) {
	// A module may give rules_rocm any name.
	isOurs := func(label string) bool {
		return strings.HasPrefix(label, "@") && strings.HasSuffix(label, "//rocm:"+targetsAttribute)
	}
	aliases := map[string]string{}
	for _, o := range e.options {
		if name := strings.TrimPrefix(o.name, "--"); isOurs(cmp.Or(aliases[name], name)) {
			last = Setting{strings.TrimSpace(o.value), o.name + " at " + o.where}
		} else if alias, label, _ := strings.Cut(o.value, "="); name == "flag_alias" {
			aliases[alias] = label
		}
	}
	return last
}

// variable returns what a repository rule sees. A later one of flags beats an earlier one, wherever each stands.
func (e *expansion) variable(name string, flags []string, getenv func(string) string) Setting {
	inherited := Setting{getenv(name), name + " in the environment"}
	last := inherited
	for _, flag := range flags {
		for _, o := range e.options {
			switch value, assigns := strings.CutPrefix(o.value, name+"="); {
			case o.name != flag:
			case assigns:
				last = Setting{strings.TrimSpace(value), flag + "=" + name + " at " + o.where}
			case o.value == name && flag == "--repo_env":
				last = Setting{inherited.Value, flag + "=" + name + " at " + o.where}
			case o.value == "="+name:
				last = Setting{"", flag + "==" + name + " at " + o.where}
			}
		}
	}
	return last
}
