package compilers

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
)

var (
	// Under -v, gcc and clang both name their target. A sysroot is among the options of the compiler proper.
	targetLine    = regexp.MustCompile(`(?m)^Target: (\S+)$`)
	sysrootOption = regexp.MustCompile(` -isysroot "?([^"\s]+)`)
)

// findMachine returns the CPU that the C++ toolchain compiles for, and the options with which clang does the same. A
// cross compiler has those built in. printed is what that compiler has said under -v, with these options.
func findMachine(e *driver.Env, options clang.Options, printed string) (cpu string, flags []string, err error) {
	theirs := answer(e.Toolchain(), append(options.Args(), "-dumpmachine")...)
	if match := targetLine.FindStringSubmatch(printed); match != nil {
		theirs = match[1]
	}
	if theirs == "" {
		return "", nil, fmt.Errorf("%s, the compiler of the C++ toolchain, does not name its target under -dumpmachine", e.Compat.Compiler)
	}
	cpu, _, _ = strings.Cut(theirs, "-")
	if !sameMachine(theirs, answer(e.Runner, "-dumpmachine")) {
		flags = []string{"--target=" + theirs}
		if printed, err := assemblyOf(e.Runner, flags); err != nil {
			return "", nil, fmt.Errorf("the C++ toolchain compiles for %s, and ROCm's clang cannot. Set llvm_path to an LLVM that has that target too: %w\n%s", theirs, err, printed)
		}
	}
	sysroot := answer(e.Toolchain(), "-print-sysroot")
	if match := sysrootOption.FindStringSubmatch(printed); match != nil {
		sysroot = cmp.Or(sysroot, match[1])
	}
	if sysroot != "" && filepath.Clean(sysroot) != "/" && options.Last("--sysroot") == "" {
		flags = append(flags, "--sysroot="+local(sysroot))
	}
	return cpu, flags, nil
}

// answer returns the line that a compiler prints for a question, or "".
func answer(r clang.Runner, args ...string) string {
	r.Verbose = false
	printed, err := r.Capture(slices.Concat(clang.Job{r.Path}, args), "")
	if err != nil {
		return ""
	}
	// Warnings about the other options come first.
	lines := strings.Split(strings.TrimSpace(printed), "\n")
	return lines[len(lines)-1]
}

// sameMachine compares the CPU and the C library. Each distribution has its own spelling of the rest.
func sameMachine(a, b string) bool {
	cpu, _, _ := strings.Cut(a, "-")
	differs := func(library string) bool { return strings.Contains(a, library) != strings.Contains(b, library) }
	return strings.HasPrefix(b, cpu+"-") && !slices.ContainsFunc([]string{"linux", "musl", "android"}, differs)
}

// clangsOwnDirs returns the directories of the system that clang searches with no option: its configuration file, a
// wrapper script and the environment may add some.
func clangsOwnDirs(e *driver.Env) []string {
	plan, err := e.Plan(slices.Concat(e.Compat.Machine, []string{"-fsyntax-only", "-x", "c++", os.DevNull}))
	if err != nil {
		return nil
	}
	dirs := append(plan.Jobs[0].IncludeDirs(), plan.Jobs[0].Values("-isystem", "-cxx-isystem", "-idirafter", "-internal-externc-isystem")...)
	// An archive's are inputs, and lie elsewhere in each checkout.
	bin, _ := e.LLVMDir()
	llvm := filepath.Join(bin, "..") + "/"
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) || strings.HasPrefix(dir, llvm) })
}
