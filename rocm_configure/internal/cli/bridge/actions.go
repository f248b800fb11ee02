package bridge

import (
	"errors"
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/stub"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/buildenv"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/unpack"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen/repodir"
)

var actions = map[string]struct {
	leastArgs int
	run       func(args []string) error
}{
	// fail MESSAGE. A rule that fails in an action, not in analysis, keeps cquery working.
	"fail": {1, func(args []string) error { return errors.New(args[0]) }},
	// reject-targets SOURCE LIST SUPPORTED DETECTED
	"reject-targets": {4, rejectTargets},
	// hip STEP ARGUMENT...
	"hip":              {1, func(args []string) error { return builder.Run(args, os.Stderr) }},
	builder.HostLinker: {2, builder.KeepWrapped},
	// token RECORD_FILE BAZEL_VERSION TICK_FILE
	"token": {3, func(args []string) error { return writeToken(args[0], args[1], args[2]) }},
	// stamp CONFIGURATION TICK_FILE
	"stamp": {2, func(args []string) error { return writeStamps(args[0], args[1]) }},
	// stub STAMP_FILE STUB DIGEST
	"stub": {3, func(args []string) error { return stub.Make(args[0], args[1], args[2]) }},
	// digest LIBRARY DIGEST
	"digest": {2, func(args []string) error { return stub.WriteDigest(args[0], args[1]) }},
	// unpack ROOT PACKAGE...
	"unpack": {2, func(args []string) error { return unpack.Packages(args[0], args[1:]) }},
	// env SCRIPT CONFIG_FILE
	"env": {2, writeEnvironment},
	// cmake DIRECTORY CONFIG_FILE
	"cmake": {2, writeCMakeFiles},
}

func write(path, content string) error { return os.WriteFile(path, []byte(content), 0o666) }

// rejectTargets says what is wrong with a list that Starlark could not look up.
func rejectTargets(args []string) error {
	_, diagnostics := gpu.Resolver{Supported: gpu.Split(args[2]), Detected: gpu.Split(args[3])}.Resolve(args[1], args[0])
	if !diagnostics.Failed() {
		return errors.New(args[0] + " cannot be read. List its targets with commas, such as gfx90a,gfx942")
	}
	return errors.New(text(diagnostics))
}

func writeEnvironment(args []string) error {
	var config buildenv.Config
	if err := files.ReadJSON(args[1], &config); err != nil {
		return err
	}
	return write(args[0], buildenv.Formats["sh"](config))
}

func writeCMakeFiles(args []string) error {
	var config buildenv.Config
	if err := files.ReadJSON(args[1], &config); err != nil {
		return err
	}
	var made []repogen.File
	for path, content := range config.CMakeFiles(args[0]) {
		made = append(made, repogen.File{Path: path, Content: []byte(content)})
	}
	return repodir.Fill(args[0], made)
}
