package clang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// LibraryFlags returns the options that make clang use the C++ library of a compiler with this search
// path, unless the command line chooses another. Left alone, clang takes that of the newest gcc.
func (all Options) LibraryFlags(searchPath []string) []string {
	if all.Last("-nostdinc", "-stdlib++-isystem", "--gcc-") != "" {
		return nil
	}
	chosen := all.Last("-stdlib=libc++", "-stdlib=libstdc++")
	var flags []string
	for _, directory := range searchPath {
		if strings.Contains(directory, "/c++/") && (chosen == "" || (chosen == "-stdlib=libc++") == strings.Contains(directory, "/c++/v1")) {
			flags = append(flags, "-stdlib++-isystem", directory)
		}
	}
	return flags
}

// WithOwnHeadersFirst is for a toolchain that names the system's directories itself, which puts them ahead of those in
// clang's resource directory. But cuda_wrappers must come before the C++ library, and clang's own headers before gcc's.
func (all Options) WithOwnHeadersFirst(resourceDir string) Options {
	own := filepath.Join(resourceDir, "include")
	isystem := func(dir string) Options { return Options{{"-isystem"}, {dir}} }
	// Of a directory that is named twice, clang keeps the first -isystem.
	before := func(dir string) Options {
		switch {
		case holds(dir, "new", "cstddef"), holds(dir, "bits/c++config.h"):
			return slices.Concat(isystem(filepath.Join(own, "cuda_wrappers")), isystem(dir))
		case holds(dir, "stddef.h", "stdarg.h", "unwind.h") && !holds(dir, "stdio.h"):
			return slices.Concat(isystem(own), isystem(dir))
		}
		return nil
	}
	var changed Options
	for i, option := range all {
		for _, name := range []string{"-I", "-isystem", "-cxx-isystem"} {
			if dir, isSearch := strings.CutPrefix(option[0], name); isSearch {
				if dir == "" && i+1 < len(all) {
					dir = all[i+1][0]
				}
				changed = append(changed, before(dir)...)
			}
		}
		changed = append(changed, option)
	}
	for _, dir := range filepath.SplitList(os.Getenv("CPATH") + ":" + os.Getenv("CPLUS_INCLUDE_PATH")) {
		changed = append(changed, before(dir)...)
	}
	if slices.ContainsFunc(all, func(o Option) bool { return o[0] == "-nostdinc" }) {
		changed = append(changed, isystem(own)...)
	}
	return changed
}

func holds(dir string, names ...string) bool {
	return dir != "" && !slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err != nil || info.IsDir()
	})
}
