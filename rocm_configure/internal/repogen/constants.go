package repogen

import (
	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
)

func configBzl(in *install.Install) File {
	var statements []build.Expr
	place := func(onHost, _ string) build.Expr { return str(onHost) }
	rpaths := in.Rpaths
	if in.ArchiveRoot != "" {
		// Paths start from the execution root, which is the same on every machine.
		statements = append(statements, set("_PACKAGE", plus(dot(call("Label", str("//rocm")), "workspace_root"), str("/rocm/"))))
		place = func(onHost, inTree string) build.Expr {
			if onHost == "" {
				return str("")
			}
			return plus(ident("_PACKAGE"), str(inTree))
		}
		rpaths = nil
	}
	components := in.Versions()
	delete(components, "rocm")
	return bzlFile(format.ConfigFile, append(statements,
		set("ROCM_CONFIGURED", boolean(in.Found())),
		set("ROCM_VERSION", tuple(in.Version)),
		set("ROCM_PATH", place(in.Root, format.Dist)),
		set("ROCM_BITCODE_DIR", place(in.Bitcode.Dir, format.DistBitcode)),
		set("ROCM_LLVM_BIN_DIR", place(in.LLVM.BinDir, format.DistLLVM+"/bin")),
		set("ROCM_RPATHS", strs(rpaths...)),
		set("ROCM_AMDGPU_TARGETS", strs(gpu.Names(in.Targets.Selected)...)),
		set("ROCM_COMPONENTS", dict(components, tuple)),
	)...)
}

// xlaVariablesBzl is a file of its own because, with ROCm switched off, Starlark writes it.
func xlaVariablesBzl(in *install.Install) File {
	return bzlFile(format.XLAFile, set("XLA_VARIABLES", dict(in.XLAVariables, str)))
}

var xlaFunctions = []string{
	"get_rbe_amdgpu_pool", "if_cuda_or_rocm", "if_gpu_is_configured", "if_rocm", "if_rocm_hipblaslt", "if_rocm_is_configured",
	"is_rocm_configured", "rocm_copts", "rocm_default_copts", "rocm_gpu_architectures", "rocm_hipblaslt", "rocm_lib_import",
	"rocm_library", "rocm_version_number", "select_threshold",
}

func buildDefsBzl() File {
	functions := call("xla_build_defs",
		set("amdgpu_targets", ident("ROCM_AMDGPU_TARGETS")),
		set("components", ident("ROCM_COMPONENTS")),
		set("configured", ident("ROCM_CONFIGURED")),
		set("package", call("Label", str("//rocm"))),
		set("variables", ident("XLA_VARIABLES")),
		set("version", ident("ROCM_VERSION")))
	functions.ForceMultiLine = true
	statements := []build.Expr{
		load(formatRules, "xla_build_defs"),
		load(":config.bzl", "ROCM_AMDGPU_TARGETS", "ROCM_COMPONENTS", "ROCM_CONFIGURED", "ROCM_VERSION"),
		load(":xla_variables.bzl", "XLA_VARIABLES"),
		set("_FUNCTIONS", functions),
	}
	for _, name := range xlaFunctions {
		statements = append(statements, set(name, dot(ident("_FUNCTIONS"), name)))
	}
	return bzlFile("rocm/build_defs.bzl", statements...)
}
