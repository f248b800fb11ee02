// Package actions lists the build actions that this program runs, and holds those of the generated repository.
package actions

import (
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/action"
	"io"
)

// Command is the hidden command that leads to them.
const Command = action.Command

// ByMnemonic has every action.
var ByMnemonic = map[string]action.Func{
	"RocmCheckLibrary":     action.Run[checkLibrary],
	"RocmFail":             action.Run[fail],
	"RocmRejectTargets":    action.Run[rejectTargets],
	"RocmWriteCmake":       action.Run[writeCMake],
	"RocmWriteEnvironment": action.Run[writeEnvironment],

	"hip":              func(args []string, _ io.Writer) error { return builder.Run(args, os.Stderr) },
	builder.HostLinker: func(args []string, _ io.Writer) error { return builder.KeepWrapped(args) },
}
