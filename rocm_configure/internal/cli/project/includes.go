package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// File is a file of the project, by its path.
type File struct {
	Path    string
	Content []byte
}

// Module is a MODULE.bazel, and after it the files that it includes, directly or not.
type Module []File

// ReadModule reads the module whose MODULE.bazel is at path. An absent one counts as empty.
func ReadModule(path string) (Module, error) {
	content, _, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	m := Module{{path, content}}
	for i := 0; i < len(m); i++ {
		s, err := parseSource(m[i].Path, string(m[i].Content))
		if err != nil {
			return nil, err
		}
		for _, call := range s.calls("include") {
			label := stringValue(argument(call, 0, "label"))
			file := File{Path: filepath.Join(filepath.Dir(path), strings.Replace(label, ":", "/", 1))}
			if slices.ContainsFunc(m, func(other File) bool { return other.Path == file.Path }) {
				continue
			}
			if file.Content, _, err = read(file.Path); err != nil {
				return nil, fmt.Errorf("%s:%d includes %q, which cannot be read (%w); correct that line and run this again", s.name, call.ListStart.Line, label, err)
			}
			m = append(m, file)
		}
	}
	return m, nil
}

// Others returns the module's files but the one at path.
func (m Module) Others(path string) []File {
	return slices.DeleteFunc(slices.Clone(m), func(f File) bool { return f.Path == path })
}

// FilesToPin returns the files whose tags list GPU targets. If none does, it returns MODULE.bazel.
func (m Module) FilesToPin() []string {
	var paths []string
	for _, f := range m {
		// ReadModule has parsed each file.
		s, _ := parseSource(f.Path, string(f.Content), m.Others(f.Path)...)
		if slices.ContainsFunc(s.tags(), func(tag *build.CallExpr) bool { return keyword(tag, targetsAttribute) != nil }) {
			paths = append(paths, s.name)
		}
	}
	if paths == nil {
		return []string{m[0].Path}
	}
	return paths
}
