package simgpu

// Leaks is the text of LeaksFile. ROCm's libraries keep memory to the end, for which LeakSanitizer
// would fail every program that found a GPU.
const Leaks = `leak:libamd_comgr.so
leak:libhsa-runtime64.so
leak:libhsakmt.so
leak:libLLVM
`

// RacesFile lies beside LeaksFile, and has Races.
const RacesFile = "races.txt"

// Races are what ThreadSanitizer sometimes reports as the runtime ends its threads, whose locks it does not see.
const Races = `race:libamdhip64.so
race:libhsa-runtime64.so
`
