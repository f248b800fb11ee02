package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/bridge"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/report"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host/kfd"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// sharedFlags are those that every command takes.
type sharedFlags struct {
	rocmPaths, targets, require               []string
	install, llvmPath, deviceLibPath, sysroot string
}

func (f *sharedFlags) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("rocm_configure", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	// Bazel's users type underscores.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	flags.StringVar(&f.install, "install", "", "use the install that MODULE.bazel declares as `NAME`")
	flags.StringArrayVar(&f.rocmPaths, "rocm-path", nil, "use the install in `DIR` (repeatable, for one that is split)")
	flags.StringVar(&f.llvmPath, "llvm-path", "", "use the LLVM whose prefix or bin directory is `DIR`")
	flags.StringVar(&f.deviceLibPath, "device-lib-path", "", "use the bitcode in `DIR`")
	flags.StringArrayVar(&f.targets, "amdgpu-targets", nil, "the GPUs, as a `LIST` such as gfx90a,gfx942")
	flags.StringArrayVar(&f.require, "require", nil, "fail without all of `LIST`, such as 'rocm>=6.2,hipblas' (repeatable)")
	flags.StringVar(&f.sysroot, "sysroot", "", "look at the system below `DIR` in place of this one")
	return flags
}

// invocation is one run of a command.
type invocation struct {
	Process
	operands []string
	flags    settings.Flags
	module   settings.Module
	host     *host.Host
	// bazel is the version of the one that runs this program, if one does.
	bazel string
}

func newInvocation(p Process, shared sharedFlags, operands []string) (*invocation, error) {
	// `bazel run` starts a program in its runfiles.
	if dir, _ := p.LookupEnv("BUILD_WORKING_DIRECTORY"); dir != "" && strings.Contains(p.Dir, ".runfiles") {
		p.Dir = dir
	}
	build, err := bridge.ReadContext(p.Args[0])
	if err != nil {
		return nil, err
	}
	in := &invocation{Process: p, operands: operands, bazel: build.Bazel}
	if in.module, err = build.Module(shared.install); err != nil {
		return nil, err
	}
	sysroot := in.path(shared.sysroot)
	if info, err := os.Stat(sysroot); sysroot != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("--sysroot names %s, which is no directory. Name the root of a system", sysroot)
	}
	in.host = host.New(sysroot, build.Overlay(p.LookupEnv))
	in.flags = settings.Flags{
		LLVMPath: in.path(shared.llvmPath), DeviceLibPath: in.path(shared.deviceLibPath),
		Targets: strings.TrimSpace(strings.Join(shared.targets, ",")), Require: shared.require,
	}
	for _, path := range shared.rocmPaths {
		in.flags.ROCmPaths = append(in.flags.ROCmPaths, in.path(path))
	}
	return in, nil
}

// path makes a path from the command line absolute. Its ~ is the user's, whatever the build has for HOME.
func (in *invocation) path(text string) string {
	return settings.UserPath(in.userVariable, text, in.Dir)
}

func (in *invocation) settings() *settings.Settings {
	s := settings.Read(in.host, in.flags, in.module, in.Dir)
	return &s
}

// requiredSettings are for a command that has no answer without an install, unless ROCm is switched off.
func (in *invocation) requiredSettings() *settings.Settings {
	s := in.settings()
	s.Required = true
	return s
}

// tell shows diagnostics as messages, and fails if one is an error.
func (in *invocation) tell(diagnostics diag.List) error {
	report.NewTerminal(in.Stderr, in.LookupEnv).Diagnostics(diagnostics)
	return verdict(diagnostics)
}

func verdict(diagnostics diag.List) error {
	if diagnostics.Failed() {
		return errReported
	}
	return nil
}

// findInstall returns an install that can be used, or says why there is none.
func (in *invocation) findInstall() (*install.Install, error) {
	found := probe.Find(in.host, in.requiredSettings())
	if !found.Found() {
		_ = in.tell(found.Diagnostics)
		return nil, errReported
	}
	return found, in.tell(found.Diagnostics.Urgent())
}

// resolveWithoutInstall checks only the spelling of a list. "native" is still this host's GPUs.
func (in *invocation) resolveWithoutInstall(list, source string) ([]gpu.Target, diag.List) {
	gpus, _ := kfd.Detect(in.host)
	return gpu.Resolver{Detected: kfd.Processors(gpus)}.Resolve(list, source)
}
