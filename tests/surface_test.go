package tests

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// action is one that analysis declares.
type action struct {
	Mnemonic  string
	Arguments []string
}

func (p *project) actions(t *testing.T, query string, flags ...string) []action {
	t.Helper()
	var graph struct{ Actions []action }
	check(t, json.Unmarshal([]byte(p.answer(t, append([]string{"aquery", "--output=jsonproto", "--include_artifacts=false", query}, flags...)...)), &graph))
	return graph.Actions
}

func TestRulesHaveTheSurfaceOfTheCcRules(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "surface", "attributes").precompiling(t)
	p.env = append(p.env, "TF_ROCM_AMDGPU_TARGETS=gfx90a")

	t.Run("directories, objects and libraries in srcs", func(t *testing.T) {
		p.bazel(t, "build", "//:app", "//:app.stripped")
		for _, binary := range []string{"app", "app.stripped"} {
			mentions(t, p.launch(t, "gfx90a", p.path("bazel-bin/"+binary)), "sum 5057, C 3, given 321\n")
		}
		mentions(t, strings.Join(rpathsOf(t, p.path("bazel-bin/app")), " "), "/from_malloc")
	})
	t.Run("the attributes take what theirs take", func(t *testing.T) {
		p.write(t, "attributes/with space/spaced.h", "#define SPACED 5\n")
		const want = "given 4321, scripts 7 8, headers 1 2 3 5, text [a b] [$ORIGIN] [$(X)] [attributes/paths.txt], files 1 1 1 1\n"
		mentions(t, p.bazel(t, "run", "//attributes:cc"), want)
		mentions(t, p.bazel(t, "run", "--run_under="+shellquote.Join(standIn(t, "gfx90a")...), "//attributes:hip"), want, "the kernel says 8\n")

		p.bazel(t, "build", "--output_groups=dynamic_library", "//attributes:cc_library", "//attributes:hip_library")
		for _, name := range []string{"cc", "hip", "libcc_library.so", "libhip_library.so"} {
			mentions(t, strings.Join(rpathsOf(t, p.path("bazel-bin/attributes/"+name)), " "), "$ORIGIN/one_dollar")
		}
		for _, name := range []string{"libcc_dynamic.so", "libhip_dynamic.so"} {
			p.bazel(t, "build", "//attributes:"+name)
			mentions(t, strings.Join(rpathsOf(t, p.path("bazel-bin/attributes/"+name)), " "), "_solib")
		}
		options := func(mnemonic, rule string) []string {
			arguments := p.actions(t, fmt.Sprintf("mnemonic(%s, //attributes:%s_variables)", mnemonic, rule))[0].Arguments
			return slices.DeleteFunc(arguments, func(argument string) bool { return !strings.HasPrefix(argument, "-DV_") })
		}
		equal(t, "the count of variables", len(options("CppCompile", "cc")), 9)
		equal(t, "the variables", options("HipHostCompile", "hip"), options("CppCompile", "cc"))
		mentions(t, p.bazelFails(t, "build", "//attributes:wrong_dep"), "//attributes:files", "CcInfo")
	})
	t.Run("no source is left out in silence", func(t *testing.T) {
		output := p.bazelFails(t, "build", "--keep_going", "//:other_source", "//:other_file")
		mentions(t, output, "has module.cppm in its srcs, and cannot compile it", "stray/notes.txt in its srcs, which is neither a source nor a header")
	})
	t.Run("options stay text in a file of arguments", func(t *testing.T) { p.bazel(t, "run", "//:backslash") })
	t.Run("the flags for all HIP compiles", func(t *testing.T) {
		p.bazel(t, "build", hipCopts+"-DFIRST", hipCopts+"-DSECOND=1,2", "--@rules_rocm//rocm:host_copts=-DON_HOST", "--@rules_rocm//rocm:device_copts=-DON_DEVICE", "//:flags", "//:no_flags")
	})
	t.Run("the actions", func(t *testing.T) {
		for target, want := range map[string]string{
			"flags":       "map[HipBundle:1 HipDeviceCompile gfx1030:1 HipDeviceCompile gfx90a:1 HipHostCompile:1]",
			"relocatable": "map[HipDeviceCompile gfx1030:16 HipDeviceCompile gfx90a:16 HipHostCompile:16 HipPrecompile:1 HipPrecompile gfx1030:1 HipPrecompile gfx90a:1]",
			"app":         "map[HipDeviceCompile gfx1030:1 HipDeviceCompile gfx90a:1 HipDeviceLink gfx1030:1 HipDeviceLink gfx90a:1 HipEmbed:1 HipHostCompile:1]",
		} {
			counts := map[string]int{}
			for _, a := range p.actions(t, `mnemonic("Hip(?!Assembly|Ir).*", //:`+target+")", "--@rules_rocm//rocm:amdgpu_targets=gfx90a,gfx1030") {
				// Only the last step may know of both GPUs.
				if gpus := matches(regexp.MustCompile(`(gfx\w+)`), strings.Join(a.Arguments, " ")); a.Mnemonic != "HipBundle" && a.Mnemonic != "HipEmbed" {
					a.Mnemonic = strings.Join(append([]string{a.Mnemonic}, gpus...), " ")
				}
				counts[a.Mnemonic]++
			}
			equal(t, "the actions of "+target, fmt.Sprint(counts), want)
		}
	})
	t.Run("the manual names all that the rules lack", func(t *testing.T) {
		attribute := regexp.MustCompile(`(?m)^ {8}<[\w-]+ name="([a-z][a-z_]+)"`)
		surface := func(rule string) []string {
			return append(matches(attribute, p.answer(t, "query", "--output=xml", "--xml:default_values", "//:"+rule)),
				strings.Fields(p.answer(t, "cquery", "--output=starlark", "--starlark:file=provided.star", "//:"+rule))...)
		}
		named := table(t, page(t, "docs/modes.md"), "| Of the C++ rules | Here |")
		for _, kind := range []string{"library", "binary", "test"} {
			ours := surface("hip_" + kind)
			mentions(t, strings.Join(ours, " "), "srcs", "CcInfo", "compilation_outputs")
			lacking := slices.DeleteFunc(surface("cc_"+kind), func(name string) bool { return slices.Contains(ours, name) || named[name] != nil })
			equal(t, "what hip_"+kind+" lacks", lacking, []string{})
		}
	})
}
