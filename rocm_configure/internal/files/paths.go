package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Below returns the files below a directory, from there and in order. Bazel may leave out a directory that has none.
func Below(directory string) ([]string, error) {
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

// IsRegular reports whether a path leads to a regular file.
func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// NotAmong returns the files that are none of known, by any path, and lie in no directory of known.
func NotAmong(all, known []string) []string {
	paths := map[string]bool{}
	for _, path := range known {
		if path != "" {
			paths[filepath.Clean(path)] = true
		}
	}
	left := slices.DeleteFunc(slices.Clone(all), func(file string) bool {
		path := filepath.Clean(file)
		for !paths[path] && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		return paths[path]
	})
	if len(left) == 0 {
		return nil
	}
	identities := map[identity]bool{}
	for _, path := range known {
		identities[identityOf(path)] = true
	}
	return slices.DeleteFunc(left, func(file string) bool { id := identityOf(file); return id != identity{} && identities[id] })
}

// identity is the same for all paths of a file, and zero for one that is absent.
type identity struct{ device, inode uint64 }

func identityOf(path string) identity {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return identity{}
	}
	return identity{stat.Dev, stat.Ino}
}
