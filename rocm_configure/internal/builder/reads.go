package builder

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// declaredFiles are the inputs that Bazel knows a compile to have.
type declaredFiles struct {
	// HeaderList is a file that lists the declared headers, and ToolList one that lists the files of both toolchains.
	HeaderList string `flag:"header-list"`
	ToolList   string `flag:"tool-list"`
	// Inputs are additional_compiler_inputs.
	Inputs []string `flag:"input"`
	// UnusedList is the file to list those headers in that were not read.
	UnusedList string `flag:"unused-list"`
}

// assemblerRead is a directive with which the assembler reads a file that no dependency file lists.
var assemblerRead = regexp.MustCompile(`(?i)\.(?:incbin|include)\b`)

// checkReads fails if a compile read a file whose changes Bazel would miss, as the C++ rules do. Like
// them, it takes the system's headers on trust. job adds those that the driver chose for its options.
func (d declaredFiles) checkReads(e *env, source string, job clang.Job, read, alsoDeclared []string) error {
	headers, err := files.ReadList(d.HeaderList)
	if err != nil {
		return err
	}
	ofTools, err := files.ReadList(d.ToolList)
	if err != nil {
		return err
	}
	system := slices.DeleteFunc(job.Values("-internal-isystem", "-internal-externc-isystem"), func(dir string) bool { return !filepath.IsAbs(dir) })
	declared := slices.Concat(headers, d.Inputs, ofTools, alsoDeclared, e.Translations, []string{source, e.CompatDir, os.DevNull})
	if missed := untracked(read, slices.Concat(declared, system, e.compat.SystemDirs)); len(missed) > 0 {
		return fmt.Errorf("%s reads files that %s does not declare, so Bazel would not see them change:\n  %s\n"+
			"Add them to its srcs or hdrs, or to those of a library in its deps. For a directory outside the workspace, use new_local_repository",
			source, e.Label, strings.Join(missed, "\n  "))
	}
	return nil
}

// untracked returns the files that are none of known, by any path, and lie in no directory of known.
func untracked(read, known []string) []string {
	paths := map[string]bool{}
	for _, path := range known {
		if path != "" {
			paths[filepath.Clean(clang.FromWorkingDir(path))] = true
		}
	}
	missed := slices.DeleteFunc(slices.Clone(read), func(file string) bool {
		path := filepath.Clean(clang.FromWorkingDir(file))
		for !paths[path] && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		return paths[path]
	})
	if len(missed) == 0 {
		return nil
	}
	files := identities(known)
	return slices.DeleteFunc(missed, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && files[identityOf(info)]
	})
}

// listUnused tells Bazel which of the declared headers were not read. Where that is not known, it lists none.
func (d declaredFiles) listUnused(e *env, read []string) error {
	if d.UnusedList == "" {
		return nil
	}
	headers, err := files.ReadList(d.HeaderList)
	if err != nil {
		return err
	}
	// Options and additional_compiler_inputs name files that the preprocessor never sees.
	others := slices.DeleteFunc(slices.Clone(headers), func(path string) bool { return !strings.Contains(e.text, path) })
	var unused []string
	if len(read) > 0 && !assemblerRead.MatchString(e.text) && !slices.ContainsFunc(read, mayReadInAssembly) {
		// A translation stands for its original.
		unused = slices.Concat(unread(headers, slices.Concat(read, others, d.Inputs)), slices.Sorted(maps.Keys(e.Overlay)))
	}
	return os.WriteFile(d.UnusedList, []byte(strings.Join(unused, "\n")), 0o666)
}

// listAllUnused is for an action that has read neither the source nor a header.
func (d declaredFiles) listAllUnused(e *env, source string) error {
	if d.UnusedList == "" {
		return nil
	}
	headers, err := files.ReadList(d.HeaderList)
	if err != nil {
		return err
	}
	// An option may name a file of arguments.
	unused := slices.DeleteFunc(headers, func(path string) bool { return strings.Contains(e.text, "@"+path) })
	return os.WriteFile(d.UnusedList, []byte(strings.Join(slices.Concat(unused, e.Translations, slices.Sorted(maps.Keys(e.Overlay)), []string{source, d.HeaderList}), "\n")), 0o666)
}

// mayReadInAssembly passes over the system's files, which cannot name a project's.
func mayReadInAssembly(path string) bool {
	if filepath.IsAbs(path) || filepath.Ext(path) == ".pch" {
		return false
	}
	content, err := os.ReadFile(path)
	return err != nil || hasAssemblerRead(content)
}

func hasAssemblerRead(text []byte) bool {
	// The plain search is much the quicker.
	return bytes.Contains(bytes.ToLower(text), []byte(".inc")) && assemblerRead.Match(text)
}

type identity struct{ device, inode uint64 }

func identityOf(info fs.FileInfo) identity {
	stat := info.Sys().(*syscall.Stat_t)
	return identity{stat.Dev, stat.Ino}
}

func identities(paths []string) map[identity]bool {
	all := map[identity]bool{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			all[identityOf(info)] = true
		}
	}
	return all
}

// unread compares files and not their paths, since one header may have many. It returns none if a file that was read is gone.
func unread(declared, read []string) []string {
	if len(read) == 0 || slices.ContainsFunc(read, func(path string) bool { _, err := os.Stat(path); return err != nil }) {
		return nil
	}
	seen := identities(read)
	return slices.DeleteFunc(declared, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.IsDir() || seen[identityOf(info)]
	})
}
