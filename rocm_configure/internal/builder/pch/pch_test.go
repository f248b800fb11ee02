package pch

import (
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

const (
	implicit     = "__clang_hip_runtime_wrapper.h"
	buildOptions = "-O3 -D BUILD=1 -I build -isystem rocm"
	first        = "#include <hip/hip_runtime.h>\n"
)

func write(t *testing.T, files map[string]string) {
	t.Helper()
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func job(options string) clang.Job {
	return strings.Fields("clang -cc1 -emit-obj -include " + implicit + " " + options + " -o a.o -x hip a.hip")
}

// record enters a model build, and leaves the records of its two common headers in the directory pch.
func record(t *testing.T) (system string) {
	t.Helper()
	t.Chdir(t.TempDir())
	system = filepath.Join(t.TempDir(), "system.h")
	files := map[string]string{system: "#if SYSTEM_OPTION\n#endif\n", "rocm/" + runtimeHeader: "// IN_A_COMMENT\n#if RUNTIME_OPTION || __has_include(<absent.h>)\n#endif\n"}
	write(t, files)
	write(t, map[string]string{"pch/before.h": ""})
	s, _ := split(job(buildOptions))
	var read []File
	for i, path := range []string{system, "rocm/" + runtimeHeader} {
		read = append(read, File{path, len(files[path]), crc32.ChecksumIEEE([]byte(files[path]))})
		s.Includes = []string{implicit, runtimeHeader}[:i+1]
		h := Header{Path: []string{"pch/implicit.pch", "pch/runtime.pch"}[i], setting: s, Read: read}
		if err := errors.Join(h.scanWords(nil), h.scanNames()); err != nil {
			t.Fatal(err)
		}
		if err := h.save(); err != nil {
			t.Fatal(err)
		}
	}
	return system
}

func chosen(options string) string {
	if h := Choose(nil, job(options), []string{"absent", "pch"}); h != nil {
		return filepath.Base(h.Path)
	}
	return "none"
}

func TestOptionsDecide(t *testing.T) {
	record(t)
	write(t, map[string]string{"a.hip": first, "found/absent.h": "", "shadow/" + runtimeHeader: "", "other/unrelated.h": "", "forced.h": first, "late.h": "int x;\n" + first})
	for options, want := range map[string]string{
		buildOptions: "runtime.pch",
		buildOptions + " -Wall -v -cuid=x -main-file-name a.hip":   "runtime.pch",
		"-D MINE -iquote . " + buildOptions + " -I other -I build": "runtime.pch",
		buildOptions + " -D IN_A_COMMENT -D BUILD=1":               "runtime.pch",
		buildOptions + " -include forced.h":                        "runtime.pch",
		buildOptions + " -include late.h":                          "implicit.pch",
		buildOptions + " -D RUNTIME_OPTION":                        "implicit.pch",
		buildOptions + " -I found":                                 "implicit.pch",
		buildOptions + " -I shadow":                                "implicit.pch",
		buildOptions + " -DSYSTEM_OPTION(x)=x":                     "none",
		buildOptions + " -U BUILD":                                 "none",
		buildOptions + " -D BUILD=2":                               "none",
		buildOptions + " -D _PASTED":                               "none",
		buildOptions + " -ffast-math":                              "none",
		buildOptions + " -Wsystem-headers":                         "none",
		"-O3 -I build -isystem rocm":                               "none",
		"-O3 -D BUILD=1 -isystem rocm -I build":                    "none",
	} {
		if got := chosen(options); got != want {
			t.Errorf("%s: got %s, want %s", options, got, want)
		}
	}
}

func TestTheStartOfTheSourceDecides(t *testing.T) {
	record(t)
	guarded := func(name string) string { return "#ifndef " + name + "\n#define " + name + "\n" + first + "#endif\n" }
	write(t, map[string]string{
		"once.h": "#pragma once\n#include <guarded.h>\n", "build/guarded.h": guarded("GUARD"), "read.h": guarded("RUNTIME_OPTION"),
		"given.h": guarded("MINE"), "loop.h": `#include "loop.h"`, "sub/near.h": `#include "hip/hip_runtime.h"`, "sub/" + runtimeHeader: "",
	})
	for source, want := range map[string]string{
		"\ufeff// One.\r\n/* Two\r\n**/ #  include \"hip/hip_runtime.h\"\r\n": "runtime.pch",
		`#include "once.h"`:                    "runtime.pch",
		"":                                     "implicit.pch",
		"#define X\n" + first:                  "implicit.pch",
		"#include <cstdio>\n" + first:          "implicit.pch",
		"// Joined \\\n" + first:               "implicit.pch",
		"/*\n" + first + "*/":                  "implicit.pch",
		"#if 0\n" + first + "#endif":           "implicit.pch",
		"#ifndef A\n#define B\n" + first:       "implicit.pch",
		"#ifndef A\n#define A other\n" + first: "implicit.pch",
		`#include "read.h"`:                    "implicit.pch",
		`#include "given.h"`:                   "implicit.pch",
		`#include "loop.h"`:                    "implicit.pch",
		`#include "sub/near.h"`:                "implicit.pch",
	} {
		write(t, map[string]string{"a.hip": source})
		if got := chosen(buildOptions + " -D MINE"); got != want {
			t.Errorf("%q: got %s, want %s", source, got, want)
		}
	}
}

func TestFilesThatBazelDoesNotSeeDecide(t *testing.T) {
	system := record(t)
	write(t, map[string]string{"a.hip": first, "build/absent.h": ""})
	if got := chosen(buildOptions); got != "implicit.pch" {
		t.Errorf("with a target's header in a directory of the whole build: got %s", got)
	}
	write(t, map[string]string{system: "#if SYSTEM_OPTIOM\n#endif\n"})
	if got := chosen(buildOptions); got != "none" {
		t.Errorf("after an edit of the system's header that keeps its size: got %s", got)
	}
}
