package compilers

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestPrecompiledHeadersChangeNoResult(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "precompiled").WithDefaults(t)
	flags := []string{harness.PinOne, harness.HIPCopts + "-v", "--disk_cache=" + harness.TempDir(t)}
	build := func(more ...string) []string { return slices.Concat([]string{"build"}, flags, more) }
	want := map[string]string{
		"harmless": "pch/runtime.pch", "through": "pch/runtime.pch", "later": "pch/implicit.pch", "macro": "pch/implicit.pch", "shadow": "pch/implicit.pch", "ordered": "pch/runtime.pch",
		"define": "pch/implicit.pch", "library": "none", "debug": "none", "many": "_pch/runtime.pch", "own": "_pch/own.pch",
	}
	objects := func() map[string]string {
		all := map[string]string{}
		for name := range want {
			all[name] = harness.ReadFile(t, p.Path("bazel-bin/_objs/"+name+"/"+name+".hip.o"))
		}
		return all
	}

	output := p.Bazel(t, build("//:all")...)
	for _, name := range slices.Sorted(maps.Keys(want)) {
		check.Equal(t, "the host's header of "+name, harness.PrecompiledHeader(output, name+".hip", "the host"), want[name])
		if name != "ordered" {
			check.Equal(t, "the GPU's header of "+name, harness.PrecompiledHeader(output, name+".hip", "gfx90a"), want[name])
		}
	}
	check.Mentions(t, output, "ordered.h is included and not precompiled")
	check.Mentions(t, output, "lines.h is included and not precompiled for the host, gfx90a: its debug information, as from -g or -gline-tables-only, would differ.")
	check.Equal(t, "the order of initialisation", p.Start(t, p.Path("bazel-bin/ordered")), "12")
	check.Mentions(t, p.Launch(t, "gfx90a", p.Path("bazel-bin/own")), "the sides agree")
	with := objects()

	t.Run("an edit compiles only what read the file", func(t *testing.T) {
		rebuild := func() []string {
			return harness.ActionsRun(p.Logged(t, append(slices.Clone(flags[:2]), "//:own", "//:through")...))
		}
		compiles := []string{"HipDeviceCompile", "HipHostCompile"}
		// Bazel 9 runs every action again once the disk cache is gone.
		rebuild()
		p.Write(t, "unread.h", "// An edit.\n")
		check.Equal(t, "after an edit of a header that none read", rebuild(), []string{})
		p.Server.Shutdown(p.Dir)
		p.Write(t, "unread.h", "// Another.\n")
		check.Equal(t, "after a restart and another", rebuild(), []string{})
		harness.ReplaceInFile(t, p.Path("guarded.h"), "licence", "license")
		check.Equal(t, "after an edit of a header that one read", rebuild(), compiles)
		harness.ReplaceInFile(t, p.Path("own.h"), "#include <cstdio>\n", "#include <cstdio>\n\n")
		check.Equal(t, "after an edit of a precompiled header", slices.Contains(rebuild(), "HipPrecompile"), true)
		harness.ReplaceInFile(t, p.Path("own.h"), "#include <cstdio>\n\n", "#include <cstdio>\n")

		p.Write(t, "hip/hip_runtime.h", "#error the new header was seen\n")
		harness.ReplaceInFile(t, p.Path("BUILD.bazel"), `"through": {}`, `"through": {"hdrs": glob(["hip/*"], allow_empty = True)}`)
		check.Mentions(t, p.BazelFails(t, build("//:through")...), "the new header was seen")
		check.NoError(t, os.RemoveAll(filepath.Dir(p.Path("hip/hip_runtime.h"))))
		harness.ReplaceInFile(t, p.Path("BUILD.bazel"), `"body.h", "own.hip"`, `"own.hip"`)
		check.Mentions(t, p.BazelFails(t, build("//:own")...), "'body.h' file not found")
		harness.ReplaceInFile(t, p.Path("BUILD.bazel"), `["own.hip"`, `["body.h", "own.hip"`)
	})
	t.Run("another checkout uses them from the cache", func(t *testing.T) {
		other := p.Another(t, "precompiled").WithDefaults(t)
		other.Write(t, "own.hip", harness.ReadFile(t, other.Path("own.hip"))+"// An edit.\n")
		output := other.Bazel(t, build("--execution_log_json_file="+other.ExecutionLog(), "//:own")...)
		check.Equal(t, "the header", harness.PrecompiledHeader(output, "own.hip", "gfx90a"), "_pch/own.pch")
		check.Equal(t, "the actions", harness.ActionsRun(other.Spawns(t)), []string{"HipDeviceCompile", "HipDiagnostics", "HipDiagnostics", "HipHostCompile"})
	})

	output = p.Bazel(t, build(harness.Plainly, "--remote_download_all", "//:all")...)
	check.Equal(t, "the header without the feature", harness.PrecompiledHeader(output, "own.hip", "gfx90a"), "none")
	for name, without := range objects() {
		check.Equal(t, name+" is the same without the feature", without == with[name], true)
	}

	t.Run("sources that need what a header loses", func(t *testing.T) { checkWatched(t, p, true, harness.PinOne) })
	t.Run("generated programs", func(t *testing.T) { checkGenerated(t, p, *propertySeed, 3, false, harness.PinOne) })
}
