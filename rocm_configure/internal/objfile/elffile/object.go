package elffile

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
)

// Object is a relocatable ELF file that a compiler has just made, with its symbols.
type Object struct {
	*elf.File
	Content []byte
	Symbols []elf.Symbol
}

// ReadObject reads all of an object. Errors start with path.
func ReadObject(path string) (o Object, err error) {
	if o.Content, err = os.ReadFile(path); err != nil {
		return o, err
	}
	if o.File, err = elf.NewFile(bytes.NewReader(o.Content)); err == nil {
		o.Symbols, err = o.File.Symbols()
	}
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return o, fmt.Errorf("%s: %w", path, err)
	}
	return o, nil
}

// Undefined returns the symbols that the object uses and does not define.
func (o Object) Undefined() (names []string) {
	for _, symbol := range o.Symbols {
		if symbol.Section == elf.SHN_UNDEF && symbol.Name != "" {
			names = append(names, symbol.Name)
		}
	}
	return names
}
