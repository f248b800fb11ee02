// A c-shared library that runs one AQL dispatch.
package main

import "C"

import (
	"encoding/binary"
	"fmt"
	"os"
	"unsafe"
)

var le = binary.LittleEndian

type region struct{ va, size, host, offset uint64 }
type memory []region

func (m memory) at(va, n uint64) []byte {
	for _, r := range m {
		if va >= r.va && va+n <= r.va+r.size {
			return unsafe.Slice((*byte)(unsafe.Pointer(uintptr(r.host+va-r.va))), n)
		}
	}
	panic(fmt.Sprintf("memory fault at %#x", va))
}

type wave struct {
	cpu
	lanes uint64
	done  bool
}

type packet struct {
	header, setup            uint16
	wg                       [4]uint16
	grid                     [3]uint32
	private, group           uint32
	object, kernarg, _, done uint64
}

//export RunDispatch
func RunDispatch(pp, regions unsafe.Pointer, n C.int) (failed C.int) {
	p, mem := (*packet)(pp), memory(unsafe.Slice((*region)(regions), n))
	var code []byte
	var name string
	defer func() {
		if e := recover(); e != nil {
			fmt.Fprintf(os.Stderr, "simulator: %v [%s % x]\n", e, name, code)
			failed = 1
		}
	}()
	kd := mem.at(p.object, 64)
	rsrc2, props, entry := le.Uint32(kd[52:]), le.Uint16(kd[56:]), p.object+le.Uint64(kd[16:])
	if kd[58]&127 != 0 { // with preloaded arguments, the first 256 bytes are for firmware that cannot preload
		entry += 256
	}
	trace := os.Getenv("SIMGPU_TRACE") != ""
	if os.Getenv("SIMGPU_LOG") != "" {
		fmt.Fprintf(os.Stderr, "simulator: grid %v group %v lds %d private %d\n", p.grid, p.wg[:3], p.group, p.private)
	}
	var groups [3]uint32
	for d := range groups {
		groups[d] = (p.grid[d] + uint32(p.wg[d]) - 1) / uint32(p.wg[d])
	}
	for g := range groups[0] * groups[1] * groups[2] {
		id := [3]uint32{g % groups[0], g / groups[0] % groups[1], g / groups[0] / groups[1]}
		var size [3]uint32
		for d := range size {
			size[d] = min(uint32(p.wg[d]), p.grid[d]-id[d]*uint32(p.wg[d]))
		}
		var s []byte
		for bit, v := range []uint64{0, uint64(uintptr(pp)), 0, p.kernarg, 0, 0, 0} {
			if props>>bit&1 != 0 {
				s = append(s, le.AppendUint64(le.AppendUint64(nil, v), 0)[:[]int{16, 8, 8, 8, 8, 8, 4}[bit]]...)
			}
		}
		if preload := uint64(le.Uint16(kd[58:])); preload&127 != 0 {
			s = append(s, mem.at(p.kernarg+preload>>7*4, preload&127*4)...)
		}
		s = append(s, make([]byte, 128)...)[:rsrc2>>1&31*4]
		for d := range id {
			if rsrc2>>(7+d)&1 != 0 {
				s = le.AppendUint32(s, id[d])
			}
		}
		lds := make([]byte, p.group)
		var waves []*wave
		for i := range size[0] * size[1] * size[2] {
			if i%64 == 0 {
				w := &wave{}
				w.mem, w.lds = mem, lds
				for k := range len(s) / 4 {
					w.s[k] = le.Uint32(s[4*k:])
				}
				w.pc = entry
				waves = append(waves, w)
			}
			w := waves[i/64]
			w.lanes |= 1 << (i % 64)
			w.put(exec, 'U', 0, w.lanes)
			w.v[0][i%64] = i%size[0] | i/size[0]%size[1]<<10 | i/size[0]/size[1]<<20
		}
		for _, w := range waves {
			for l := range w.scratch { // inactive lanes too: spills of whole registers write them
				w.scratch[l] = make([]byte, p.private)
			}
		}
		for left := len(waves); left > 0; {
			for _, w := range waves {
				for !w.done {
					pc := w.pc
					code, name = mem.at(pc, 8), "?"
					if word := le.Uint32(code); word == 0xbf810000 { // s_endpgm
						w.done = true
						left--
						break
					} else if word == 0xbf8a0000 { // s_barrier
						w.pc = pc + 4
						break
					}
					w.step(code, &name)
					if trace {
						fmt.Fprintf(os.Stderr, "%+#x %-22s % x exec=%x\n", int64(pc-entry), name, code, w.s[exec:])
					}
				}
			}
		}
	}
	return 0
}

func main() {}
