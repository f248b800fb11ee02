package offload

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	model "github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// Builders of the files that compilers write. Writes to memory cannot fail.

func withSections(sections ...model.Section) []byte {
	return model.ELF{Machine: elf.EM_X86_64, Sections: sections}.Bytes()
}

func withFatbin(parts ...[]byte) []byte {
	return withSections(model.Section{Name: ".hip_fatbin", Data: slices.Concat(parts...)})
}

func compressed(version, method uint16, plain []byte) []byte {
	var packed bytes.Buffer
	if method == methodZlib {
		w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
		_, _ = w.Write(plain)
		_ = w.Close()
	} else {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
		packed.Write(w.EncodeAll(plain, nil))
	}
	return withHeader(version, method, uint64(len(plain)), packed.Bytes())
}

func withHeader(version, method uint16, unpacked uint64, payload []byte) []byte {
	header := le.AppendUint16(le.AppendUint16([]byte("CCOB"), version), method)
	switch version {
	case 1:
		header = le.AppendUint32(header, uint32(unpacked))
	case 2:
		header = le.AppendUint32(le.AppendUint32(header, uint32(24+len(payload))), uint32(unpacked))
	default:
		header = model.Words(header, uint64(32+len(payload)), unpacked)
	}
	return slices.Concat(header, []byte("the hash"), payload)
}

// zstdBomb unpacks to plain and then that many runs of 128 KiB, and asks for a window of 2 GiB.
func zstdBomb(plain []byte, runs int) []byte {
	block := func(kind, size int) []byte { return le.AppendUint32(nil, uint32(size<<3|kind<<1))[:3] }
	const raw, runLength, emptyLastBlock = 0, 1, "\x01\x00\x00"
	return slices.Concat([]byte("\x28\xb5\x2f\xfd\x00\xa8"), block(raw, len(plain)), plain,
		bytes.Repeat(append(block(runLength, 128<<10), 0), runs), []byte(emptyLastBlock))
}

func imageFile(triple, arch string) []byte {
	const entry, pairs, text = 32, 72, 104
	strs := "triple\x00arch\x00" + triple + "\x00" + arch + "\x00"
	data := model.Words([]byte(imageMagic+"\x01\x00\x00\x00"), uint64(text+len(strs)), entry, pairs-entry, 0, pairs, 2, 0, 0)
	return append(model.Words(data, text, text+12, text+7, uint64(text+13+len(triple))), strs...)
}

// images is a container of format 2, for this kind of offloading. The code of each entry is its GPU's name.
func images(kind uint64, gpus ...string) []byte { return imagesAfter(nil, kind, gpus) }

// imagesOfFormat3 is the same, compressed by pack unless that is nil.
func imagesOfFormat3(pack func([]byte) []byte, gpus ...string) []byte {
	const header = 40
	plain := model.Patched(imagesAfter(make([]byte, 8), 4, gpus), 4, 4, 3)
	if pack == nil {
		return plain
	}
	packed := slices.Concat(plain[:header], pack(plain[header:]))
	return model.Patched(model.Patched(packed, 8, 8, uint64(len(packed))), 32, 8, uint64(len(plain)))
}

func packedBy(method uint16) func([]byte) []byte {
	return func(plain []byte) []byte { return compressed(3, method, plain)[compressedHeaderSizes[3]:] }
}

func imagesAfter(restOfHeader []byte, kind uint64, gpus []string) []byte {
	const entry, property = 40, 24
	header := 32 + len(restOfHeader)
	text := "triple\x00arch\x00amdgcn-amd-amdhsa\x00"
	start := uint64(header + len(gpus)*(entry+2*property))
	var entries, properties []byte
	for i, gpu := range gpus {
		name, size := start+uint64(len(text)), uint64(len(gpu))
		entries = model.Words(entries, kind<<16, uint64(header+len(gpus)*entry+i*2*property), 2, name, size)
		properties = model.Words(properties, start, start+12, 17, start+7, name, size)
		text += gpu + "\x00"
	}
	return slices.Concat(model.Words([]byte(imageMagic+"\x02\x00\x00\x00"), start+uint64(len(text)), uint64(header), uint64(len(gpus))), restOfHeader, entries, properties, []byte(text))
}

func withData(parts ...[]byte) []byte {
	return withSections(model.Section{Name: ".rodata", Data: bytes.Join(parts, []byte("between"))})
}

// loadable marks a code object as one for AMD's runtime.
func loadable(code []byte) []byte { return model.Patched(code, elf.EI_OSABI, 1, 64) }

func withImages(images ...[]byte) []byte {
	return withSections(model.Section{Name: ".llvm.offloading", Data: bytes.Join(images, make([]byte, 3))})
}

func codeObject(abi uint8, flags uint32, note string) []byte {
	return model.ELF{Machine: elf.EM_AMDGPU, ABIVersion: abi, Flags: flags, Sections: []model.Section{{Name: ".note", Data: []byte(note)}}}.Bytes()
}

func memberHeader(name string, size int) []byte {
	return fmt.Appendf(nil, "%-48s%-10d`\n", name, size)
}

func member(name string, content []byte) []byte {
	return slices.Concat(memberHeader(name, len(content)), content, []byte("\n")[:len(content)%2])
}

func archive(members ...[]byte) []byte {
	return append([]byte(archiveMagic), slices.Concat(members...)...)
}

func thinArchive(paths ...string) []byte {
	var names, headers []byte
	for _, path := range paths {
		headers = append(headers, memberHeader(fmt.Sprint("/", len(names)), 999)...)
		names = append(names, path+"/\n"...)
	}
	return slices.Concat([]byte(thinMagic), member("//", names), headers)
}
