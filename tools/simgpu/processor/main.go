// Command processor is a C library, through which the driver hands a dispatch to the interpreter.
package main

// #include "processor.h"
import "C"

import (
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/rules-rocm/rules_rocm/tools/simgpu/cdna"
)

//export simgpuRun
func simgpuRun(packet C.uint64_t, regions *C.struct_region, count C.size_t) (ok C.bool) {
	var memory cdna.Memory
	for _, r := range unsafe.Slice(regions, count) {
		memory = append(memory, cdna.Region{Address: uint64(r.address), Bytes: unsafe.Slice((*byte)(r.bytes), r.size)})
	}
	var trace io.Writer
	if os.Getenv("SIMGPU_TRACE") != "" {
		trace = os.Stderr
	}
	if err := cdna.Run(memory, uint64(packet), trace); err != nil {
		fmt.Fprintln(os.Stderr, "simgpu:", err)
		return false
	}
	return true
}

func main() {}
