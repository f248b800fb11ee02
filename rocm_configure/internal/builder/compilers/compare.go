// Package compilers asks ROCm's clang and the C++ toolchain's compiler how they behave, once for a whole build.
package compilers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/action"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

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

// Compare fills a directory with the driver.Compat.
type Compare struct {
	// CC is the compiler of the C++ toolchain, and SystemDirs are where that says the system's headers are.
	CC         string   `flag:"cc"`
	SystemDirs []string `flag:"system-dir"`
}

// Run asks several things at once, since every compile waits for it.
func (a *Compare) Run(e *driver.Env) error {
	header := filepath.Join(e.Output, "include/bits/c++config.h")
	if err := os.MkdirAll(filepath.Dir(header), 0o777); err != nil {
		return err
	}
	e.Compat.Compiler = a.CC
	device := inBackground(*e, func(e driver.Env) driver.SplitCheck { return checkSplit(e, "gfx90a") })
	printed, options, err := askToolchain(e)
	if err != nil {
		return err
	}
	if e.Compat.CPU, e.Compat.Machine, err = findMachine(e, options, printed); err != nil {
		return err
	}
	e.Compat.Clang = strings.Contains(printed, "is_clang:")
	f := e.Compat
	foreign := inBackground(*e, func(e driver.Env) []string { return e.ForeignOptions() })
	hostCheck := inBackground(*e, func(e driver.Env) driver.SplitCheck { return checkSplit(e, "") })
	f.SystemDirs = append(a.SystemDirs, clangsOwnDirs(e)...)
	for _, dir := range host.IncludeSearchList(printed) {
		if strings.Contains(dir, "/c++/") && !slices.ContainsFunc(options.Args(), func(arg string) bool { return strings.HasSuffix(arg, dir) }) {
			f.SearchPath = append(f.SearchPath, local(dir))
		}
	}
	theirs := mangledName.FindAllString(printed, -1)
	agrees := func(flags ...string) bool {
		ours, _ := assemblyOf(e.Runner, slices.Concat(driver.Defaults, f.Machine, options.Only("-std=").Args(), flags))
		return slices.Equal(mangledName.FindAllString(ours, -1), theirs)
	}
	if olderNames := "-fclang-abi-compat=17"; !agrees() && agrees(olderNames) {
		f.ABIFlags = []string{olderNames}
	}
	f.SameProfiles = f.Clang && profileFormat(e.Toolchain()) == profileFormat(e.Runner)

	// From clang 20 or so, it has such a header itself.
	if _, err := os.Stat(filepath.Join(e.ResourceDir, "include/cuda_wrappers/bits/c++config.h")); err != nil {
		f.IncludeDir = filepath.Join(e.Output, "include")
	}

	f.Foreign, f.Host, f.Device = <-foreign, <-hostCheck, <-device
	fmt.Fprint(e.Messages, e.DescribeForeign(f.Foreign))
	return errors.Join(files.WriteJSON(filepath.Join(e.Output, driver.CompatName), f), os.WriteFile(header, []byte(assertionsHeader), 0o666))
}

// inBackground gives work a copy of the environment, which the caller goes on changing.
func inBackground[T driver.SplitCheck | []string](e driver.Env, work func(driver.Env) T) <-chan T {
	result := make(chan T, 1)
	go func() {
		clang.FixAddresses()
		result <- work(e)
	}()
	return result
}

// askToolchain compiles namesSource with the toolchain's options. Of the user's, it adds those that
// choose a library or an ABI, unless they are for HIP alone.
func askToolchain(e *driver.Env) (printed string, options clang.Options, err error) {
	own := clang.Parse(e.Sections.Of(action.FromToolchain)).Without(slices.Concat(clang.LinkTime, clang.Gcov, clang.Profiles, []string{"-g"})...)
	chosen := clang.Parse(e.Sections.Of(action.FromUser)).Only("-std=", "-stdlib=", "-fabi-", "-fclang-abi-", "--sysroot=", "--target=", "-target")
	for _, options := range []clang.Options{slices.Concat(own, chosen), own} {
		if printed, err = assemblyOf(e.Toolchain(), append(options.Args(), "-w", "-v")); err == nil {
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
