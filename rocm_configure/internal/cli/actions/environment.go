package actions

import (
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/buildenv"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/repogen/repodir"
)

// writeEnvironment writes the shell script for nested builds.
type writeEnvironment struct {
	// Config is a file with a buildenv.Config.
	Config string `flag:"config"`
	Output string `flag:"output"`
}

func (a *writeEnvironment) Run() error {
	var config buildenv.Config
	if err := files.ReadJSON(a.Config, &config); err != nil {
		return err
	}
	return os.WriteFile(a.Output, []byte(buildenv.Formats["sh"](config)), 0o666)
}

// writeCMake fills a directory with the same for CMake.
type writeCMake writeEnvironment

func (a *writeCMake) Run() error {
	var config buildenv.Config
	if err := files.ReadJSON(a.Config, &config); err != nil {
		return err
	}
	var made []repogen.File
	for path, content := range config.CMakeFiles(a.Output) {
		made = append(made, repogen.File{Path: path, Content: []byte(content)})
	}
	return repodir.Fill(a.Output, made)
}
