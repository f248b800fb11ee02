package link

import (
	"os"
	"regexp"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
)

// layoutScript keeps the device code from between the host's code and its data, which must lie within 2 GiB.
const layoutScript = "SECTIONS { .hip_fatbin ALIGN(CONSTANT(MAXPAGESIZE)) : { *(.hip_fatbin) } } INSERT AFTER .bss;\n"

// takesInsert matches the version of the linkers that can add a script to their own.
var takesInsert = regexp.MustCompile(`(?m)^GNU ld |\bLLD \d`)

// WriteLinkerScript writes a file of arguments for the host's link, which names the script if the linker takes it.
type WriteLinkerScript struct {
	// Linker is the toolchain's driver, and Options are those of its options that choose the linker itself.
	Linker  string   `flag:"linker"`
	Options []string `flag:"option"`
	Script  string   `flag:"script"`
}

// Run asks the linker for its version.
func (a *WriteLinkerScript) Run(e *driver.Env) error {
	var args []string
	// A link that cannot start says so itself.
	printed, _ := e.Toolchain().Capture(slices.Concat(clang.Job{a.Linker}, a.Options, []string{"-Wl,--version", "-o", e.Dir + "/linked"}), "")
	if takesInsert.MatchString(printed) {
		args = []string{"-Xlinker", "-T", "-Xlinker", a.Script}
	}
	if err := os.WriteFile(a.Script, []byte(layoutScript), 0o666); err != nil {
		return err
	}
	return os.WriteFile(e.Output, []byte(clang.JoinArgs(args)), 0o666)
}
