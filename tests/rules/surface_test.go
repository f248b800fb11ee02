package rules

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// action is one that analysis declares.
type action struct {
	Mnemonic  string
	Arguments []string
}

func actions(t *testing.T, p *harness.Project, query string, flags ...string) []action {
	t.Helper()
	var graph struct{ Actions []action }
	check.NoError(t, json.Unmarshal([]byte(p.Answer(t, append([]string{"aquery", "--output=jsonproto", "--include_artifacts=false", query}, flags...)...)), &graph))
	return graph.Actions
}

func TestRulesHaveTheSurfaceOfTheCcRules(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "surface", "attributes")
	p.Env = append(p.Env, "TF_ROCM_AMDGPU_TARGETS=gfx90a")

	t.Run("directories, objects and libraries in srcs", func(t *testing.T) {
		p.Bazel(t, "build", "//:app", "//:app.stripped")
		for _, binary := range []string{"app", "app.stripped"} {
			check.Mentions(t, p.Launch(t, "gfx90a", p.Path("bazel-bin/"+binary)), "sum 5057, C 3, given 321\n")
		}
		check.Mentions(t, strings.Join(harness.RpathsOf(t, p.Path("bazel-bin/app")), " "), "/from_malloc")
	})
	t.Run("the attributes take what theirs take", func(t *testing.T) {
		p.Write(t, "attributes/with space/spaced.h", "#define SPACED 5\n")
		const want = "given 4321, scripts 7 8, headers 1 2 3 5, text [a b] [$ORIGIN] [$(X)] [attributes/paths.txt], files 1 1 1 1\n"
		check.Mentions(t, p.Bazel(t, "run", "//attributes:cc"), want)
		check.Mentions(t, p.Bazel(t, "run", "--run_under="+shellquote.Join(harness.StandIn(t, "gfx90a")...), "//attributes:hip"), want, "the kernel says 8\n")

		p.Bazel(t, "build", "--output_groups=dynamic_library", "//attributes:cc_library", "//attributes:hip_library")
		for _, name := range []string{"cc", "hip", "libcc_library.so", "libhip_library.so"} {
			check.Mentions(t, strings.Join(harness.RpathsOf(t, p.Path("bazel-bin/attributes/"+name)), " "), "$ORIGIN/one_dollar")
		}
		for _, name := range []string{"libcc_dynamic.so", "libhip_dynamic.so"} {
			p.Bazel(t, "build", "//attributes:"+name)
			check.Mentions(t, strings.Join(harness.RpathsOf(t, p.Path("bazel-bin/attributes/"+name)), " "), "_solib")
		}
		options := func(mnemonic, rule string) []string {
			arguments := actions(t, p, fmt.Sprintf("mnemonic(%s, //attributes:%s_variables)", mnemonic, rule))[0].Arguments
			return slices.DeleteFunc(arguments, func(argument string) bool { return !strings.HasPrefix(argument, "-DV_") })
		}
		check.Equal(t, "the count of variables", len(options("CppCompile", "cc")), 9)
		check.Equal(t, "the variables", options("HipFrontEnd", "hip"), options("CppCompile", "cc"))
		check.Mentions(t, p.BazelFails(t, "build", "//attributes:wrong_dep"), "//attributes:files", "CcInfo")
	})
	t.Run("no source is left out in silence", func(t *testing.T) {
		output := p.BazelFails(t, "build", "--keep_going", "//:other_source", "//:other_file")
		check.Mentions(t, output, "has module.cppm in its srcs, and cannot compile it", "stray/notes.txt in its srcs, which is neither a source nor a header")
	})
	t.Run("options stay text in a file of arguments", func(t *testing.T) { p.Bazel(t, "run", "//:backslash") })
	t.Run("the flags for all HIP compiles", func(t *testing.T) {
		p.Bazel(t, "build", harness.HIPCopts+"-DFIRST", harness.HIPCopts+"-DSECOND=1,2", "--@rules_rocm//rocm:host_copts=-DON_HOST", "--@rules_rocm//rocm:device_copts=-DON_DEVICE", "//:flags", "//:no_flags")
	})
	t.Run("the actions", func(t *testing.T) {
		for target, want := range map[string]string{
			"flags": "map[HipBackEnd:1 HipBackEnd gfx1030:1 HipBackEnd gfx90a:1 HipBundle:1 HipExplainSplit:1 HipFrontEnd:1 HipFrontEnd gfx1030:1 HipFrontEnd gfx90a:1 " +
				"HipMakeObject:1 HipMakeObject gfx1030:1 HipMakeObject gfx90a:1]",
			"relocatable": "map[HipCompile:16 HipCompile gfx1030:16 HipCompile gfx90a:16 HipExplainSplit:1]",
			"app": "map[HipBackEnd:1 HipCompile gfx1030:1 HipCompile gfx90a:1 HipDeviceLink gfx1030:1 HipDeviceLink gfx90a:1 HipExplainSplit:1 " +
				"HipFrontEnd:1 HipMakeObject:1 HipRegisterCode:1 HipUnbundle gfx1030 gfx90a:1 HipWriteLinkerScript:1]",
		} {
			counts := map[string]int{}
			for _, a := range actions(t, p, `mnemonic("Hip(?!Emit|TraceTime).*", //:`+target+")", "--@rules_rocm//rocm:amdgpu_targets=gfx90a,gfx1030") {
				// Only the last step, and the search of prebuilt files, may know of both GPUs.
				if gpus := harness.Matches(regexp.MustCompile(`(gfx\w+)`), strings.Join(a.Arguments, " ")); !slices.Contains([]string{"HipBundle", "HipExplainSplit", "HipRegisterCode"}, a.Mnemonic) {
					a.Mnemonic = strings.Join(append([]string{a.Mnemonic}, slices.Compact(slices.Sorted(slices.Values(gpus)))...), " ")
				}
				counts[a.Mnemonic]++
			}
			check.Equal(t, "the actions of "+target, fmt.Sprint(counts), want)
		}
	})
	t.Run("the manual names all that the rules lack", func(t *testing.T) {
		attribute := regexp.MustCompile(`(?m)^ {8}<[\w-]+ name="([a-z][a-z_]+)"`)
		surface := func(rule string) []string {
			return append(harness.Matches(attribute, p.Answer(t, "query", "--output=xml", "--xml:default_values", "//:"+rule)),
				strings.Fields(p.Answer(t, "cquery", "--output=starlark", "--starlark:file=provided.star", "//:"+rule))...)
		}
		named := harness.Table(t, harness.Page(t, "docs/modes.md"), "| Of the C++ rules | Here |")
		for _, kind := range []string{"library", "binary", "test"} {
			ours := surface("hip_" + kind)
			check.Mentions(t, strings.Join(ours, " "), "srcs", "CcInfo", "compilation_outputs")
			lacking := slices.DeleteFunc(surface("cc_"+kind), func(name string) bool { return slices.Contains(ours, name) || named[name] != nil })
			check.Equal(t, "what hip_"+kind+" lacks", lacking, []string{})
		}
	})
}
