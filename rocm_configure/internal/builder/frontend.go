package builder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/split"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// A split compile has three actions. All have its result as their --output, and these files beside that.
const (
	// frontEndSuffix is the front end's bitcode or, where the compile could not be split, its result.
	frontEndSuffix = ".frontend"
	// orderSuffix is a backEndOrder.
	orderSuffix = ".order"
	// backEndSuffix is a backEndResult.
	backEndSuffix = ".backend"
	// unusedSuffix follows an action's first output, to give the list of the inputs that it did not need.
	unusedSuffix = ".unused"
)

// backEndOrder is all that decides what the back end makes.
type backEndOrder struct {
	// Digest stands for the front end's file.
	Digest string
	// Steps has no compile where that file is the result.
	Steps steps
}

// backEndWarning matches a group of the back end's warnings. Only the front end sees a pragma that turns one on.
var backEndWarning = regexp.MustCompile(`-W(?:pass-failed|frame-larger-than|inline-asm|backend-plugin|attribute-warning|everything)`)

// errWhole says that a compile must not be split.
var errWhole = errors.New("the back end needs the sources")

// makeCode runs a unit's steps for the host or one GPU. With SplitCheck, it leaves all that it can to the back end's action.
func (f compileFlags) makeCode(e *env, source string, s steps, output string, more ...string) error {
	if f.SplitCheck == "" {
		return f.runWhole(e, source, s, output, more)
	}
	order, err := f.runFrontEnd(e, source, s, output+frontEndSuffix, more)
	if errors.Is(err, errWhole) {
		if err = f.runWhole(e, source, s, output+frontEndSuffix, more); err == nil {
			order.Digest, err = digestOf(output + frontEndSuffix)
		}
	}
	if err != nil {
		return err
	}
	return files.WriteJSON(output+orderSuffix, order)
}

func (f compileFlags) runWhole(e *env, source string, s steps, output string, more []string) error {
	if _, err := f.compile(e, source, s.Compiles, more...); err != nil {
		return err
	}
	return s.finish(e.Runner, f.RDC, output)
}

// runFrontEnd has printed nothing where it returns errWhole.
func (f compileFlags) runFrontEnd(e *env, source string, s steps, bitcode string, more []string) (order backEndOrder, err error) {
	// The host's job would write its object there.
	s.Compiles = slices.Clone(s.Compiles)
	s.Compiles[0] = s.Compiles[0].Replace(bitcode, filepath.Join(e.Dir, "host.o"))
	halves, err := f.divide(s, bitcode)
	if err != nil {
		return order, err
	}
	var printed bytes.Buffer
	quiet := *e
	quiet.Messages = &printed
	defer func() {
		if !errors.Is(err, errWhole) {
			fmt.Fprint(e.Messages, &printed)
		}
	}()
	result, err := f.compile(&quiet, source, []clang.Job{halves.FrontEnd}, more...)
	if e.read = quiet.read; err != nil {
		return order, err
	}
	if slices.ContainsFunc(result.read, mayTurnOnWarning) {
		return order, errWhole
	}
	if order.Digest, err = digestOfModule(e.Runner, halves.FrontEnd, result.module); err != nil {
		return backEndOrder{}, err
	}
	s.Compiles = []clang.Job{halves.BackEnd}
	llvm, err := e.llvmDir()
	order.Steps = s.replacing(llvm, llvmMark)
	return order, err
}

// divide returns errWhole unless the options are known to allow it.
func (f compileFlags) divide(s steps, bitcode string) (split.Halves, error) {
	var checked checkedDefaults
	if err := files.ReadJSON(f.SplitCheck, &checked); err != nil {
		return split.Halves{}, err
	}
	defaults := checked.Device
	if s.Compiles[0].ForHost() {
		defaults = checked.Host
	}
	halves, unknown := split.Divide(s.Compiles[0], bitcode)
	unknown = slices.DeleteFunc(unknown, func(option string) bool { return slices.Contains(defaults.Options, option) })
	if !defaults.Splits || len(unknown) > 0 || len(s.Compiles) > 1 || s.linkReadsMore() {
		return halves, errWhole
	}
	return halves, nil
}

// mayTurnOnWarning passes over the system's files, and over lines that turn a warning off.
func mayTurnOnWarning(path string) bool {
	if filepath.IsAbs(path) || filepath.Ext(path) == ".pch" {
		return false
	}
	content, err := os.ReadFile(path)
	if err != nil || !backEndWarning.Match(content) {
		return err != nil
	}
	return slices.ContainsFunc(bytes.Split(content, []byte("\n")), func(line []byte) bool {
		return len(backEndWarning.FindAll(line, -1)) > bytes.Count(line, []byte("diagnostic ignored"))
	})
}

// digestOfModule takes the text of the front end's bitcode, if that is at hand.
func digestOfModule(r clang.Runner, frontEnd clang.Job, text []byte) (digest string, err error) {
	bitcode := frontEnd.Value("-o")
	if text == nil {
		if text, err = r.Disassemble(frontEnd, bitcode); err != nil {
			return "", err
		}
	}
	if hasAssemblerRead(text) {
		return "", errWhole
	}
	if !split.HasLocations(text) {
		return digestOf(bitcode)
	}
	text, err = r.Disassemble(frontEnd, bitcode, "-emit-llvm-uselists")
	return split.Digest(text), err
}

func digestOf(path string) (string, error) {
	content, err := os.ReadFile(path)
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

// llvmMark stands for llvmDir in an order, since that of a pinned compiler differs between checkouts.
const llvmMark = "\x00"

// llvmDir is where the driver names its programs, which it does by their real paths.
func (e *env) llvmDir() (string, error) {
	compiler, err := filepath.Abs(e.Path)
	if err == nil {
		compiler, err = filepath.EvalSymlinks(compiler)
	}
	return filepath.Dir(compiler) + "/", err
}
