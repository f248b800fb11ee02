package emit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/format"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
)

// links maps a path in the package //rocm to its target.
type links map[string]string

func linkTree(in *install.Install, dir string) links {
	tree := links{}
	add := func(name, target string) {
		if _, taken := tree[name]; taken || target == "" {
			return
		}
		if in.ArchiveRoot != "" && strings.HasPrefix(target, in.ArchiveRoot+"/") {
			// Both are absolute, so there is a relative path.
			target, _ = filepath.Rel(filepath.Join(dir, "rocm", path.Dir(name)), target)
		}
		tree[name] = target
	}
	addAll := func(folder string, files map[string]string) {
		for name, target := range files {
			add(path.Join(folder, name), target)
		}
	}
	for soname, library := range in.Libraries {
		add(distLibrary(soname), library.Path)
	}
	for _, c := range in.Components {
		addAll(format.Dist+"/include", c.Headers)
		addAll(format.Dist, in.Libraries[c.Soname].Data)
		switch {
		case c.Soname != "":
			add(distLibrary("lib"+c.Library+".so"), c.Soname)
		case c.Path != "":
			add(distLibrary(path.Base(c.Path)), c.Path)
		}
		if c.Headers != nil {
			// For XLA's spelling, rocm/include/hip/hip_runtime.h.
			add("include", format.Dist+"/include")
		}
	}
	addAll(format.Dist, in.Files)
	addAll(format.DistLLVM+"/bin", in.LLVM.Programs)
	addAll(format.DistLLVM+"/lib", in.LLVM.Libraries)
	if in.LLVM.ResourceDir != "" {
		add(distResourceDir(in), in.LLVM.ResourceDir)
		add(format.Dist+"/llvm", "lib/llvm")
		if in.XLAEntry {
			// For XLA's spelling, rocm/lib/llvm/lib/clang/N/include/...
			add(xlaClangHeaders(in), filepath.Join(in.LLVM.ResourceDir, "include"))
		}
	}
	add(format.DistBitcode, in.Bitcode.Dir)
	return tree
}

func distLibrary(name string) string { return format.Dist + "/lib/" + name }

func distResourceDir(in *install.Install) string {
	return format.DistLLVM + "/lib/clang/" + path.Base(in.LLVM.ResourceDir)
}

func xlaClangHeaders(in *install.Install) string {
	return strings.TrimPrefix(distResourceDir(in), format.Dist+"/") + "/include"
}

func (l links) files() []File {
	var files []File
	for name, target := range l {
		files = append(files, File{Path: format.Package + name, Link: target})
	}
	return files
}

// match returns the files of these patterns. One without a wildcard is listed if the tree has it.
func (l links) match(patterns ...string) build.Expr {
	var wild, present []string
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
		if strings.Contains(pattern, "*") {
			wild = append(wild, pattern)
		} else if l[pattern] != "" {
			present = append(present, pattern)
		}
	}
	glob := call("glob", strs(wild...), set("allow_empty", boolean(true)))
	switch {
	case wild == nil:
		return strs(present...)
	case present == nil:
		return glob
	}
	return plus(strs(present...), glob)
}
