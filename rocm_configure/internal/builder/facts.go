package builder

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// facts is how ROCm's clang differs from the C++ toolchain's compiler. One action asks both, for a whole build.
type facts struct {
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
	// Flags make clang's code agree with the toolchain's.
	Flags []string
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
	searchPath     = regexp.MustCompile(`(?s)#include <\.\.\.> search starts here:\n(.*?)End of search list`)
)

const factsName = "facts.json"

func readFacts(directory string) (facts, error) {
	var f facts
	content, err := os.ReadFile(filepath.Join(directory, factsName))
	if err != nil {
		return f, err
	}
	return f, json.Unmarshal(content, &f)
}

// writeFacts fills the output directory.
func (r *request) writeFacts() error {
	header := filepath.Join(r.output, "include/bits/c++config.h")
	if err := os.MkdirAll(filepath.Dir(header), 0o777); err != nil {
		return err
	}
	f := facts{Compiler: r.cc}
	r.facts = f
	printed, options, err := r.askToolchain()
	if err != nil {
		return err
	}
	if f.CPU, f.Machine, err = r.findMachine(options, printed); err != nil {
		return err
	}
	f.Clang = strings.Contains(printed, "is_clang:")
	r.facts = f
	// Every compile waits for this step, so clang is asked two things at once.
	foreign := make(chan []string, 1)
	go func() {
		// An option that neither compiler takes is for a compile to report.
		u := clang.Unit{Source: os.DevNull, Output: r.Dir + "/facts.o", ID: "facts"}
		_, options, _ := r.plan(r.complete(r.given(forHost, unchanged)), u, hostCall(u)...)
		foreign <- options
	}()
	f.SystemDirs = append(r.systemDirs, r.clangsOwnDirs()...)
	if match := searchPath.FindStringSubmatch(printed); match != nil {
		for line := range strings.Lines(match[1]) {
			if directory := strings.TrimSpace(line); strings.Contains(directory, "/c++/") && !slices.ContainsFunc(options.Words(), func(word string) bool { return strings.HasSuffix(word, directory) }) {
				f.SearchPath = append(f.SearchPath, local(directory))
			}
		}
	}
	theirs := mangledName.FindAllString(printed, -1)
	agrees := func(flags ...string) bool {
		ours, _ := assemblyOf(r.Runner, slices.Concat(defaults, f.Machine, options.Only("-std=").Words(), flags))
		return slices.Equal(mangledName.FindAllString(ours, -1), theirs)
	}
	if olderNames := "-fclang-abi-compat=17"; !agrees() && agrees(olderNames) {
		f.Flags = append(f.Flags, olderNames)
	}
	f.SameProfiles = f.Clang && profileFormat(r.toolchain()) == profileFormat(r.Runner)

	// From clang 20 or so, it has such a header itself.
	if _, err := os.Stat(filepath.Join(r.resourceDir(), "include/cuda_wrappers/bits/c++config.h")); err != nil {
		f.Flags = append(f.Flags, "-isystem", filepath.Join(r.output, "include"))
	}

	f.Foreign = <-foreign
	r.reportForeign(f.Foreign)
	content, err := json.Marshal(f)
	return errors.Join(err, os.WriteFile(filepath.Join(r.output, factsName), content, 0o666), os.WriteFile(header, []byte(assertionsHeader), 0o666))
}

// askToolchain compiles namesSource with the toolchain's options. Of the user's, it adds those that
// choose a library or an ABI, unless they are for HIP alone.
func (r *request) askToolchain() (printed string, options clang.Options, err error) {
	own := clang.Parse(r.words(fromToolchain)).Without(slices.Concat(clang.LinkTime, clang.Gcov, clang.Profiles, []string{"-g"})...)
	chosen := clang.Parse(r.words(fromUser)).Only("-std=", "-stdlib=", "-fabi-", "-fclang-abi-", "--sysroot=", "--target=", "-target")
	for _, options := range []clang.Options{slices.Concat(own, chosen), own} {
		if printed, err = assemblyOf(r.toolchain(), append(options.Words(), "-w", "-v")); err == nil {
			return printed, options, nil
		}
	}
	return "", nil, fmt.Errorf("the compiler of the C++ toolchain does not compile C++: %w\n%s", err, printed)
}

// assemblyOf returns what a compiler prints for namesSource, and then the code that it makes.
func assemblyOf(r clang.Runner, flags []string) (string, error) {
	file := filepath.Join(r.Dir, "names.s")
	printed, err := r.Output(slices.Concat(clang.Job{r.Path}, flags, []string{"-S", "-x", "c++", "-", "-o", file}), namesSource)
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
	return strings.TrimPrefix(path, clang.WorkingDir+"/")
}
