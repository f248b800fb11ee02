package bridge

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/format"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/stub"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/output/emit"
)

// stampsFolder has a link to each library's stamp. rocm/private/repositories/stamps.bzl explains them.
const stampsFolder = "rocm/stamps"

// stampLinks returns what the configuration in dir needs to use the stamps of the repository beside it.
func stampLinks(in *install.Install, dir string) []emit.File {
	files := []emit.File{{Path: "rocm/stamped", Content: []byte{}}}
	for soname := range in.Libraries {
		files = append(files, emit.File{Path: stampsFolder + "/" + soname, Link: "../../../" + filepath.Base(dir) + "_stamps/" + soname})
	}
	return files
}

// writeStamps fills the working directory with those of a configuration.
func writeStamps(configuration, tick string) error {
	links, err := os.ReadDir(filepath.Join(configuration, stampsFolder))
	if os.IsNotExist(err) {
		return nil
	}
	errs := []error{err, writeTick(tick)}
	for _, link := range links {
		errs = append(errs, write(link.Name(), stub.Stamp(filepath.Join(configuration, "rocm", format.Dist, "lib", link.Name()))))
	}
	return errors.Join(errs...)
}
