package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/kernels"
)

const outputBuffer = 64 << 10

// FileJSON is what `inspect` tells of one file.
type FileJSON struct {
	Path    string   `json:"path"`
	Targets []string `json:"amdgpu_targets"`
	Rpaths  []string `json:"rpaths"`
	// Libraries are those that it loads and that have device code.
	Libraries []LibraryJSON `json:"libraries,omitempty"`
	// Kernels is nil unless they are wanted. There may be millions, so they are written as they are read.
	Kernels iter.Seq[kernels.Kernel] `json:"-"`
}

// LibraryJSON is a shared library that an inspected file loads.
type LibraryJSON struct {
	Path    string   `json:"path"`
	Targets []string `json:"amdgpu_targets"`
}

// FilesJSON writes the result of `inspect` for programs.
func FilesJSON(w io.Writer, files iter.Seq[FileJSON]) error {
	const fileMargin = "    "
	out := bufio.NewWriterSize(w, outputBuffer)
	fmt.Fprint(out, "{\n  \"files\": [")
	count := 0
	for f := range files {
		f.Targets, f.Rpaths = list(f.Targets), list(f.Rpaths)
		var text strings.Builder
		if err := encode(&text, fileMargin, f); err != nil {
			return err
		}
		fmt.Fprint(out, separator(count), fileMargin, strings.TrimSuffix(text.String(), "\n"+fileMargin+"}\n"))
		if f.Kernels != nil {
			kernelsJSON(out, f.Kernels)
		}
		fmt.Fprint(out, "\n", fileMargin, "}")
		count++
	}
	fmt.Fprint(out, endOfList(count, "  "), "\n}\n")
	return out.Flush()
}

// kernelsJSON adds a file's kernels, each on one line. w keeps the first error.
func kernelsJSON(w *bufio.Writer, all iter.Seq[kernels.Kernel]) {
	const margin = "      "
	var line bytes.Buffer
	encoder, count := json.NewEncoder(&line), 0
	encoder.SetEscapeHTML(false)
	fmt.Fprint(w, ",\n", margin, `"kernels": [`)
	for k := range all {
		line.Reset()
		line.WriteString(separator(count) + margin + "  ")
		// Strings and numbers always encode.
		_ = encoder.Encode(&k)
		_, _ = w.Write(bytes.TrimSuffix(line.Bytes(), []byte("\n")))
		count++
	}
	fmt.Fprint(w, endOfList(count, margin))
}

func separator(index int) string {
	if index == 0 {
		return "\n"
	}
	return ",\n"
}

func endOfList(count int, margin string) string {
	if count == 0 {
		return "]"
	}
	return "\n" + margin + "]"
}

// Files writes the result of `inspect` for people.
func Files(w io.Writer, files iter.Seq[FileJSON]) error {
	out := bufio.NewWriterSize(w, outputBuffer)
	for f := range files {
		fmt.Fprintf(out, "%s\n  GPU targets  %s\n  Rpaths       %s\n", f.Path,
			cmp.Or(strings.Join(f.Targets, " "), "none"), cmp.Or(strings.Join(f.Rpaths, "\n               "), "none"))
		for _, library := range f.Libraries {
			fmt.Fprintf(out, "  Loads        %s: %s\n", library.Path, cmp.Or(strings.Join(library.Targets, " "), "none"))
		}
		if f.Kernels != nil {
			kernelTable(out, f)
		}
	}
	return out.Flush()
}

func kernelTable(w io.Writer, f FileJSON) {
	width, count := len("GPU"), 0
	for _, target := range f.Targets {
		width = max(width, len(target))
	}
	for k := range f.Kernels {
		if count++; count == 1 {
			fmt.Fprintf(w, "\n  %-*s  VGPRs  AGPRs  SGPRs  VGPR spills  SGPR spills  Scratch     LDS  Kernel\n", width, "GPU")
		}
		name := k.Name
		if strings.ContainsFunc(name, unicode.IsControl) {
			name = strconv.Quote(name)
		}
		fmt.Fprintf(w, "  %-*s  %5d  %5d  %5d  %11d  %11d  %7d  %6d  %s\n", width, k.Target, k.VGPRs, k.AGPRs, k.SGPRs, k.VGPRSpills, k.SGPRSpills, k.ScratchBytes, k.LDSBytes, name)
	}
	if count == 0 {
		fmt.Fprintln(w, "  Kernels      none")
	}
}
