package bridge

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/stub"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
)

// stampsDirectory has a link to each library's stamp. rocm/private/repositories/stamps.bzl explains them.
const stampsDirectory = "rocm/stamps"

// stampLinks returns what the configuration in dir needs to use the stamps of the repository beside it.
func stampLinks(in *install.Install, dir string) []repogen.File {
	files := []repogen.File{{Path: "rocm/stamped", Content: []byte{}}}
	for soname := range in.Libraries {
		files = append(files, repogen.File{Path: stampsDirectory + "/" + soname, Link: "../../../" + filepath.Base(dir) + "_stamps/" + soname})
	}
	return files
}

// writeStamps fills the working directory with those of a configuration.
func writeStamps(configuration, tick string) error {
	links, err := os.ReadDir(filepath.Join(configuration, stampsDirectory))
	if os.IsNotExist(err) {
		return nil
	}
	errs := []error{err, writeTick(tick)}
	for _, link := range links {
		errs = append(errs, write(link.Name(), stub.Stamp(filepath.Join(configuration, "rocm", format.Dist, "lib", link.Name()))))
	}
	return errors.Join(errs...)
}
