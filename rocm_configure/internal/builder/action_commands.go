package builder

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/compdb"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["HipCommands"] = func() action { return new(commands) } }

// commands tells an editor how a target's files are compiled.
type commands struct {
	compileFlags
	extensionFlags
	// Target is its first GPU. Without one, the commands are for the host.
	Target string   `flag:"offload-arch"`
	Files  []string `flag:"file"`
}

func (a *commands) run(e *env) error {
	var sources, headers []string
	for _, file := range a.Files {
		if hasExtension(file, a.HIPExtensions) {
			sources = append(sources, file)
		} else if hasExtension(file, a.HeaderExtensions) {
			headers = append(headers, file)
		}
	}
	arguments := a.arguments(e, a.Header)
	all := []compdb.Command{{Arguments: arguments, Sources: sources, Headers: headers, Translations: e.Overlay}}
	if a.Header != "" {
		// A header that is open on its own must not have been included already.
		inside := readFirst(e, append(slices.Clone(arguments), e.overlayOptions()...))
		all[0].Headers = slices.DeleteFunc(slices.Clone(headers), func(header string) bool { return !slices.Contains(unread([]string{header}, inside), header) })
		all = append(all, compdb.Command{Arguments: a.arguments(e, ""), Headers: headers, Translations: e.Overlay})
	}
	return files.WriteJSON(e.Output, all)
}

func (a *commands) arguments(e *env, header string) []string {
	c := call{sections: e.sections, mode: e.Mode, rdc: a.RDC, header: header, forEditor: true}
	options := append(e.hostOptions(c), clang.Option{"--cuda-host-only"})
	if a.Target != "" {
		options = append(e.deviceOptions(c, a.Target), clang.Option{"--cuda-device-only"}, clang.Option{"--offload-arch=" + a.Target})
	}
	return slices.Concat([]string{e.Clang}, options.Args(), []string{"-nogpulib", "-x", "hip"})
}

// readFirst returns the files that are read ahead of any source, or nil if that fails.
func readFirst(e *env, arguments []string) []string {
	plan, _, err := e.plan(clang.Parse(arguments[1:]), "-E", os.DevNull, "-o", filepath.Join(e.Dir, "first"))
	reads := filepath.Join(e.Dir, "first.d")
	if err != nil {
		return nil
	}
	if _, err := e.Capture(plan.Jobs[0].ListingReads(reads), ""); err != nil {
		return nil
	}
	files, _ := clang.ReadDependencies(reads)
	return files
}
