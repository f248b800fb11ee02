package cdna

import (
	"encoding/binary"
	"errors"
	"testing"
)

// Each item stores its group's number plus that of its mirror image, which lies in the other wave.
func TestWavesMeetAtABarrier(t *testing.T) {
	const items, groups = 100, 3
	const packetAt, descriptorAt, codeAt, argumentsAt, resultsAt = 0x1000, 0x2000, 0x3000, 0x4000, 0x5000
	const twoUserRegisters, wantsGroupX, wantsArguments = 2 << 1, 1 << 7, 1 << 3
	code := machineCode(
		0xc0060100, 0x00000000, // s_load_dwordx2 s[4:5], s[0:1], 0
		0x24020082,             // v_lshlrev_b32 v1, 2, v0
		0xd81a0000, 0x00000001, // ds_write_b32 v1, v0
		0xbf8a0000,             // s_barrier
		0x6a0402ff, 0x0000018c, // v_sub_u32 v2, 396, v1
		0xd86c0000, 0x02000002, // ds_read_b32 v2, v2
		0x9203ff02, 0x00000190, // s_mul_i32 s3, s2, 400
		0x68020203,             // v_add_u32 v1, s3, v1
		0x68040402,             // v_add_u32 v2, s2, v2
		0xdc708000, 0x00040201, // global_store_dword v1, v2, s[4:5]
		0xbf810000, // s_endpgm
	)
	launch, launchErr := binary.Append(nil, binary.LittleEndian, packet{
		GroupSize: [3]uint16{items, 1, 1}, GridSize: [3]uint32{groups * items, 1, 1},
		GroupBytes: 4 * items, Descriptor: descriptorAt, Arguments: argumentsAt,
	})
	kernel, kernelErr := binary.Append(nil, binary.LittleEndian, descriptor{
		EntryOffset: codeAt - descriptorAt, Resources: twoUserRegisters | wantsGroupX, Properties: wantsArguments,
	})
	results := make([]byte, 4*groups*items)
	memory := Memory{{packetAt, launch}, {descriptorAt, kernel}, {codeAt, code}, {argumentsAt, machineCode(resultsAt, 0)}, {resultsAt, results}}
	if err := errors.Join(launchErr, kernelErr, Run(memory, packetAt, nil)); err != nil {
		t.Fatal(err)
	}
	for i := range uint32(groups * items) {
		if got, want := binary.LittleEndian.Uint32(results[4*i:]), i/items+items-1-i%items; got != want {
			t.Fatalf("item %d stored %d, want %d", i, got, want)
		}
	}
}
