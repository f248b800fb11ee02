// Package simgpu describes a stand-in GPU, on which the tests run kernels through the real HIP runtime.
// devenv.StandIn builds it.
package simgpu

// The files of a built stand-in. Beside them is each model's topology, in a directory of the model's name.
const (
	Launcher  = "simgpu"
	Driver    = "libsimgpu_driver.so"
	Processor = "libsimgpu_processor.so"
	LeaksFile = "leaks.txt"
)

// Model is a GPU that the stand-in can play.
type Model struct {
	Name                    string
	targetVersion, deviceID int
}

// Models are the GPUs whose instructions the stand-in knows.
var Models = []Model{
	{"gfx90a", 90010, 0x740f},
	{"gfx942", 90402, 0x74a1},
}
