// Package builder is the actions of the HIP rules. Each asks clang's driver what one plain call
// would run, and runs its own share of that. So options, steps and programs are the driver's, in
// every release, while each GPU and the host have an action of their own.
package builder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// action is one kind of Bazel action. Its fields with a `flag` tag are its flags, those of embedded structs too.
type action interface{ run(*env) error }

// actions are named by their mnemonics. Each file adds its own.
var actions = map[string]func() action{}

// env is what every action has.
type env struct {
	clang.Runner
	commonFlags
	arguments
	compat compilerCompat
	// read are the files that its compiles have read so far.
	read []string
}

type commonFlags struct {
	translationFlags
	Clang       string `flag:"clang"`
	ResourceDir string `flag:"resource-dir"`
	// LibraryPath has the libraries of a pinned compiler.
	LibraryPath string `flag:"library-path"`
	// CompatDir is the output of the action compilers.
	CompatDir string `flag:"compat"`
	// Label is the target, for messages, and Mode is Bazel's compilation mode.
	Label  string `flag:"label"`
	Mode   string `flag:"mode"`
	Output string `flag:"output"`
	// LinkHints are files whose text is shown if the device's link fails.
	LinkHints []string `flag:"link-hint"`
}

// nextMark parts the command lines with which an action runs several times.
const nextMark = "--rules_rocm_next"

// Run runs the action that args[0] names. What the compilers print goes to messages.
func Run(args []string, messages io.Writer) error {
	name := args[0]
	if actions[name] == nil {
		return fmt.Errorf("there is no action %s", name)
	}
	for len(args) > 0 {
		end := slices.Index(append(slices.Clone(args[1:]), nextMark), nextMark) + 1
		if err := runOnce(name, args[1:end], messages); err != nil {
			return err
		}
		args = args[end:]
	}
	return nil
}

func runOnce(name string, args []string, messages io.Writer) error {
	var printed bytes.Buffer
	a := actions[name]()
	e, err := newEnv(name, a, args, io.MultiWriter(messages, &printed))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	clang.FixAddresses()
	if err = a.run(e); wasKilled(err) {
		err = fmt.Errorf("%w\nThe machine may have run out of memory. Set compile_memory_gb on %s to what one of its compiles needs, so that Bazel runs fewer at once", err, e.Label)
	}
	if errors.As(err, new(linkError)) {
		err = e.withHints(err)
	}
	if err != nil {
		err = e.withCUDAHint(withLoaderHint(err, printed.Bytes()), printed.Bytes())
	}
	return errors.Join(err, e.Close())
}

var loaderError = regexp.MustCompile(`([^/\s]+): error while loading shared libraries: (\S+): cannot open`)

// withLoaderHint explains why a program of the compiler did not start.
func withLoaderHint(err error, printed []byte) error {
	match := loaderError.FindStringSubmatch(string(printed) + err.Error())
	if match == nil {
		return err
	}
	return fmt.Errorf("%w\nThe compiler's %s cannot start, since the machine that runs this action lacks %s. %s", err, match[1], match[2], catalog.HowToGetLibrary(match[2]))
}

func (e *env) withHints(err error) error {
	for _, path := range e.LinkHints {
		hints, readErr := files.ReadList(path)
		for _, hint := range hints {
			err = fmt.Errorf("%w\n%s", err, hint)
		}
		err = errors.Join(err, readErr)
	}
	return err
}

// wasKilled reports whether a program has ended by the signal with which Linux frees memory.
func wasKilled(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}

// newEnv reads the command line, and fills in the action's flags.
func newEnv(name string, a action, args []string, messages io.Writer) (e *env, err error) {
	e = new(env)
	if e.arguments, err = readArguments(args); err != nil {
		return nil, err
	}
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	defineFlags(flags, reflect.ValueOf(&e.commonFlags).Elem())
	defineFlags(flags, reflect.ValueOf(a).Elem())
	if err := flags.Parse(e.sections.of(ownFlags)); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%q is no flag", flags.Arg(0))
	}
	if e.CompatDir != "" {
		if err := files.ReadJSON(filepath.Join(e.CompatDir, compatName), &e.compat); err != nil {
			return nil, err
		}
	}
	e.Runner, err = clang.NewRunnerIn(e.Clang, scratchDir(name, e.Output), messages)
	// clang would take HIP's headers from there, whatever its options say.
	e.Env = []string{"HIP_PATH="}
	if e.LibraryPath != "" {
		e.Env = append(e.Env, "LD_LIBRARY_PATH="+strings.TrimSuffix(e.LibraryPath+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
	}
	e.Verbose = slices.Contains(e.sections.of(fromUser, forHost, forDevice, fromVariable), "-v")
	return e, errors.Join(err, e.readTranslations())
}

func defineFlags(flags *pflag.FlagSet, options reflect.Value) {
	for _, field := range reflect.VisibleFields(options.Type()) {
		name := field.Tag.Get("flag")
		if name == "" {
			continue
		}
		switch value := options.FieldByIndex(field.Index).Addr().Interface().(type) {
		case *string:
			flags.StringVar(value, name, "", "")
		case *[]string:
			flags.StringArrayVar(value, name, nil, "")
		case *bool:
			flags.BoolVar(value, name, false, "")
		case *int:
			flags.IntVar(value, name, 0, "")
		}
	}
}

// scratchDir lies beside the output, or above it where clang would read a character of the path as its own.
func scratchDir(action, output string) string {
	// The actions of one compile take turns. Its jobs and its messages name files there.
	if slices.Contains([]string{"HipDeviceCompile", "HipHostCompile", "HipBackEnd", "HipDiagnostics"}, action) {
		action = "HipCompile"
	}
	plain := output[:strings.IndexAny(output+",", ",%")]
	return filepath.Join(filepath.Dir(plain), fmt.Sprintf("%s-%.8x.tmp", action, sha256.Sum256([]byte(output))))
}

// toolchain runs the C++ toolchain's compiler, in the environment that the C++ rules give it.
func (e *env) toolchain() clang.Runner {
	runner := e.Runner
	runner.Path, runner.Env = e.compat.Compiler, nil
	return runner
}
