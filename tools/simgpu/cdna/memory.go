package cdna

import (
	"encoding/binary"
	"fmt"
)

// Region is memory that the GPU sees at Address.
type Region struct {
	Address uint64
	Bytes   []byte
}

// Memory is all that is mapped for the GPU.
type Memory []Region

// Flat addresses in these ranges of 4 GiB reach the work-group's and the lane's own memory.
// The driver tells the runtime the same.
const (
	sharedAperture  uint64 = 1 << 48
	privateAperture uint64 = 2 << 48
)

func (r Region) slice(address, size uint64) ([]byte, bool) {
	offset, length := address-r.Address, uint64(len(r.Bytes))
	if offset > length || size > length-offset {
		return nil, false
	}
	return r.Bytes[offset : offset+size], true
}

func (m Memory) slice(address, size uint64) ([]byte, error) {
	for _, region := range m {
		if bytes, ok := region.slice(address, size); ok {
			return bytes, nil
		}
	}
	return nil, fmt.Errorf("memory fault: %d bytes at %#x", size, address)
}

func readStruct[T packet | descriptor | uint32](m Memory, address uint64) (value T, err error) {
	bytes, err := m.slice(address, uint64(binary.Size(value)))
	if err == nil {
		_, err = binary.Decode(bytes, binary.LittleEndian, &value)
	}
	return value, err
}

// bytesAt returns what a lane sees at a flat address. After a fault, that is a stray buffer.
func (w *wave) bytesAt(lane int, address uint64, size uint32) []byte {
	memory := w.memory
	switch address >> 32 << 32 {
	case sharedAperture:
		memory = Memory{{sharedAperture, w.shared}}
	case privateAperture:
		memory = Memory{{privateAperture, w.private[lane*int(w.PrivateBytes):][:w.PrivateBytes]}}
	}
	bytes, err := memory.slice(address, uint64(size))
	if err != nil {
		w.fail(err)
		return make([]byte, size)
	}
	return bytes
}
