package bridge

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// CheckSourcesAction is followed by the directory that CheckSources takes.
const CheckSourcesAction = "check-sources"

// CheckSources fails unless this program was built from the sources in dir. own are those that it has embedded.
// A program of another release would pass over the settings that it does not know, and no version number need tell.
func CheckSources(own fs.FS, dir string) error {
	theirs := os.DirFS(dir)
	return fs.WalkDir(own, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || isOfTests(name) {
			return err
		}
		if !entry.IsDir() {
			built, _ := fs.ReadFile(own, name)
			if current, err := fs.ReadFile(theirs, name); err != nil || !bytes.Equal(built, current) {
				return fmt.Errorf("it was built from another %s", name)
			}
			return nil
		}
		// A new package shows in the file that imports it.
		files, _ := fs.Glob(theirs, path.Join(name, "*.go"))
		for _, file := range files {
			if _, err := fs.Stat(own, file); err != nil && !isOfTests(file) && !strings.HasPrefix(path.Base(file), ".") {
				return fmt.Errorf("it was built without %s", file)
			}
		}
		return nil
	})
}

func isOfTests(name string) bool {
	return strings.HasSuffix(name, "_test.go") || slices.Contains(strings.Split(name, "/"), "testdata")
}
