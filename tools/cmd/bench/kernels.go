package main

import (
	"encoding/json"
	"fmt"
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
	results, err := sideBySide(devenv.Host(), scratch, 3,
		contender{Argv: []string{"sh", "-c", extractAndRead, "sh", host.rocsparse, host.llvm}, Clear: filepath.Join(scratch, "code")},
		contender{Argv: []string{host.program, "inspect", "--kernels", "--json", host.rocsparse}, Runs: 3})
	if err != nil {
		return nil, err
	}
	count, err := sameKernels(host.llvm, results[0].Output, results[1].Output)
	return []figure{
		ratio(fmt.Sprintf("llvm-readelf / inspect, on %d kernels", count), results[0], results[1], atLeast(10)),
		memory("the memory of inspect --kernels", results[1], atMost(200)),
	}, err
}

// sameKernels compares every name, target and figure.
func sameKernels(llvm, notes, inspected string) (int, error) {
	theirs, err := readelf.Kernels(notes)
	if err != nil {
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
	if err := json.Unmarshal([]byte(inspected), &ours); err != nil {
		return 0, err
	}
	if count := len(ours.Files[0].Kernels); count != len(theirs) || count == 0 {
		return 0, fmt.Errorf("llvm-readelf lists %d kernels, but inspect lists %d", len(theirs), count)
	}
	for i, name := range strings.Split(strings.TrimSpace(demangled), "\n") {
		// Older releases put a space between closing brackets.
		theirs[i].Name = strings.ReplaceAll(strings.ReplaceAll(name, "> >", ">>"), "> >", ">>")
		if k := ours.Files[0].Kernels[i]; k != theirs[i] {
			return 0, fmt.Errorf("llvm-readelf lists %+v, but inspect lists %+v", theirs[i], k)
		}
	}
	return len(theirs), nil
}
