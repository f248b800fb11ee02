package devenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// SidSources returns a directory with the upstream files of a source package of Debian sid.
func SidSources(name string) (string, error) {
	return install("sources-"+name, name, func(dir string) error {
		sources, err := sid.sources()
		if err != nil {
			return err
		}
		announce("the sources of Debian sid's "+name, dir)
		return withSource(strings.Replace(sources[0], "deb", "deb-src", 1), func(state string, aptGet func(args ...string) error) error {
			if err := errors.Join(os.MkdirAll(dir, 0o755), aptGet("source", "--download-only", "--tar-only", name)); err != nil {
				return err
			}
			archives, err := filepath.Glob(filepath.Join(state, "*.orig.tar.*"))
			if len(archives) == 0 {
				return errors.Join(fmt.Errorf("the source package %s has no upstream archive", name), err)
			}
			return run(exec.Command("tar", "--extract", "--strip-components=1", "--no-same-owner", "--file", archives[0], "--directory", dir))
		})
	})
}
