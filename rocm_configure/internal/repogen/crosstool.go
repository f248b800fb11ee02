package repogen

import "github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"

func crosstoolPackage(in *install.Install) File {
	var b buildFile
	b.add("rocm_crosstool", "toolchain", set("configured", boolean(in.Found())))
	return b.file("crosstool/BUILD.bazel", formatRules)
}

// HostCompilers returns the repository behind //crosstool, which tells of this machine's C++ compiler.
// It is never stored, and only a build with that toolchain fetches it. configuration is the
// canonical name of the repository that it serves, and program is this program, which is the compiler under the name driver.
func HostCompilers(c install.HostCompilers, configuration, program, driver string) []File {
	var b buildFile
	b.add("host_cc_toolchain", "cc_toolchain",
		set("configuration", str(configuration)),
		set("driver", str(driver)),
		set("host_command", strs(c.Host...)),
		set("compiler", str(c.Kind)),
		set("include_dirs", strs(c.IncludeDirs...)),
		set("tools", dict(c.Tools, str)))
	return []File{b.file("BUILD.bazel", "@rules_rocm//rocm/private/xla:crosstool.bzl"), {Path: driver, Link: program}}
}
