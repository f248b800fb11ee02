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
	m.eachAttribute(targetsAttribute, func(s *source, _ build.Expr) { paths = append(paths, s.name) })
	if paths == nil {
		return []string{m[0].Path}
	}
	return slices.Compact(paths)
}

// GeneratedDir returns the directory that rocm.configure names in place of the probe. It is zero where there is none.
func (m Module) GeneratedDir() (found Setting) {
	m.eachAttribute("generated_dir", func(s *source, value build.Expr) {
		if start, _ := value.Span(); stringValue(value) != "" {
			found = Setting{Value: stringValue(value), Where: fmt.Sprintf("generated_dir at %s:%d", s.name, start.Line)}
		}
	})
	return found
}

func (m Module) eachAttribute(name string, visit func(*source, build.Expr)) {
	for _, f := range m {
		// ReadModule has parsed each file.
		s, _ := parseSource(f.Path, string(f.Content), m.Others(f.Path)...)
		for _, tag := range s.tags() {
			if value := keyword(tag, name); value != nil {
				visit(s, value)
			}
		}
	}
}
