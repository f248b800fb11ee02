package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
	"github.com/rules-rocm/rules_rocm/tools/readelf"
)

// extractAndRead is the quickest way with ROCm's own tools: one copy of each code object, and one llvm-readelf for all.
const extractAndRead = `set -e
mkdir code
roc-obj-ls "$1" | sed -nE 's/.*amdhsa--.*offset=([0-9]+)&size=([0-9]+)/\1 \2/p' | while read -r offset size; do
  dd if="$1" of="code/$((offset + 1000000000000))" bs=4M iflag=skip_bytes,count_bytes skip="$offset" count="$size" status=none
done
"$2/llvm-readelf" --notes code/*`

func benchKernels(scratch string) ([]figure, error) {
	host, err := probeHost(scratch)
	if err != nil {
		return nil, err
	}
	notes, inspected := filepath.Join(scratch, "notes"), filepath.Join(scratch, "inspected")
	results, err := sideBySide(devenv.Host(), scratch, 3,
		contender{Argv: []string{"sh", "-c", extractAndRead, "sh", host.rocsparse, host.llvm}, Clear: filepath.Join(scratch, "code"), Into: notes},
		contender{Argv: []string{host.program, "inspect", "--kernels", "--json", host.rocsparse}, Into: inspected, Runs: 3})
	if err != nil {
		return nil, err
	}
	count, err := sameKernels(host.llvm, notes, inspected)
	return []figure{
		ratio(fmt.Sprintf("llvm-readelf / inspect, on %d kernels", count), results[0], results[1], atLeast(10)),
		memory("the memory of inspect --kernels", results[1], atMost(200)),
	}, err
}

// sameKernels compares every name, target and figure.
func sameKernels(llvm, notesFile, inspectedFile string) (int, error) {
	notes, notesErr := os.ReadFile(notesFile)
	inspected, inspectedErr := os.ReadFile(inspectedFile)
	theirs, err := readelf.Kernels(string(notes))
	if err := errors.Join(notesErr, inspectedErr, err); err != nil {
		return 0, err
	}
	var names strings.Builder
	for _, k := range theirs {
		fmt.Fprintln(&names, k.Name)
	}
	filter := exec.Command(filepath.Join(llvm, "llvm-cxxfilt"))
	filter.Stdin = strings.NewReader(names.String())
	demangled, err := output(filter)
	if err != nil {
		return 0, err
	}
	var ours struct {
		Files []struct{ Kernels []readelf.Kernel }
	}
	if err := json.Unmarshal(inspected, &ours); err != nil {
		return 0, err
	}
	if count := len(ours.Files[0].Kernels); count != len(theirs) || count == 0 {
		return 0, fmt.Errorf("llvm-readelf lists %d kernels, but inspect lists %d", len(theirs), count)
	}
	for i, name := range strings.Split(strings.TrimSpace(demangled), "\n") {
		k := ours.Files[0].Kernels[i]
		k.Name, theirs[i].Name = evenedOut(k.Name), evenedOut(name)
		if k != theirs[i] {
			return 0, fmt.Errorf("llvm-readelf lists %+v, but inspect lists %+v", theirs[i], k)
		}
	}
	return len(theirs), nil
}

// evenedOut leaves out where older llvm-cxxfilt differs: it puts a space between closing brackets,
// and takes the wrong types for the parameters of a template that has a lambda among its arguments.
func evenedOut(name string) string {
	name, _, _ = strings.Cut(name, "'lambda")
	return strings.ReplaceAll(name, " ", "")
}
