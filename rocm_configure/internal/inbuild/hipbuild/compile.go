package hipbuild

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/pch"
)

// compile runs the compiles of one side, with more options for the compiler proper. There are several only with -save-temps.
func (r *request) compile(jobs []clang.Job, more ...string) error {
	reads := filepath.Join(r.Dir, "reads.d")
	first := jobs[0].With(more...).ListingReads(reads)
	var header *pch.Header
	if len(jobs) == 1 {
		header = pch.Choose(jobs[0], r.precompiled)
	}
	unfit := pch.Unfit("a file of the system has changed since it was precompiled")
	used := false
	if header != nil {
		err := header.Compile(r.Runner, first, r.rdc)
		if used = err == nil; !used && !errors.As(err, &unfit) {
			return err
		}
	}
	if !used {
		header = nil
		for i, job := range jobs {
			if i == 0 {
				job = first
			} else if job[1] == "-cc1" {
				job = job.With(more...)
			}
			if err := r.Run(job, ""); err != nil {
				return err
			}
		}
	}
	if len(r.precompiled) > 0 && pch.HasOwn(r.precompiled[0]) && !header.IsOwn() {
		fmt.Fprintf(r.Messages, "%s is included and not precompiled in %s: %s.\n", r.header, jobs[0].Input(), unfit)
	}
	return r.listUnused(header, reads)
}

// listUnused tells Bazel which of the declared headers are neither in a precompiled header nor in
// a dependency file. Where that is not known, it lists none.
func (r *request) listUnused(header *pch.Header, dependencyFile string) error {
	if r.unused == "" {
		return nil
	}
	var paths []string
	if dependencyFile != "" {
		var err error
		if paths, err = clang.ReadDependencies(dependencyFile); err != nil {
			return err
		}
	}
	if header != nil {
		for _, f := range header.Read {
			paths = append(paths, f.Path)
		}
	}
	declared, err := os.ReadFile(r.headers)
	if err != nil {
		return err
	}
	return os.WriteFile(r.unused, []byte(strings.Join(unread(strings.Split(string(declared), "\n"), paths), "\n")), 0o666)
}

// unread compares files and not their paths, since one header may have many.
func unread(declared, read []string) []string {
	identity := func(info fs.FileInfo) [2]uint64 {
		stat := info.Sys().(*syscall.Stat_t)
		return [2]uint64{stat.Dev, stat.Ino}
	}
	seen := map[[2]uint64]bool{}
	for _, path := range read {
		info, err := os.Stat(path)
		if err != nil {
			return nil
		}
		seen[identity(info)] = true
	}
	return slices.DeleteFunc(declared, func(path string) bool {
		info, err := os.Stat(path)
		return len(seen) == 0 || err != nil || info.IsDir() || seen[identity(info)]
	})
}
