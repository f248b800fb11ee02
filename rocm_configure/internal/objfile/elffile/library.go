package elffile

import "os"

// ReadLibrary returns the dynamic section of a library or a program for this machine.
func ReadLibrary(f *os.File) (Dynamic, error) {
	info, err := f.Stat()
	if err != nil {
		return Dynamic{}, err
	}
	parsed, err := Parse(f, info.Size())
	if err != nil {
		return Dynamic{}, err
	}
	if err := CheckHostMachine(parsed); err != nil {
		return Dynamic{}, err
	}
	return ReadDynamic(parsed)
}
