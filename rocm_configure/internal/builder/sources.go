package builder

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// extensionFlags sort the files of a directory as the rules sort those of srcs. Each is a list with commas.
type extensionFlags struct {
	HIPExtensions      string `flag:"hip-extensions"`
	CExtensions        string `flag:"c-extensions"`
	HeaderExtensions   string `flag:"header-extensions"`
	FragmentExtensions string `flag:"fragment-extensions"`
}

func hasExtension(name, extensions string) bool {
	return extensions != "" && slices.Contains(strings.Split(extensions, ","), strings.TrimPrefix(filepath.Ext(name), "."))
}

// unit is one source, and what a compile makes of it.
type unit struct {
	Source, Output string
	// ID makes the names of static kernels unique, and is the same for host and device.
	ID string
}

// sourceFlags name a file, or a directory of which the action takes every Shards-th file.
type sourceFlags struct {
	extensionFlags
	Source string `flag:"source"`
	ID     string `flag:"id"`
	Shard  int    `flag:"shard"`
	Shards int    `flag:"shards"`
}

// eachUnit compiles the source, or this action's share of a directory of them, into output. The
// files of a directory that are for the C++ toolchain go to compileC, unless that is nil.
func (f sourceFlags) eachUnit(e *env, output string, compileHIP, compileC func(unit) error) error {
	if f.Shards == 0 {
		return compileHIP(unit{Source: f.Source, Output: output, ID: f.ID})
	}
	names, err := filesIn(f.Source)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return hasExtension(name, f.HeaderExtensions) || hasExtension(name, f.FragmentExtensions)
	})
	for i := f.Shard; i < len(names) && err == nil; i += f.Shards {
		u := unit{Source: filepath.Join(f.Source, names[i]), Output: filepath.Join(output, names[i]+".o"), ID: f.ID + "/" + names[i]}
		switch err = os.MkdirAll(filepath.Dir(u.Output), 0o777); {
		case err != nil:
		case hasExtension(u.Source, f.HIPExtensions):
			err = compileHIP(u)
		case !hasExtension(u.Source, f.CExtensions):
			err = fmt.Errorf("%s has %s in its srcs, which is neither a source nor a header. Keep it out of that directory", e.Label, u.Source)
		case compileC != nil:
			err = compileC(u)
		}
	}
	return err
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
