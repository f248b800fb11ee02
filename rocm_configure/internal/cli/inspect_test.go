package cli_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// Builders of archives, from names and contents in turn. Writes to memory cannot fail.

func filesOf(pairs []string) fstest.MapFS {
	files := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return files
}

func zipOf(pairs ...string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	_ = errors.Join(w.AddFS(filesOf(pairs)), w.Close())
	return out.String()
}

func tarOf(pairs ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	_ = errors.Join(w.AddFS(filesOf(pairs)), w.Close())
	return out.String()
}

func arOf(pairs ...string) string {
	out := "!<arch>\n"
	for pair := range slices.Chunk(pairs, 2) {
		out += fmt.Sprintf("%-48s%-10d`\n%s%s", pair[0], len(pair[1]), pair[1], "\n"[:len(pair[1])%2])
	}
	return out
}

func debOf(pairs ...string) string {
	return arOf("debian-binary", "2.0\n", "control.tar", tarOf("control", ""), "data.tar.gz", gzipOf(tarOf(pairs...)))
}

func gzipOf(content string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}

// libraryOf has a bundle for each GPU, which no real GPU can run if there are several.
func libraryOf(needs string, gpus ...string) string {
	file := modelgpu.ELF{Machine: elf.EM_X86_64, Sections: []modelgpu.Section{{Name: ".hip_fatbin"}}}
	for _, name := range strings.Fields(needs) {
		file.Dynamic = append(file.Dynamic, modelgpu.Entry{Tag: elf.DT_NEEDED, Text: name})
	}
	for _, name := range gpus {
		file.Sections[0].Data = append(file.Sections[0].Data, modelgpu.Bundle(name)...)
	}
	return string(file.Bytes())
}

// bitcodeOf is a module with one group of attributes, if there are any, and a triple.
func bitcodeOf(triple string, attributes ...string) string {
	// A stream is text of zeros and ones here.
	fixed := func(width, value int) (bits string) {
		for i := range width {
			bits += fmt.Sprint(value >> i & 1)
		}
		return bits
	}
	aligned := func(bits string) string { return bits + strings.Repeat("0", -len(bits)&31) }
	record := func(code int, text string) string {
		variable := func(value int) string { return fixed(6, value&31|32) + fixed(6, value>>5) }
		bits := fixed(3, 3) + variable(code) + variable(len(text))
		for _, c := range []byte(text) {
			bits += variable(int(c))
		}
		return bits
	}
	block := func(outerWidth, id int, content string) string {
		content = aligned(content + fixed(3, 0))
		return aligned(fixed(outerWidth, 1)+fixed(8, id)+fixed(4, 3)) + fixed(32, len(content)/32) + content
	}
	group := ""
	for pair := range slices.Chunk(attributes, 2) {
		group += "\x04" + pair[0] + "\x00" + pair[1] + "\x00"
	}
	data := []byte("BC\xc0\xde")
	for bits := range slices.Chunk([]byte(block(2, 8, block(3, 10, record(3, group))+record(2, triple))), 8) {
		data = append(data, 0)
		for i, bit := range bits {
			data[len(data)-1] |= (bit - '0') << i
		}
	}
	return string(data)
}

// expectInspection checks a file for gfx90a.
func (m *tree) expectInspection(t *testing.T, name string, status int, message string) {
	t.Helper()
	if r := m.run("inspect", "--amdgpu-targets=gfx90a", name); r.status != status || !strings.Contains(r.stdout+r.stderr, message) {
		t.Errorf("want status %d and %q, got %d:\n%s%s", status, message, r.status, r.stdout, r.stderr)
	}
}

func TestInspectReadsAllOfAnArchive(t *testing.T) {
	const triple, cannot = "amdgcn-amd-amdhsa", " cannot run on gfx90a"
	right, wrong := libraryOf("", "gfx90a"), libraryOf("", "gfx942")
	wheel, bitcode := zipOf("k.so", wrong), bitcodeOf(triple, "target-cpu", "gfx942")
	bundle := func(gpu string) string { return string(modelgpu.Bundle(gpu)) }
	pack := func(gpu, library string) string { return string(modelgpu.Kpack(gpu, library)) }
	split := string(modelgpu.ELF{Machine: elf.EM_X86_64, Sections: []modelgpu.Section{
		{Name: ".rocm_kpack_ref", Data: modelgpu.KpackRef("k", "../packs/@GFXARCH@.kpack")},
	}}.Bytes())
	twoFiles, compressed, deep := tarOf("a.so", right, "b.so", wrong), gzipOf(tarOf("k.so", right)), right
	for range 16 {
		deep = zipOf("a", deep)
	}
	for name, c := range map[string]struct {
		content string
		status  int
		message string
	}{
		"a wheel in a tar file":   {tarOf("a.whl", wheel), 1, "f(a.whl)(k.so)" + cannot},
		"a wheel in a zip file":   {zipOf("a.whl", wheel), 1, "f(a.whl)(k.so)" + cannot},
		"a Debian package":        {debOf("k.so", wrong), 1, "f(data.tar.gz)(k.so)" + cannot},
		"all in one":              {zipOf("blob", gzipOf(tarOf("a.deb", debOf("a.whl", wheel)))), 1, "f(blob)(a.deb)(data.tar.gz)(a.whl)(k.so)" + cannot},
		"all in one, and right":   {zipOf("blob", gzipOf(tarOf("a.deb", debOf("k.so", right)))), 0, "(k.so)\n  GPU targets  gfx90a"},
		"an executable zip file":  {tarOf("run", "#!/usr/bin/python3\n"+wheel), 1, "f(run)(k.so)" + cannot},
		"a second tar file":       {tarOf("a.so", right) + tarOf("b.so", wrong), 1, "f(b.so)" + cannot},
		"a compressed member":     {zipOf("k.so.gz", gzipOf(wrong)), 1, "f(k.so.gz)" + cannot},
		"a large member":          {gzipOf(tarOf("data", strings.Repeat(" ", 5<<20)+bundle("gfx942"))), 1, "In its code objects, it holds code for gfx942"},
		"an inner wheel's rpaths": {tarOf("a.whl", zipOf("k.so", string(modelgpu.ELF{Dynamic: []modelgpu.Entry{{Tag: elf.DT_RUNPATH, Text: "/b"}}}.Bytes()))), 1, "has the rpath"},
		"no code":                 {tarOf("a.txt", "BZh1", "layer.tar", tarOf(), "._a.zip", "x"), 0, "holds no device code"},

		"bitcode":                     {bitcode, 1, "f" + cannot},
		"bitcode in a wheel":          {zipOf("k.bc", bitcode, "k.hsaco", bundle("gfx90a")), 1, "In its bitcode files, it holds code for gfx942"},
		"bitcode in a static library": {arOf("k.bc", bitcode), 1, "f" + cannot},
		"bitcode with a mode":         {bitcodeOf(triple, "target-cpu", "gfx90a", "target-features", "+dpp,+xnack"), 1, "holds code for gfx90a:xnack+"},
		"bitcode with only a triple":  {bitcodeOf("amdgpu9.42-amd-amdhsa"), 1, "holds code for gfx942"},
		"bitcode for any GPU":         {zipOf("ocml.bc", bitcodeOf(triple)), 0, "holds no device code"},
		"bitcode of the host":         {zipOf("k.o", "BC\xc0\xde__hipRegisterFatBinary"), 1, "f(k.o): at byte 4: it is the host's bitcode"},
		"a file for each GPU":         {zipOf("a.bc", bitcode, "b.bc", bitcodeOf(triple, "target-cpu", "gfx90a")), 0, "gfx942"},
		"a wheel for each GPU":        {tarOf("a.whl", zipOf("k", bundle("gfx90a")), "b.whl", zipOf("k", bundle("gfx942"))), 1, "f(b.whl)" + cannot},

		"hipBLASLt":               {zipOf("libhipblaslt.so.0", wrong), 1, "f(libhipblaslt.so.0)" + cannot},
		"hipBLASLt for a program": {zipOf("libhipblaslt.so.0", wrong, "k.so", libraryOf("libhipblaslt.so.0")), 1, "f(libhipblaslt.so.0)" + cannot},
		"hipBLASLt for rocBLAS":   {tarOf("libhipblaslt.so.0", wrong, "librocblas.so.4", libraryOf("libhipblaslt.so.0", "gfx90a")), 0, "do without it"},
		"rocBLAS":                 {zipOf("librocblas.so.4", libraryOf("", "gfx90a", "gfx942")), 1, "f(librocblas.so.4)" + cannot},
		"rocBLAS for a program":   {zipOf("librocblas.so.4", libraryOf("", "gfx90a", "gfx942"), "k.so", libraryOf("librocblas.so.4")), 0, "gfx90a gfx942"},

		"kernel packs":            {zipOf("lib/k.so", split, "packs/gfx90a.kpack", pack("gfx90a", "k")), 0, "f(lib/k.so)\n  GPU targets  gfx90a"},
		"another library's pack":  {zipOf("lib/k.so", split, "packs/gfx90a.kpack", pack("gfx90a", "other")), 1, "has kernel packs for no GPU"},
		"a pack in another place": {zipOf("lib/k.so", split, "lib/gfx90a.kpack", pack("gfx90a", "k")), 1, "has kernel packs for no GPU"},
		"packs alone":             {zipOf("a.kpack", pack("gfx942", "k")), 1, "In its kernel packs, it holds code for gfx942"},

		"cut between members":       {twoFiles[:strings.Index(twoFiles, "b.so")], 1, "it is cut off"},
		"cut in the checksum":       {compressed[:len(compressed)-2], 1, "it is cut off"},
		"cut ahead of a deb's data": {arOf("debian-binary", "2.0\n"), 1, "it is cut off"},
		"a cut wheel":               {tarOf("a", wheel[:len(wheel)-30]), 1, `member "a": it is a zip file that is cut off`},
		"a cut large member":        {tarOf("a", strings.Repeat(" ", 5<<20))[:5<<20], 1, `member "a": it is cut off`},
		"an empty wheel":            {tarOf("a.whl", ""), 1, "is cut off or of an unknown format"},
		"cut bitcode":               {zipOf("k.bc", bitcode[:len(bitcode)-4]), 1, "f(k.bc): it is cut off"},
		"a cut pack":                {zipOf("a.kpack", pack("gfx90a", "k")[:30]), 1, "f(a.kpack): it is cut off"},
		"a thin archive":            {zipOf("a.a", strings.Replace(arOf("k.o/", ""), "arch", "thin", 1)), 1, "outside the thin archive"},
		"a wheel in a library":      {arOf("a.whl", wheel), 1, "Extract it with `ar x`"},
		"another format":            {tarOf("a", "7z\xbc\xaf\x27\x1c"), 1, "the 7z format"},
		"too deep":                  {deep, 1, "limit of 16 nested"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newTree(t)
			m.write("/work/f", c.content)
			m.expectInspection(t, "f", c.status, c.message)
		})
	}
}

// shell runs tools in /work. The test is skipped if one is not installed.
func (m *tree) shell(script string) {
	m.t.Helper()
	cmd := exec.Command("bash", "-o", "pipefail", "-c", script)
	cmd.Dir = m.path("/work")
	if output, err := cmd.CombinedOutput(); bytes.Contains(output, []byte("command not found")) {
		m.t.Skip(string(output))
	} else if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func TestInspectReadsWhatRealToolsWrite(t *testing.T) {
	const read = "k.so) cannot run on gfx90a"
	for script, message := range map[string]string{
		"tar --format=v7 -cf f k.so":        read,
		"tar --format=pax -cf f k.so":       read,
		"tar -V label -cf f k.so":           read,
		"tar -c k.so | pzstd -q > f":        read,
		"tar -c k.so | xz --x86 --lzma2 >f": read,
		"tar -c k.so | bzip2 > f":           read,
		"tar -c k.so | zstd --long=31 > f":  "window of more than the limit of 128 MiB",
		"tar -c k.so | lz4 > f":             "the lz4 format",
		"zip -q -P word - k.so > f":         "is encrypted",
		"mkdir -p -m 755 p/DEBIAN && mv k.so p && printf 'Package: k\nVersion: 1\nArchitecture: all\n' > p/DEBIAN/control && dpkg-deb -b p f": read,
	} {
		t.Run(script[:min(len(script), 32)], func(t *testing.T) {
			m := newTree(t)
			m.write("/work/k.so", libraryOf("", "gfx942"))
			m.shell(script)
			m.expectInspection(t, "f", 1, message)
		})
	}
}

func TestInspectFailsOnWhatAFileLoadsAndCannotBeRead(t *testing.T) {
	m := newTree(t, "in /work", "lib app.so.1 gpus=gfx90a needs=libk.so.1 'runpath=$ORIGIN'", "lib libk.so.1 kpack=@GFXARCH@.kpack", "pack gfx90a.kpack gfx90a libk")
	m.expectInspection(t, "app.so.1", 0, "libk.so.1: gfx90a")
	m.apply("size gfx90a.kpack 30")
	m.expectInspection(t, "libk.so.1", 1, "gfx90a.kpack: it is cut off")
	m.expectInspection(t, "app.so.1", 1, "app.so.1 loads a library that cannot be checked")
	m.apply("size libk.so.1 100")
	m.expectInspection(t, "app.so.1", 1, "libk.so.1: it is a cut-off ELF file")
}

func TestInspectTakesGfx1250AsCompilersWriteIt(t *testing.T) {
	m := newTree(t)
	// Plain code with xnack recorded as any or as on, and code for gfx1250:xnack-.
	for flags, want := range map[uint32]string{0x549: "gfx1250", 0x749: "gfx1250", 0x249: "gfx1250:xnack-", 0x75b: "gfx12-5-generic", 0x3eb: "gfx1250-strict"} {
		m.write("/work/f", string(modelgpu.ELF{Machine: elf.EM_AMDGPU, ABIVersion: 4, Flags: flags}.Bytes()))
		device, _, _ := strings.Cut(want, ":")
		if r := m.run("inspect", "--amdgpu-targets", device, "f"); r.status != 0 || !strings.Contains(r.stdout, "targets  "+want+"\n") {
			t.Errorf("%#x gives status %d:\n%s%s", flags, r.status, r.stdout, r.stderr)
		}
	}
}
