package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
)

func init() { actions["HipOpenmp"] = func() action { return new(openMP) } }

// clang's code for OpenMP calls LLVM's library, and gcc's calls libgomp. With both in a program, neither knows of the
// other's threads, and results are wrong. LLVM's also serves gcc's code, so a program with both kinds gets only that one.

// noOpenMPLibrary is the fix for an install without LLVM's library.
const noOpenMPLibrary = "clang's code for OpenMP needs LLVM's library, libomp, which this ROCm lacks. Install openmp-extras-dev, " +
	"or Debian's libomp-N-dev for clang N, and make a lock or a stored directory again. Or move the code into a cc_library, or add -fno-openmp to host_copts"

// mixesOpenMP reports whether these options have clang compile OpenMP for a program that gcc links. With -fopenmp=libomp, the user links its library.
func (e *env) mixesOpenMP(options clang.Options) bool {
	return !e.compat.Clang && slices.Contains([]string{"-fopenmp", "-fopenmp=libgomp"}, lastOpenMP(options))
}

func lastOpenMP(options clang.Options) (last string) {
	for _, o := range options {
		if o[0] == "-fopenmp" || o[0] == "-fno-openmp" || o.Is("-fopenmp=") {
			last = o[0]
		}
	}
	return last
}

// openMPCalls returns the routines of LLVM's library that an object calls.
func openMPCalls(object string) ([]string, error) {
	undefined, err := hostlib.Undefined(object)
	return slices.DeleteFunc(undefined, func(name string) bool { return !strings.HasPrefix(name, "__kmpc_") }), err
}

// openMPGuard returns the routine that an object needs if it uses OpenMP, and fails where the link cannot serve it.
func (f openMPFlags) openMPGuard(e *env, u unit) ([]string, error) {
	calls, err := openMPCalls(u.Output)
	switch {
	case err != nil || len(calls) == 0:
		return nil, err
	case f.OpenMP == unknownToLink:
		return nil, fmt.Errorf("%s uses OpenMP, and the link of %s would not know. Give -fopenmp in copts or --copt, and not in a file of arguments", u.Source, e.Label)
	case f.OpenMP == notInstalled:
		return nil, fmt.Errorf("%s uses OpenMP. %s", u.Source, noOpenMPLibrary)
	}
	return []string{hostlib.OneOpenMP}, nil
}

type openMPFlags struct {
	// OpenMP is LLVM's library, or one of the values below.
	OpenMP string `flag:"openmp"`
}

const (
	// unknownToLink says that the rules have seen no -fopenmp.
	unknownToLink = ""
	notInstalled  = "none"
)

// openMP writes what a link takes for an archive: a linker script that adds LLVM's library if the objects
// need it. As an archive, it comes ahead of all linkopts, and so of -lgomp.
type openMP struct {
	openMPFlags
	Objects []string `flag:"object"`
}

func (a *openMP) run(e *env) error {
	content, mixes := "!<arch>\n", e.mixesOpenMP(e.sections.options(forHost, nil))
	for _, object := range a.Objects {
		calls, err := openMPCalls(object)
		if err != nil {
			return err
		}
		if len(calls) > 0 && mixes {
			// gold seeks a script's inputs only by name, in the directories of -L.
			content = fmt.Sprintf("EXTERN(%s)\nINPUT(\"%s\" -ldl)\n", calls[0], filepath.Base(a.OpenMP))
		}
	}
	return os.WriteFile(e.Output, []byte(content), 0o666)
}
