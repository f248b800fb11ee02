package cdna

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
	"github.com/rules-rocm/rules_rocm/tools/simgpu"
)

var (
	listed = regexp.MustCompile(`(?m)^\s*(\w+?)(?:_e32|_e64)?\s.*; encoding: \[(.*)\]`)
	// sameOpcode gives the name here to what the other segments, or the other GPU, call by another.
	sameOpcode = strings.NewReplacer("global_", "flat_", "scratch_", "flat_", "buffer_invl2", "buffer_inv", "v_madmk", "v_fmamk", "v_madak", "v_fmaak")
)

// samples returns an instruction for each opcode of each table, in each format that has room for it, as llvm-mc reads them.
func samples() string {
	const globalSegment, returnsOld, vectorSource = 2 << 14, 1 << 16, uint32(firstVector)
	var text strings.Builder
	for _, e := range encodings {
		for opcode := range uint32(1) << e.opcodeWidth {
			if e.table[e.firstOpcode+opcode].run == nil {
				continue
			}
			word := e.prefix<<(32-e.prefixWidth) | opcode<<e.opcodeLow
			variants := [][]uint32{{word}, {word, 0}, {word, vectorSource}}
			switch e.format {
			case flat:
				variants = append(variants, []uint32{word | globalSegment, 0}, []uint32{word | globalSegment | returnsOld, 0})
			case vop1:
				variants = append(variants, []uint32{word | vectorSource})
			}
			for _, words := range variants {
				fmt.Fprintf(&text, "[% #x]\n", machineCode(words...))
			}
		}
	}
	return text.String()
}

func TestOpcodesAreThoseOfLLVM(t *testing.T) {
	if testing.Short() {
		t.Skip("needs LLVM")
	}
	m, err := devenv.Compilers()
	if devenv.MaySkip(err) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	confirmed := map[string]bool{}
	for _, model := range simgpu.Models {
		cmd := m.Command("", nil, fmt.Sprint("llvm-mc-", devenv.NewerClangs[0]), "-triple=amdgcn", "-mcpu="+model.Name, "-disassemble", "-show-encoding")
		cmd.Stdin = strings.NewReader(samples())
		listing, _ := cmd.Output() // It fails, as not every sample is valid.
		for _, match := range listed.FindAllStringSubmatch(string(listing), -1) {
			code, hexErr := hex.DecodeString(strings.NewReplacer("0x", "", ",", "").Replace(match[2]))
			in, err := decode(Memory{{0, code}}, 0)
			if hexErr != nil || err != nil || in.name != sameOpcode.Replace(match[1]) || 4*in.length != len(code) {
				t.Errorf("%s of %s is taken for %v: %v", match[0], model.Name, in, err)
				continue
			}
			confirmed[in.name] = true
		}
	}
	for _, e := range encodings {
		for _, d := range e.table {
			if !confirmed[d.name] {
				confirmed[d.name] = true
				t.Errorf("llvm-mc never named %s", d.name)
			}
		}
	}
}
