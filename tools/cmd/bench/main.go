// Command bench measures the figures that rules_rocm promises, and fails where one misses its target.
// Its arguments name the benchmarks to run, in place of all.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

type benchmark struct {
	name string
	// run has the directory scratch to itself.
	run func(scratch string) ([]figure, error)
}

var benchmarks = []benchmark{
	{"generate", benchGenerate},
	{"unrelated-files", benchUnrelatedFiles},
	{"prefixes", benchPrefixes},
	{"inspect", benchInspect},
	{"kernels", benchKernels},
	{"lock", benchLock},
	{"restart", benchRestart},
	{"add-gpu", benchAddGPU},
	{"cmake", benchCMake},
	{"ggml", benchGGML},
	{"large", benchLarge},
	{"analysis", benchAnalysis},
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) == 2 && args[0] == stopwatchFlag {
		return runStopwatch(args[1])
	}
	chosen, err := choose(args)
	if err != nil {
		return err
	}
	var failures []error
	for _, b := range chosen {
		if err := b.report(); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", b.name, err))
		}
	}
	return errors.Join(failures...)
}

func choose(wanted []string) ([]benchmark, error) {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%q is no benchmark. Choose from: %s", name, strings.Join(names, " "))
		}
	}
	return slices.DeleteFunc(slices.Clone(benchmarks), func(b benchmark) bool { return len(wanted) > 0 && !slices.Contains(wanted, b.name) }), nil
}

func (b benchmark) report() error {
	scratch, err := devenv.ScratchDir("bench")
	if err != nil {
		return err
	}
	fmt.Println(b.name)
	figures, err := b.run(scratch)
	for _, f := range figures {
		fmt.Println(" ", f)
		if !f.met() {
			err = errors.Join(err, fmt.Errorf("%s misses its target", f.what))
		}
	}
	return errors.Join(err, devenv.RemoveAll(scratch))
}
