package cdna

import (
	"encoding/binary"
	"sync/atomic"
	"unsafe"
)

// request is one lane's part in a memory instruction.
type request struct {
	lane                     int
	address                  uint64
	destination, data, data2 operand
	// returns is whether an atomic gives back the old value.
	returns bool
}

// access is a load, a store or an atomic, whichever format gave the address.
type access func(*wave, request)

func load(words uint32) access {
	return func(w *wave, r request) {
		bytes := w.bytesAt(r.lane, r.address, 4*words)
		for i := range operand(words) {
			w.write(r.destination+i, b32, r.lane, uint64(binary.LittleEndian.Uint32(bytes[4*i:])))
		}
	}
}

func store(words uint32) access {
	return func(w *wave, r request) {
		bytes := w.bytesAt(r.lane, r.address, 4*words)
		for i := range operand(words) {
			binary.LittleEndian.PutUint32(bytes[4*i:], w.word(r.data+i, r.lane))
		}
	}
}

func loadNarrow[T int8 | uint8 | int16 | uint16](w *wave, r request) {
	var word [8]byte
	copy(word[:], w.bytesAt(r.lane, r.address, typeOf[T]().width/8))
	w.write(r.destination, b32, r.lane, uint64(T(binary.LittleEndian.Uint64(word[:]))))
}

// storeNarrow stores size bytes of a register, from its byte first on.
func storeNarrow(first, size uint32) access {
	return func(w *wave, r request) {
		copy(w.bytesAt(r.lane, r.address, size), binary.LittleEndian.AppendUint32(nil, w.word(r.data, r.lane))[first:])
	}
}

// update replaces a value by f of it and of the data. It is a real atomic, as the host and other queues share the memory.
func update(f formula) access {
	return func(w *wave, r request) {
		t := f.result
		place := unsafe.Pointer(&w.bytesAt(r.lane, r.address, t.width/8)[0])
		if r.data2 == 0 {
			r.data2 = r.data + t.registers()
		}
		data, data2 := w.read(r.data, t, r.lane), w.read(r.data2, t, r.lane)
		var old uint64
		for done := false; !done; {
			if t.width == 64 {
				old = atomic.LoadUint64((*uint64)(place))
				done = atomic.CompareAndSwapUint64((*uint64)(place), old, f.apply(old, data, data2))
			} else {
				old = uint64(atomic.LoadUint32((*uint32)(place)))
				done = atomic.CompareAndSwapUint32((*uint32)(place), uint32(old), uint32(f.apply(old, data, data2)))
			}
		}
		if r.returns {
			w.write(r.destination, t, r.lane, old)
		}
	}
}

func compareAndSwap[T integer](old, next, expected T) T {
	return choose(next, old, oneIf(old == expected))
}

// compareAndStore is the same with the data in the order of DS.
func compareAndStore[T integer](old, expected, next T) T { return compareAndSwap(old, next, expected) }

func incrementBelow(old, limit uint32) uint32 { return choose(0, old+1, oneIf(old >= limit)) }

func decrementFrom(old, limit uint32) uint32 {
	return choose(limit, old-1, oneIf(old == 0 || old > limit))
}
