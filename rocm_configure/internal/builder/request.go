// Package builder is the actions of the HIP rules. Each asks clang's driver what one plain call
// would run, and runs its own share of that. So options, steps and programs are the driver's, in
// every release, while each GPU and the host have an action of their own.
package builder

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
)

const (
	// sectionMark starts a section of the arguments, and fileMark names a file with more of them.
	sectionMark = "--rules_rocm="
	fileMark    = "--rules_rocm_arguments="
)

// origin says where options come from.
type origin string

const (
	settings      origin = "settings"
	fromRules     origin = "rules"
	fromToolchain origin = "toolchain"
	fromUser      origin = "user"
	forHost       origin = "host"
	forDevice     origin = "device"
	// fromVariable is HIPCC_COMPILE_FLAGS_APPEND, as one word.
	fromVariable origin = "variable"
	// forC is the toolchain's command line for the C and assembly files of a directory.
	forC origin = "c"
)

type section struct {
	origin origin
	words  []string
}

// request is one action.
type request struct {
	clang.Runner
	sections []section
	// arguments are all words of the action, before and after files of arguments were read.
	arguments []string
	facts     facts
	factsDir  string

	// label is the target, for messages. mode is Bazel's compilation mode.
	label, mode string
	// cc is the compiler of the C++ toolchain, for the step that finds the facts.
	cc string
	// systemDirs are where that toolchain says the system's headers are.
	systemDirs []string
	// openMP is LLVM's OpenMP library, where the rules have seen -fopenmp.
	openMP string
	rdc    bool
	// header is the attribute pch, and precompiled are the files that a compile may start from.
	header      string
	precompiled []string
	// sides name the host and the GPUs of precompiled, for a message.
	sides []string
	// ofTarget says that a precompile has the very options of some compiles, and so can leave them a recipe.
	ofTarget bool
	recipe   *clang.Recipe

	// source is a file, or a directory of which this action takes every shards-th file.
	source, id    string
	shard, shards int
	extensions    extensions
	targets       []string
	// code has the device code for each of targets, or all bitcode for the one of a link.
	code, objects []string
	output        string
	// files are the sources and headers that an editor gets commands for.
	files []string
	// notes is gcov's file, where Bazel collects the source's coverage.
	notes string
	// headers lists the declared headers, and unused is to list those that were not read.
	headers, unused string
	// toolFiles lists the files of both toolchains, and inputs are additional_compiler_inputs.
	toolFiles string
	inputs    []string
}

var steps = map[string]func(*request) error{
	"facts":      (*request).writeFacts,
	"precompile": (*request).precompile,
	"report":     (*request).reportUnfit,
	"device":     func(r *request) error { return r.eachUnit(r.compileDevice) },
	"host":       func(r *request) error { return r.eachUnit(r.compileHost) },
	"link":       func(r *request) error { return r.linkDevice(r.targets[0], r.code, r.output) },
	"bundle":     (*request).writeBundle,
	"blank":      func(r *request) error { return r.eachUnit(r.compileBlank) },
	"isa":        func(r *request) error { return r.show(assembly) },
	"llvm_ir":    func(r *request) error { return r.show(llvmIR) },
	"commands":   (*request).writeCommands,
	"embed":      (*request).embed,
	"join": func(r *request) error {
		return hostlib.Add(r.Runner, r.machineOptions(), "", r.output, r.objects...)
	},
	"openmp":   (*request).linkOpenMP,
	"register": (*request).register,
}

// Run runs the step that args[0] names. What the compilers print goes to messages.
func Run(args []string, messages io.Writer) error {
	step := steps[args[0]]
	if step == nil {
		return fmt.Errorf("there is no step %s", args[0])
	}
	clang.FixAddresses()
	r, err := newRequest(args[0], args[1:], messages)
	if err != nil {
		return err
	}
	return errors.Join(step(r), r.Close())
}

func newRequest(step string, args []string, messages io.Writer) (*request, error) {
	sections, arguments, err := readSections(args)
	if err != nil {
		return nil, err
	}
	r := &request{sections: sections, arguments: arguments}
	var compiler, libraryPath string
	flags := pflag.NewFlagSet("hip", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, value := range map[string]*string{
		"clang": &compiler, "library-path": &libraryPath, "tool-files": &r.toolFiles, "openmp": &r.openMP, "facts": &r.factsDir, "label": &r.label, "mode": &r.mode, "cc": &r.cc, "header": &r.header, "source": &r.source,
		"id": &r.id, "output": &r.output, "notes": &r.notes, "headers": &r.headers, "unused": &r.unused,
	} {
		flags.StringVar(value, name, "", "")
	}
	for name, value := range map[string]*[]string{"precompiled": &r.precompiled, "offload-arch": &r.targets, "code": &r.code, "object": &r.objects, "file": &r.files,
		"input": &r.inputs, "side": &r.sides, "system-dir": &r.systemDirs} {
		flags.StringArrayVar(value, name, nil, "")
	}
	for name, value := range map[string]*[]string{"hip": &r.extensions.hip, "host": &r.extensions.host, "header": &r.extensions.header, "fragment": &r.extensions.fragment} {
		flags.StringSliceVar(value, name+"-extensions", nil, "")
	}
	flags.BoolVar(&r.rdc, "rdc", false, "")
	flags.BoolVar(&r.ofTarget, "of-target", false, "")
	flags.IntVar(&r.shard, "shard", 0, "")
	flags.IntVar(&r.shards, "shards", 0, "")
	if err := flags.Parse(r.words(settings)); err != nil {
		return nil, err
	}
	if r.factsDir != "" {
		if r.facts, err = readFacts(r.factsDir); err != nil {
			return nil, err
		}
	}
	if r.recipe, err = readRecipe(r.precompiled); err != nil {
		return nil, err
	}
	r.Runner, err = clang.NewRunnerIn(compiler, scratchDir(step, r.output), messages)
	// clang would take HIP's headers from there, whatever its options say.
	r.Env = []string{"HIP_PATH="}
	if libraryPath != "" {
		r.Env = append(r.Env, "LD_LIBRARY_PATH="+strings.TrimSuffix(libraryPath+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
	}
	r.Verbose = slices.Contains(slices.Concat(r.words(fromUser), r.words(forHost), r.words(forDevice), r.words(fromVariable)), "-v")
	return r, err
}

// scratchDir lies beside the output, or above it where clang would read a character of the path as its own.
func scratchDir(step, output string) string {
	plain := output[:strings.IndexAny(output+",", ",%")]
	return filepath.Join(filepath.Dir(plain), fmt.Sprintf("%s-%.8x.tmp", step, sha256.Sum256([]byte(output))))
}

// toolchain runs the C++ toolchain's compiler, in the environment that the C++ rules give it.
func (r *request) toolchain() clang.Runner {
	runner := r.Runner
	runner.Path, runner.Env = r.facts.Compiler, nil
	return runner
}

// words returns all that the sections of one origin hold.
func (r *request) words(from origin) []string {
	var words []string
	for _, s := range r.sections {
		if s.origin == from {
			words = append(words, s.words...)
		}
	}
	return words
}

func readSections(args []string) (sections []section, arguments []string, err error) {
	sections = []section{{origin: settings}}
	for _, arg := range args {
		words := []string{arg}
		if path, isFile := strings.CutPrefix(arg, fileMark); isFile {
			// Bazel quotes them for a shell. clang would read a backslash in them as an escape.
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, nil, err
			}
			if words, err = shellquote.Split(string(content)); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		for _, word := range words {
			if name, isMark := strings.CutPrefix(word, sectionMark); isMark {
				sections = append(sections, section{origin: origin(name)})
			} else {
				last := &sections[len(sections)-1]
				last.words = append(last.words, word)
			}
		}
	}
	for i, s := range sections {
		if s.origin == fromVariable {
			s.words = clang.SplitWords(strings.Join(s.words, " "))
		}
		if sections[i].words, err = clang.ExpandFiles(s.words); err != nil {
			return nil, nil, err
		}
		arguments = slices.Concat(arguments, s.words, sections[i].words)
	}
	return sections, arguments, nil
}
