package simgpu

// Leaks is the text of LeaksFile. ROCm's libraries keep memory to the end, for which LeakSanitizer
// would fail every program that found a GPU.
const Leaks = `leak:libamd_comgr.so
leak:libhsa-runtime64.so
leak:libhsakmt.so
leak:libLLVM
`
