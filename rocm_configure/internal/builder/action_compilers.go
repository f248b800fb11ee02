package builder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

func init() { actions["HipCompilers"] = func() action { return new(compilers) } }

// compilerCompat is how ROCm's clang differs from the C++ toolchain's compiler.
type compilerCompat struct {
	// Compiler is the toolchain's.
	Compiler string
	// Clang says that it is a clang too, and SameProfiles that the two write one format.
	Clang, SameProfiles bool
	// SearchPath has the directories of the toolchain's C++ library.
	SearchPath []string
	// CPU is that of the toolchain's target. Machine are the options that give clang that target, and its system's files.
	CPU     string
	Machine []string
	// SystemDirs are where either compiler seeks the system's headers.
	SystemDirs []string
	// ABIFlags make clang's code agree with the toolchain's.
	ABIFlags []string
	// IncludeDir has assertionsHeader, unless clang has such a header itself.
	IncludeDir string
	// Foreign are the build's options that clang does not take.
	Foreign []string
}

// namesSource has the templates whose names clang 18 and gcc 14 changed, each in its own way.
const namesSource = `
struct S { typedef int type; };
template <class T, typename T::type = 0> void dependent(T) {}
template void dependent(S);
#if __cpp_nontype_template_parameter_auto
template <auto> void deduced() {}
template void deduced<1>();
#endif
#if __clang__
int is_clang;
#endif
`

// assertionsHeader stands in for libstdc++'s. That library's checks call a function of the host's from
// constexpr code, which device code may use too. It checks by default where nothing is optimised.
const assertionsHeader = `#include_next <bits/c++config.h>

#if defined(__HIP__) && !defined(RULES_ROCM_DEVICE_ASSERTIONS_)
#define RULES_ROCM_DEVICE_ASSERTIONS_
extern "C++" {
namespace std {
__attribute__((device, noreturn)) inline void __glibcxx_assert_fail(const char*, int, const char*, const char*) noexcept { __builtin_trap(); }
__attribute__((device, noreturn)) inline void __replacement_assert(const char*, int, const char*, const char*) { __builtin_trap(); }
}
}
#endif
`

var (
	mangledName    = regexp.MustCompile(`(?m)^_Z\w+:`)
	profileVersion = regexp.MustCompile(`__llvm_profile_raw_version:\s+\.\w+\s+(\d+)`)
)

const compatName = "compat.json"

// compilers asks both compilers, once for a whole build, and fills a directory with their compilerCompat.
type compilers struct {
	// CC is the compiler of the C++ toolchain, and SystemDirs are where that says the system's headers are.
	CC         string   `flag:"cc"`
	SystemDirs []string `flag:"system-dir"`
}

func (a *compilers) run(e *env) error {
	header := filepath.Join(e.Output, "include/bits/c++config.h")
	if err := os.MkdirAll(filepath.Dir(header), 0o777); err != nil {
		return err
	}
	e.compat.Compiler = a.CC
	printed, options, err := e.askToolchain()
	if err != nil {
		return err
	}
	if e.compat.CPU, e.compat.Machine, err = e.findMachine(options, printed); err != nil {
		return err
	}
	e.compat.Clang = strings.Contains(printed, "is_clang:")
	f := e.compat
	// Every compile waits for this action, so clang is asked two things at once.
	foreign := make(chan []string, 1)
	go func() {
		// An option that neither compiler takes is for a compile to report.
		u := unit{Source: os.DevNull, Output: e.Dir + "/asked.o", ID: "asked"}
		_, options, _ := e.plan(e.complete(call{}, e.sections.options(forHost, nil)), hostArgs(u)...)
		foreign <- options
	}()
	f.SystemDirs = append(a.SystemDirs, e.clangsOwnDirs()...)
	for _, dir := range host.IncludeSearchList(printed) {
		if strings.Contains(dir, "/c++/") && !slices.ContainsFunc(options.Args(), func(arg string) bool { return strings.HasSuffix(arg, dir) }) {
			f.SearchPath = append(f.SearchPath, local(dir))
		}
	}
	theirs := mangledName.FindAllString(printed, -1)
	agrees := func(flags ...string) bool {
		ours, _ := assemblyOf(e.Runner, slices.Concat(defaults, f.Machine, options.Only("-std=").Args(), flags))
		return slices.Equal(mangledName.FindAllString(ours, -1), theirs)
	}
	if olderNames := "-fclang-abi-compat=17"; !agrees() && agrees(olderNames) {
		f.ABIFlags = []string{olderNames}
	}
	f.SameProfiles = f.Clang && profileFormat(e.toolchain()) == profileFormat(e.Runner)

	// From clang 20 or so, it has such a header itself.
	if _, err := os.Stat(filepath.Join(e.ResourceDir, "include/cuda_wrappers/bits/c++config.h")); err != nil {
		f.IncludeDir = filepath.Join(e.Output, "include")
	}

	f.Foreign = <-foreign
	e.reportForeign(f.Foreign)
	return errors.Join(files.WriteJSON(filepath.Join(e.Output, compatName), f), os.WriteFile(header, []byte(assertionsHeader), 0o666))
}

// askToolchain compiles namesSource with the toolchain's options. Of the user's, it adds those that
// choose a library or an ABI, unless they are for HIP alone.
func (e *env) askToolchain() (printed string, options clang.Options, err error) {
	own := clang.Parse(e.sections.of(fromToolchain)).Without(slices.Concat(clang.LinkTime, clang.Gcov, clang.Profiles, []string{"-g"})...)
	chosen := clang.Parse(e.sections.of(fromUser)).Only("-std=", "-stdlib=", "-fabi-", "-fclang-abi-", "--sysroot=", "--target=", "-target")
	for _, options := range []clang.Options{slices.Concat(own, chosen), own} {
		if printed, err = assemblyOf(e.toolchain(), append(options.Args(), "-w", "-v")); err == nil {
			return printed, options, nil
		}
	}
	return "", nil, fmt.Errorf("the compiler of the C++ toolchain does not compile C++: %w\n%s", err, printed)
}

// assemblyOf returns what a compiler prints for namesSource, and then the code that it makes.
func assemblyOf(r clang.Runner, flags []string) (string, error) {
	file := filepath.Join(r.Dir, "names.s")
	printed, err := r.Capture(slices.Concat(clang.Job{r.Path}, flags, []string{"-S", "-x", "c++", "-", "-o", file}), namesSource)
	if err != nil {
		return printed, err
	}
	code, err := os.ReadFile(file)
	return printed + string(code), err
}

func profileFormat(r clang.Runner) string {
	code, _ := assemblyOf(r, []string{"-fprofile-generate"})
	if match := profileVersion.FindStringSubmatch(code); match != nil {
		return match[1]
	}
	return r.Path
}

// local returns a path from the working directory, if it is below that. A sandbox has another place in each action.
func local(path string) string {
	resolved, err := filepath.EvalSymlinks(clang.WorkingDir)
	if rest, inside := strings.CutPrefix(path, resolved+"/"); err == nil && inside {
		return rest
	}
	return clang.FromWorkingDir(path)
}
