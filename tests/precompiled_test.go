package tests

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var startsFrom = regexp.MustCompile(`-include-pch \S*/(_?pch)\S*(/\w+\.pch)`)

// precompiledHeader returns what a compile under -v started from: a file of pch, which all targets
// share, or of _pch, which is the target's own.
func precompiledHeader(output, source, side string) string {
	words := jobsOf(output, "Compiling "+source+" for "+side)
	if len(words) == 0 {
		return "no compile"
	}
	if match := startsFrom.FindStringSubmatch(strings.Join(words, " ")); match != nil {
		return match[1] + match[2]
	}
	return "none"
}

// actionsRun returns the mnemonics of the HIP actions that a build really ran.
func actionsRun(spawns []spawn) []string {
	names := []string{}
	for _, s := range ran(spawns) {
		if strings.HasPrefix(s.Mnemonic, "Hip") {
			names = append(names, s.Mnemonic)
		}
	}
	slices.Sort(names)
	return names
}

func TestPrecompiledHeadersChangeNoResult(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t), "precompiled").precompiling(t)
	flags := []string{pinOne, hipCopts + "-v", "--disk_cache=" + tempDir(t)}
	build := func(more ...string) []string { return slices.Concat([]string{"build"}, flags, more) }
	want := map[string]string{
		"harmless": "pch/runtime.pch", "through": "pch/runtime.pch", "later": "pch/implicit.pch", "macro": "pch/implicit.pch", "shadow": "pch/implicit.pch", "ordered": "pch/runtime.pch",
		"define": "pch/implicit.pch", "library": "none", "debug": "none", "many": "_pch/runtime.pch", "own": "_pch/own.pch",
	}
	objects := func() map[string]string {
		all := map[string]string{}
		for name := range want {
			all[name] = readFile(t, p.path("bazel-bin/_objs/"+name+"/"+name+".hip.o"))
		}
		return all
	}

	output := p.bazel(t, build("//:all")...)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		equal(t, "the host's header of "+name, precompiledHeader(output, name+".hip", "the host"), want[name])
		if name != "ordered" {
			equal(t, "the GPU's header of "+name, precompiledHeader(output, name+".hip", "gfx90a"), want[name])
		}
	}
	mentions(t, output, "ordered.h is included and not precompiled")
	mentions(t, output, "lines.h is included and not precompiled for the host, gfx90a: its debug information, as from -g or -gline-tables-only, would differ.")
	equal(t, "the order of initialisation", p.start(t, p.path("bazel-bin/ordered")), "12")
	mentions(t, p.launch(t, "gfx90a", p.path("bazel-bin/own")), "the sides agree")
	with := objects()

	t.Run("an edit compiles only what read the file", func(t *testing.T) {
		rebuild := func() []string {
			return actionsRun(p.logged(t, append(slices.Clone(flags[:2]), "//:own", "//:through")...))
		}
		compiles := []string{"HipDeviceCompile", "HipHostCompile"}
		// Bazel 9 runs every action again once the disk cache is gone.
		rebuild()
		p.write(t, "unread.h", "// An edit.\n")
		equal(t, "after an edit of a header that none read", rebuild(), []string{})
		p.server.Shutdown(p.dir)
		p.write(t, "unread.h", "// Another.\n")
		equal(t, "after a restart and another", rebuild(), []string{})
		replaceInFile(t, p.path("guarded.h"), "licence", "license")
		equal(t, "after an edit of a header that one read", rebuild(), compiles)
		replaceInFile(t, p.path("own.h"), "#include <cstdio>\n", "#include <cstdio>\n\n")
		equal(t, "after an edit of a precompiled header", slices.Contains(rebuild(), "HipPrecompile"), true)
		replaceInFile(t, p.path("own.h"), "#include <cstdio>\n\n", "#include <cstdio>\n")

		p.write(t, "hip/hip_runtime.h", "#error the new header was seen\n")
		replaceInFile(t, p.path("BUILD.bazel"), `"through": {}`, `"through": {"hdrs": glob(["hip/*"], allow_empty = True)}`)
		mentions(t, p.bazelFails(t, build("//:through")...), "the new header was seen")
		check(t, os.RemoveAll(filepath.Dir(p.path("hip/hip_runtime.h"))))
		replaceInFile(t, p.path("BUILD.bazel"), `"body.h", "own.hip"`, `"own.hip"`)
		mentions(t, p.bazelFails(t, build("//:own")...), "'body.h' file not found")
		replaceInFile(t, p.path("BUILD.bazel"), `["own.hip"`, `["body.h", "own.hip"`)
	})
	t.Run("another checkout uses them from the cache", func(t *testing.T) {
		other := newProject(t, p.machine, "precompiled").precompiling(t)
		other.write(t, "own.hip", readFile(t, other.path("own.hip"))+"// An edit.\n")
		output := other.bazel(t, build("--execution_log_json_file="+other.executionLog(), "//:own")...)
		equal(t, "the header", precompiledHeader(output, "own.hip", "gfx90a"), "_pch/own.pch")
		equal(t, "the actions", actionsRun(other.spawns(t)), []string{"HipDeviceCompile", "HipHostCompile"})
	})

	output = p.bazel(t, build(plainly, "--remote_download_all", "//:all")...)
	equal(t, "the header without the feature", precompiledHeader(output, "own.hip", "gfx90a"), "none")
	for name, without := range objects() {
		equal(t, name+" is the same without the feature", without == with[name], true)
	}

	t.Run("sources that need what a header loses", func(t *testing.T) { p.checkWatched(t, pinOne) })
	t.Run("generated programs", func(t *testing.T) { p.checkGenerated(t, *propertySeed, 3, false, pinOne) })
}
