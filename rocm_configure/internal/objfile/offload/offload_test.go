package offload

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	model "github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

var (
	one = model.Bundle("gfx90a")
	two = model.Bundle("gfx942:xnack-:sramecc+", "gfx11-generic")
)

const oneAndTwo = "[[gfx90a] [gfx942:sramecc+:xnack- gfx11-generic]]"

// sample is a file, and its bundles as printed or a part of its error.
type sample struct {
	name string
	data []byte
	want string
}

func goodFiles() []sample {
	files := []sample{
		{"bare bundle", one, "[[gfx90a]]"},
		{"host code", withSections(model.Section{Name: ".text"}), "[]"},
		{"host entry alone", withFatbin(model.Bundle()), "[]"},
		{"padded bundles", withFatbin(one, make([]byte, 9000), two, one, make([]byte, 1)), oneAndTwo},
		{"one set in two orders", withFatbin(model.Bundle("gfx906", "gfx908"), model.Bundle("gfx908", "gfx906")), "[[gfx906 gfx908]]"},
		{"IDs of every age", model.BundleOfIDs(
			"hip-amdgcn-amd-amdhsa-gfx900", "hcc-amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc", "openmp-amdgcn-amd-amdhsa-unknown-gfx1410",
			"hip-spirv64-amd-amdhsa-unknown-amdgcnspirv", "openmp-nvptx64-nvidia-cuda--sm_80",
		), "[[gfx900 gfx906:sramecc+:xnack+ gfx1410 amdgcnspirv]]"},
		{"relocatable device code", withSections(
			model.Section{Name: bundleMagic + "hip-amdgcn-amd-amdhsa--gfx90a:xnack-"},
			model.Section{Name: bundleMagic + "host-x86_64-unknown-linux-gnu-"},
			model.Section{Name: bundleMagic + "hip-amdgcn-amd-amdhsa--gfx942"},
		), "[[gfx90a:xnack- gfx942]]"},
		{"new offload driver", withImages(
			imageFile("amdgcn-amd-amdhsa", "gfx90a:xnack+"), imageFile("amdgcn-amd-amdhsa", "generic"), imageFile("amdgcn-amd-amdhsa", "gfx1100"),
		), "[[gfx90a:xnack+ gfx1100]]"},
		{"code object for any setting", codeObject(3, 0x53f, ""), "[[gfx90a]]"},
		{"code object with features", codeObject(2, 0xb4c, ""), "[[gfx942:sramecc-:xnack+]]"},
		{"code object of version 3", codeObject(1, 0x12f, ""), "[[gfx906:sramecc-:xnack+]]"},
		{"code object of version 3 without features", codeObject(1, 0x036, ""), "[[gfx1030]]"},
		{"offload image", images(4, "gfx90a", "gfx942"), "[[gfx90a gfx942]]"},
		{"code object of a new GPU", codeObject(4, 0xfe, strings.Repeat("k", 9000)+"\xadamdhsa.target\xbaamdgcn-amd-amdhsa--gfx1410\xae"), "[[gfx1410]]"},
		{"code object with a long ID", codeObject(4, 0xfe, "\xadamdhsa.target\xd9\x21amdgcn-amd-amdhsa--gfx1410:xnack+"), "[[gfx1410:xnack+]]"},
		{"images of format 2", withImages(images(4, "gfx90a", "gfx942:xnack-")), "[[gfx90a gfx942:xnack-]]"},
		{"images of format 3", withImages(
			imagesOfFormat3(nil, "gfx90a"), imagesOfFormat3(packedBy(methodZstd), "gfx942", "gfx950"), imagesOfFormat3(packedBy(methodZlib), "gfx1100"),
		), "[[gfx90a gfx942 gfx950 gfx1100]]"},
		{"triples of LLVM 24", withImages(imageFile("amdgpu9.42-amd-amdhsa", "gfx942"), imageFile("amdgpu-amd-amdhsa", "gfx90a")), "[[gfx942 gfx90a]]"},
		{"BSD archive", archive(member("#1/4", append([]byte("a.o\x00"), withFatbin(one)...))), "[[gfx90a]]"},
		{"embedded bundles", withData(two, compressed(2, methodZlib, model.Bundle("gfx906", "gfx908"))), "[[gfx942:sramecc+:xnack- gfx11-generic] [gfx906 gfx908]]"},
		{"embedded code for one GPU each", withData(compressed(3, methodZstd, one), loadable(codeObject(2, 0xb4c, ""))), "[[gfx90a gfx942:sramecc-:xnack+]]"},
		{"embedded beside the compiler's", withSections(model.Section{Name: ".hip_fatbin", Data: two}, model.Section{Name: ".text", Data: one}), "[[gfx942:sramecc+:xnack- gfx11-generic] [gfx90a]]"},
		{"appended to a program", append(withData(), one...), "[[gfx90a]]"},
		{"program without section headers", model.Patched(withFatbin(one), 40, 8, 0), "[[gfx90a]]"},
		{"in a member that is no object", archive(member("data/", append([]byte("header"), one...))), "[[gfx90a]]"},
		{"a compiler's constants", withData([]byte(bundleMagic+"\x00"), []byte("CCOB\x00"), loadable(codeObject(2, 0xb4c, ""))[:40], []byte(bundleMagic)), "[]"},
		{"empty archive", archive(), "[]"},
		{"archive", archive(
			member("/", one), member("//", []byte("a_rather_long_name.o/\n")), member("notes.txt/", []byte("odd")),
			member("/0", withFatbin(one)), member("inner.a/", archive(member("b.o/", withFatbin(two)))),
		), oneAndTwo},
	}
	for version := uint16(1); version <= 3; version++ {
		for method, name := range []string{methodZlib: "zlib", methodZstd: "zstd"} {
			// No padding, so that the end of the first must be found to the byte.
			data := withFatbin(compressed(version, uint16(method), one), compressed(version, uint16(method), two), one)
			files = append(files, sample{fmt.Sprint(name, " of format ", version), data, oneAndTwo})
		}
	}
	return files
}

func badFiles() []sample {
	const count, offset, size, idLength = 24, 32, 40, 48
	nested := one
	for range maxArchiveDepth + 1 {
		nested = archive(member("a/", nested))
	}
	overlapping := withSections(model.Section{Name: ".hip_fatbin", Data: make([]byte, 4096)}, model.Section{Name: ".hip_fatbin"})
	copy(overlapping[model.SectionHeader(overlapping, 2):][:64], overlapping[model.SectionHeader(overlapping, 1):])
	fat, packed, anImage := withFatbin(one), compressed(3, methodZstd, one), imageFile("amdgcn-amd-amdhsa", "gfx90a")
	return []sample{
		{"empty", nil, ErrFormat.Error()},
		{"script", []byte("#!/bin/sh\n"), ErrFormat.Error()},
		{"split", withSections(model.Section{Name: ".hip_fatbin", NoBits: true}), ErrSplit.Error()},
		{"junk after a bundle", withFatbin(one, bytes.Repeat([]byte("x"), 40)), fmt.Sprint("at byte ", len(one), ": it is not an offload bundle")},
		{"huge section", model.Patched(fat, model.SectionHeader(fat, 1)+32, 8, 1<<64-1), "cut off"},
		{"overlapping sections", overlapping, "overlaps"},
		{"huge count", model.Patched(one, count, 8, 1<<60), "limit of 256"},
		{"huge offset", model.Patched(one, offset, 8, 1<<64-1), "cut off"},
		{"huge code", model.Patched(one, size, 8, 1<<40), "cut off"},
		{"huge ID", model.Patched(one, idLength, 8, 1<<40), "limit of 256"},
		{"huge ID in a section's name", withSections(model.Section{Name: bundleMagic + strings.Repeat("x", 1000)}), "limit of 256"},
		{"bad ID", model.Bundle("gfx90a:fast+"), `"fast+" is none of`},
		{"a feature that the GPU lacks", codeObject(2, 0x836, ""), "gfx1030 has no sramecc feature"},
		{"unknown format", withHeader(4, methodZstd, 1, nil), "format 4"},
		{"unknown method", withHeader(2, 7, 1, nil), "method 7"},
		{"huge packed size", model.Patched(packed, 8, 8, 1<<63), "cut off"},
		{"no packed size", model.Patched(packed, 8, 8, 0), "cut off"},
		{"huge unpacked size", model.Patched(packed, 16, 8, 1<<50), "limit of 16 GiB"},
		{"huge zlib of format 1", model.Patched(compressed(1, methodZlib, one), 8, 4, 1<<32-1), "limit of 1 GiB"},
		{"zlib that hides its size", model.Patched(compressed(1, methodZlib, slices.Concat(one, make([]byte, 1<<20))), 8, 4, 1000), "more than the 1000 bytes"},
		{"not zlib", withHeader(2, methodZlib, 99, one), "zlib"},
		{"not zstd", withHeader(2, methodZstd, 99, one), "not zstd"},
		{"bundle in two layers", compressed(3, methodZlib, packed), "not an offload bundle"},
		{"image of another format", withImages(model.Patched(anImage, 4, 4, 9)), "format 9"},
		{"huge image", withImages(model.Patched(anImage, 8, 8, 1<<63)), "cut off"},
		{"huge compressed image", withImages(model.Patched(imagesOfFormat3(packedBy(methodZstd), "gfx90a"), 32, 8, 1<<63)), "limit of 1 GiB"},
		{"compressed image with less than it claims", withImages(imagesOfFormat3(func(plain []byte) []byte { return packedBy(methodZlib)(plain[:50]) }, "gfx90a")), "cut off"},
		{"image of an unknown compression", withImages(imagesOfFormat3(slices.Clone[[]byte], "gfx90a")), "neither zlib nor zstd"},
		{"huge image table", withImages(model.Patched(anImage, 48, 8, 1<<60)), "limit of 256"},
		{"nameless GPU", codeObject(4, 0xfe, ""), "GPU number 0xfe"},
		{"bad member", archive(member("good.o/", fat), member("bad.o/", fat[:99])), `member "bad.o": it is a cut-off ELF file`},
		{"huge member", archive(memberHeader("a/", 9_999_999_999)), "cut off"},
		{"bad member header", archive(memberHeader("a/", -1)), "malformed member header at byte 8"},
		{"lost member name", archive(member("/7", one)), `lacks "/7"`},
		{"huge BSD name", archive(member("#1/9999", one)), "malformed member name"},
		{"huge count of images", withImages(model.Patched(images(4, "gfx90a"), 24, 8, 1<<60)), "limit of 256"},
		{"embedded bundle that is cut off", withData(model.Patched(one, size, 8, 1<<30)), "cut off"},
		{"embedded bundle of a later format", withData(model.Patched(packed, 4, 2, 4)), "format 4"},
		{"host bitcode with device code", archive(member("lto.o/", []byte(bitcodeMagic+"...__hipRegisterFatBinary"))), "the host's bitcode"},
		{"deep archive", nested, "limit of 8 archives"},
	}
}

func inspect(t *testing.T, data []byte) (File, error) {
	t.Helper()
	return Inspect(model.Write(t, filepath.Join(t.TempDir(), "file"), data))
}

// meter counts the bytes read of a file that has zeros from the end of data on.
type meter struct {
	data []byte
	read int
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	copy(p, m.data[min(offset, int64(len(m.data))):])
	m.read += len(p)
	return len(p), nil
}

// scanMetered scans data, padded with zeros to size, and fails the test if that is costly.
func scanMetered(t *testing.T, data []byte, size int64) (File, error) {
	t.Helper()
	const maxRead, maxAllocated = 2 << 20, 16 << 20
	var before, after runtime.MemStats
	s, m := newScanner("file"), &meter{data: data}
	runtime.ReadMemStats(&before)
	err := s.scan(io.NewSectionReader(m, 0, size), "file", 0)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; m.read > maxRead || allocated > maxAllocated {
		t.Errorf("it read %d bytes and allocated %d", m.read, allocated)
	}
	return s.file, err
}

func TestGoodFiles(t *testing.T) {
	for _, c := range goodFiles() {
		if f, err := inspect(t, c.data); fmt.Sprint(f.Bundles) != c.want || err != nil {
			t.Errorf("%s: got %v, %v; want %s", c.name, f.Bundles, err, c.want)
		}
	}
}

func TestBadFilesAreRefusedCheaply(t *testing.T) {
	for _, c := range badFiles() {
		t.Run(c.name, func(t *testing.T) {
			if _, err := scanMetered(t, c.data, int64(len(c.data))); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestEveryCutIsSeen(t *testing.T) {
	files := [][]byte{two, withFatbin(two), archive(memberHeader("a/", len(two)), two)}
	for version := uint16(1); version <= 3; version++ {
		files = append(files, compressed(version, methodZlib, two), compressed(version, methodZstd, two))
	}
	for i, data := range files {
		s := newScanner("file")
		for size := len(bundleMagic); size < len(data); size++ {
			err := s.scan(io.NewSectionReader(bytes.NewReader(data), 0, int64(size)), "file", 0)
			if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), "-", " "), "cut off") {
				t.Errorf("the first %d of the %d bytes of file %d give %v", size, len(data), i, err)
				break
			}
		}
	}
}

func TestCodeIsNeverReadOrUnpacked(t *testing.T) {
	const huge, codeSize = 8 << 30, 40
	for name, c := range map[string]struct {
		data []byte
		size int64
	}{
		"plain":            {model.Patched(one, codeSize, 8, huge), huge + 4096},
		"zstd of format 1": {withHeader(1, methodZstd, 1<<30, zstdBomb(one, 8192)), 1 << 16},
		"zstd of format 3": {withHeader(3, methodZstd, huge, zstdBomb(one, 1<<16)), 1 << 19},
		"understated zstd": {withHeader(3, methodZstd, 1000, zstdBomb(one, 1<<16)), 1 << 19},
	} {
		t.Run(name, func(t *testing.T) {
			if f, err := scanMetered(t, c.data, c.size); fmt.Sprint(f.Bundles) != "[[gfx90a]]" || err != nil {
				t.Errorf("got %v, %v", f.Bundles, err)
			}
		})
	}
}

func TestEndlessZerosAreRefused(t *testing.T) {
	const size = 1 << 40
	for want, data := range map[string][]byte{
		"1 MiB of padding": one,
		"cut off":          model.Patched(withHeader(3, methodZstd, 1000, []byte(smallWindowFrame)), 8, 8, size),
	} {
		if _, err := scanMetered(t, data, size); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEmbeddedCodeIsFoundAcrossChunks(t *testing.T) {
	for shift := range 2 * len(bundleMagic) {
		// The search of a member starts at its first byte.
		data := archive(member("data/", slices.Concat(make([]byte, searchChunk-shift), two)))
		if f, err := inspect(t, data); len(f.Bundles) != 1 || err != nil {
			t.Errorf("shifted by %d: got %v, %v", shift, f.Bundles, err)
		}
	}
}

func TestROCmsOwnDataRulesOutNoGPU(t *testing.T) {
	if f, err := InspectROCm(model.Write(t, filepath.Join(t.TempDir(), "file"), withData(one))); f.Bundles != nil || err != nil {
		t.Errorf("got %v, %v", f.Bundles, err)
	}
}

func TestTooManyBundles(t *testing.T) {
	full := model.BundleOfIDs(make([]string, maxBundleEntries)...)
	if _, err := inspect(t, bytes.Repeat(full, maxRecords/maxBundleEntries)); err == nil || !strings.Contains(err.Error(), "limit of 262144") {
		t.Errorf("got %v", err)
	}
}

func TestLinkedLibrary(t *testing.T) {
	dir := t.TempDir()
	var source string
	for i, bundle := range [][]byte{one, compressed(3, methodZstd, two)} {
		path := model.Write(t, filepath.Join(dir, fmt.Sprint(i)), bundle)
		source += fmt.Sprintf(`asm(".pushsection .hip_fatbin,\"a\"; .p2align 12; .incbin \"%s\"; .popsection");`, path)
	}
	f, err := Inspect(model.GCC(t, filepath.Join(dir, "lib.so"), source, "-shared", "-Wl,-rpath,$ORIGIN/x:/opt/rocm/lib,--no-as-needed"))
	model.Must(t, err)
	if fmt.Sprint(f.Bundles) != oneAndTwo || fmt.Sprint(f.Rpaths) != "[$ORIGIN/x /opt/rocm/lib]" || !slices.Contains(f.Needed, "libc.so.6") {
		t.Errorf("got %+v", f)
	}
}

func TestThinArchive(t *testing.T) {
	dir := t.TempDir()
	model.Write(t, dir+"/real/a.o", withFatbin(one))
	model.Write(t, dir+"/real/lib/thin.a", thinArchive("../a.o", "thin.a", model.Write(t, dir+"/b.o", withFatbin(two))))
	model.Must(t, os.Symlink("real/lib", dir+"/link"))
	if f, err := Inspect(dir + "/link/thin.a"); fmt.Sprint(f.Bundles) != oneAndTwo || err != nil {
		t.Errorf("got %v, %v", f.Bundles, err)
	}
}

func TestPathsThatCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	model.Must(t, errors.Join(syscall.Mkfifo(dir+"/fifo", 0o600), os.Symlink("loop", dir+"/loop"), os.Mkdir(dir+"/directory", 0o700)))
	model.Write(t, dir+"/to-fifo.a", thinArchive("fifo"))
	model.Write(t, dir+"/to-nothing.a", thinArchive("gone.o"))
	model.Deny(t, model.Write(t, dir+"/closed", one))
	for name, want := range map[string]string{
		"absent":       "no such file or directory",
		"closed":       "permission denied",
		"fifo":         "it is not a regular file",
		"directory":    "it is a directory; name the files in it",
		"loop":         "too many levels of symbolic links",
		"to-fifo.a":    `member "fifo": it is not a regular file`,
		"to-nothing.a": `member "gone.o": no such file or directory`,
	} {
		if _, err := Inspect(dir + "/" + name); err == nil || err.Error() != dir+"/"+name+": "+want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEveryBundleMustHaveCodeForTheGPU(t *testing.T) {
	f, err := inspect(t, withFatbin(model.Bundle("gfx90a:xnack-", "gfx942", "gfx11-generic"), model.Bundle("gfx90a", "gfx1100")))
	model.Must(t, err)
	if got := fmt.Sprint(f.Targets()); got != "[gfx90a:xnack- gfx942 gfx11-generic gfx90a gfx1100]" {
		t.Errorf("the targets are %s", got)
	}
	for id, want := range map[string]bool{"gfx90a": true, "gfx90a:xnack+": false, "gfx942": false, "gfx1100": true, "gfx1101": false, "gfx950": false} {
		device, err := gpu.ParseTarget(id)
		model.Must(t, err)
		if f.CanRun(device) != want || !(File{}).CanRun(device) {
			t.Errorf("%s: want %v, and true without device code", id, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range append(goodFiles(), badFiles()...) {
		f.Add(c.data)
	}
	f.Add(model.ELF{Dynamic: []model.Entry{{Tag: elf.DT_RUNPATH, Text: "/a:/b"}}}.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		// A thin archive would lead out to the files of this host.
		if bytes.Contains(data, []byte(thinMagic)) {
			return
		}
		s := newScanner("file")
		_ = s.scan(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), "file", 0)
		for _, target := range append(s.file.Targets(), s.alternatives...) {
			if again, err := gpu.ParseTarget(target.String()); again != target && target.Processor != gpu.SPIRV {
				t.Errorf("%v comes back as %v, %v", target, again, err)
			}
		}
	})
}
