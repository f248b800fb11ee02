package builder

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// extensions sort the files of a directory as the rules sort those of srcs.
type extensions struct{ hip, host, header, fragment []string }

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), "."))
}

// isForC reports whether a file of a directory goes to the C++ toolchain.
func (r *request) isForC(name string) bool { return hasExtension(name, r.extensions.host) }

// eachUnit compiles the source, or this action's share of a directory of them into a directory.
func (r *request) eachUnit(compile func(clang.Unit) error) error {
	if r.shards == 0 {
		return compile(clang.Unit{Source: r.source, Output: r.output, ID: r.id})
	}
	names, err := filesIn(r.source)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return hasExtension(name, slices.Concat(r.extensions.header, r.extensions.fragment))
	})
	for i := r.shard; i < len(names); i += r.shards {
		u := clang.Unit{Source: filepath.Join(r.source, names[i]), Output: filepath.Join(r.output, names[i]+".o"), ID: r.id + "/" + names[i]}
		if !r.isForC(u.Source) && !hasExtension(u.Source, r.extensions.hip) {
			return fmt.Errorf("%s has %s in its srcs, which is neither a source nor a header. Keep it out of that directory", r.label, u.Source)
		}
		if err := os.MkdirAll(filepath.Dir(u.Output), 0o777); err != nil {
			return err
		}
		if err := compile(u); err != nil {
			return err
		}
	}
	return nil
}

// filesIn returns the files below a directory, from there and in order. Bazel may leave out a directory that has none.
func filesIn(directory string) ([]string, error) {
	var names []string
	if _, err := os.Stat(directory); os.IsNotExist(err) {
		return nil, nil
	}
	err := fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names, err
}
