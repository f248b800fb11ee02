// Package cli is the command line of rocm_configure.
package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag/secret"
)

// Version is the release of rules_rocm, as MODULE.bazel has it.
const Version = "0.1.0"

const (
	statusFine   = 0
	statusFailed = 1
	statusUsage  = 2
)

// Process is what the program was started with. Args has the program's name first.
type Process struct {
	Args           []string
	Dir            string
	LookupEnv      func(string) (string, bool)
	Stdout, Stderr io.Writer
	// Sources are those that the program was built from.
	Sources fs.FS
}

type command struct {
	name, operands, summary string
	// define adds the command's own flags, and returns what runs it.
	define func(*pflag.FlagSet) action
}

type action func(*invocation) error

var commands = []command{
	{"probe", "", "Show what was found, and where each answer came from", defineProbe},
	{"doctor", "", "Say what will break, why, and the fix", defineDoctor},
	{"generate", "", "Write the Bazel repository into a directory", defineGenerate},
	{"inspect", " FILE...", "List the GPU targets, rpaths and kernels of binaries", defineInspect},
	{"init", "", "Add rules_rocm to MODULE.bazel", defineInit},
	{"pin", "", "Record the GPU targets in MODULE.bazel or .bazelrc", definePin},
	{"lock", "", "Record the ROCm packages that a build needs in a lock file", defineLock},
	{"env", "", "Hand the same configuration to a nested build", defineEnv},
	{"version", "", "Show the version of this program, or of ROCm", defineVersion},
}

// usageError is an error in the command line itself.
type usageError string

func (e usageError) Error() string { return string(e) }

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// Run runs the program, and returns its exit status.
func Run(p Process) int {
	p.Args = append([]string{startedAs(p.Args[0])}, p.Args[1:]...)
	if status, played := playRole(p); played {
		return status
	}
	// An error may quote any argument, such as a URL that was given to the wrong flag.
	var usage usageError
	switch err := runCommand(p); {
	case err == nil:
		return statusFine
	case errors.As(err, &usage):
		fmt.Fprintf(p.Stderr, "rocm_configure: %v\nSee `rocm_configure --help`.\n", secret.HideInText(err.Error()))
		return statusUsage
	case !errors.Is(err, errReported):
		fmt.Fprintln(p.Stderr, "rocm_configure:", secret.HideInText(err.Error()))
	}
	return statusFailed
}

func runCommand(p Process) error {
	name, args := cutCommand(p.Args[1:])
	if name == "help" {
		name, _ = cutCommand(args)
		args = []string{"--help"}
	}
	switch {
	case name != "":
	case slices.Contains(args, "--help") || slices.Contains(args, "-h"):
		return writeOverview(p.Stdout)
	case slices.Equal(args, []string{"--version"}):
		name, args = "version", nil
	default:
		if err := writeOverview(p.Stderr); err != nil {
			return err
		}
		return usageError("no command is given.")
	}
	c, err := findCommand(name)
	if err != nil {
		return err
	}

	var shared sharedFlags
	flags := shared.flagSet()
	run := c.define(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		_, err := fmt.Fprintf(p.Stdout, "Usage: rocm_configure %s [flags]%s\n\n%s.\n\nFlags:\n%s", c.name, c.operands, c.summary, flags.FlagUsages())
		return err
	case err != nil:
		return usageError(fmt.Sprintf("%s: %v.", c.name, err))
	case c.operands == "" && flags.NArg() > 0:
		return usageError(fmt.Sprintf("%s takes only flags, but got %q. A list with spaces in it needs quotes.", c.name, flags.Arg(0)))
	}
	in, err := newInvocation(p, shared, flags.Args())
	if err != nil {
		return err
	}
	return run(in)
}

// cutCommand takes the command's name out of args. Any command's flags may come before it.
func cutCommand(args []string) (name string, rest []string) {
	flags := new(sharedFlags).flagSet()
	for _, c := range commands {
		own := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
		c.define(own)
		flags.AddFlagSet(own)
	}
	flags.SetInterspersed(false)
	if flags.Parse(args) != nil || flags.NArg() == 0 {
		return "", args
	}
	at := len(args) - flags.NArg()
	return args[at], slices.Concat(args[:at], args[at+1:])
}

func findCommand(name string) (command, error) {
	var names []string
	for _, c := range commands {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	return command{}, usageError(fmt.Sprintf("%q is no command.%s", name, diag.Suggest(name, names)))
}

func writeOverview(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "rocm_configure finds a ROCm install and writes a Bazel repository for it.\n\nUsage: rocm_configure COMMAND [flags]\n\n")
	for _, c := range commands {
		fmt.Fprintf(table, "  %s%s\t%s\n", c.name, c.operands, c.summary)
	}
	fmt.Fprintf(table, "\nShared flags:\n%s\n", new(sharedFlags).flagSet().FlagUsages())
	fmt.Fprint(table, "`rocm_configure COMMAND --help` lists a command's own flags.\n"+
		"Exit status: 0 fine, warnings included; 1 the install or a setting is wrong, or a check failed; 2 wrong usage.\n")
	return table.Flush()
}
