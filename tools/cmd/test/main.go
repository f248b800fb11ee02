// Command test installs what the tests need, runs them, and ends with a line that counts them.
// With --all, the tests take every compiler and mode. The other arguments go to `go test`. One that starts with ./ names the packages, in place of all.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("test: ")
	report := newReport(os.Stdout)
	for _, install := range installs {
		switch err := install(); {
		case errors.Is(err, devenv.ErrUnavailable):
			log.Print(err)
		case err != nil:
			log.Print(err)
			report.failed++
		}
	}
	if err := goTest(os.Args[1:], report); err != nil && report.failed == 0 {
		log.Print(err)
		report.failed++
	}
	fmt.Println(report.counts)
	if report.failed > 0 {
		os.Exit(1)
	}
}

// installs come before the tests, which would hide what they announce and count their time.
var installs = []func() error{
	devenv.HostROCm,
	devenv.HostCrossCompiler,
	func() error { _, err := devenv.CondaROCm(); return err },
	func() error { _, err := devenv.Sid(); return err },
	func() error { _, err := devenv.Worker(); return err },
	func() error { _, err := devenv.Compilers(); return err },
	func() error { _, err := devenv.Newest(); return err },
	func() error { _, err := devenv.GoRulesFlags(); return err },
	func() error { _, err := devenv.RulesPkgFlag(); return err },
	func() error { _, err := devenv.StandIn(); return err },
	installBazel,
}

func installBazel() error {
	dir, err := devenv.ScratchDir("bazel")
	if err != nil {
		return err
	}
	_, err = devenv.NewBazel(devenv.Host(), dir)
	return errors.Join(err, devenv.RemoveAll(dir))
}

func goTest(args []string, report *report) (err error) {
	if at := slices.Index(args, "--all"); at >= 0 {
		if err := os.Setenv(devenv.AllTestsVariable, "1"); err != nil {
			return err
		}
		args = slices.Delete(args, at, at+1)
	}
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "./") }) {
		args = append([]string{"./..."}, args...)
	}
	run, err := devenv.JoinTestRun()
	defer func() { err = errors.Join(err, run.End()) }()
	if err != nil {
		return err
	}
	cmd := exec.Command("go", append([]string{"test", "-json", "-count=1", "-timeout=120m"}, args...)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	return errors.Join(report.read(events), cmd.Wait())
}
