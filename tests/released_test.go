package tests

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/rules-rocm/rules_rocm/tools/bzl"
)

const (
	offForm = "rocm/private/repositories/off/"
	// format1 is what release 0.1.0 generated on Debian 12.
	format1 = "tests/testdata/format1/"
)

// surface is the public names of a checkout, one a line, as testdata/released.txt has them.
type surface map[string]bool

func (s surface) add(words ...string) { s[strings.Join(words, " ")] = true }

func (s surface) addAll(kind string, names []string) {
	for _, name := range names {
		s.add(kind, name)
	}
}

func loadStarlark(t *testing.T, loader *bzl.Loader, name string) starlark.StringDict {
	t.Helper()
	globals, err := loader.Load(name)
	check(t, err)
	return globals
}

// addLabels adds the public targets of a BUILD file, and the values of those that are flags.
func (s surface) addLabels(t *testing.T, dir, pkg, file string) {
	loader := bzl.NewLoader(dir)
	loadStarlark(t, loader, file)
	for _, call := range loader.Calls {
		if name := call.Text("name"); name != "" && name[0] != '_' && call.Kwargs["visibility"] == nil {
			s.add("label", pkg+":"+name)
			if value := call.Kwargs["build_setting_default"]; value != nil {
				s.add("default", pkg+":"+name, value.String())
			}
			if values, is := call.Kwargs["values"].(*starlark.List); is {
				for value := range values.Elements() {
					s.add("value", pkg+":"+name, value.String())
				}
			}
		}
		if call.IsCallOf("exports_files") || call.IsCallOf("native.exports_files") {
			for name := range call.Args[0].(*starlark.List).Elements() {
				s.add("label", pkg+":"+string(name.(starlark.String)))
			}
		}
	}
}

func (s surface) addAttributes(owner string, attributes map[string]*bzl.Term) {
	for name, attribute := range attributes {
		if s.add("attribute", owner+"."+name, attribute.Callee.String()); attribute.Kwargs["default"] != nil {
			s.add("default", owner+"."+name, attribute.Kwargs["default"].String())
		}
	}
}

// addSymbols adds what a .bzl file exports, with the parameters and attributes of each.
func (s surface) addSymbols(t *testing.T, dir, file string) {
	loader := bzl.NewLoader(dir)
	for name, symbol := range loadStarlark(t, loader, file) {
		if name[0] == '_' {
			continue
		}
		s.add("symbol", strings.TrimPrefix(file, offForm), name)
		if rule := loader.RuleOf(symbol); rule != nil {
			s.addAttributes(name, rule.Terms("attrs"))
			continue
		}
		switch symbol := symbol.(type) {
		case *starlark.Function:
			for i := range symbol.NumParams() {
				parameter, _ := symbol.Param(i)
				s.add("parameter", name, fmt.Sprint(i), parameter)
			}
		case *bzl.Term:
			for tag, class := range symbol.Terms("tag_classes") {
				s.addAttributes(name+"."+tag, class.Terms("attrs"))
			}
		}
	}
}

// addFields adds the path and the type of each field of a JSON value.
func (s surface) addFields(path string, value json.RawMessage) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch {
	case value[0] == '{' && json.Unmarshal(value, &object) == nil:
		for name, field := range object {
			if strings.HasSuffix(path, ".components") {
				name = "*"
			}
			s.addFields(path+"."+name, field)
		}
	case value[0] == '[' && json.Unmarshal(value, &list) == nil:
		s.add("field", path, "list")
		for _, item := range list {
			s.addFields(path+"[]", item)
		}
	case value[0] == '"':
		s.add("field", path, "string")
	case value[0] >= '0' && value[0] <= '9':
		s.add("field", path, "number")
	}
}

// addVariables adds each word of the product's code that looks like a variable's name.
func (s surface) addVariables(t *testing.T, dir string) {
	for _, directory := range []string{"rocm", "rocm_configure"} {
		check(t, filepath.WalkDir(filepath.Join(dir, directory), func(path string, _ fs.DirEntry, err error) error {
			if extension := filepath.Ext(path); err == nil && (extension == ".bzl" || extension == ".go") && !strings.HasSuffix(path, "_test.go") {
				s.addAll("variable", matches(regexp.MustCompile(`"([A-Z][A-Z_]+)"`), readFile(t, path)))
			}
			return err
		}))
	}
}

// surfaceOf lists the checkout in dir. run returns what its program prints.
func surfaceOf(t *testing.T, dir string, run func(args ...string) string) surface {
	s := surface{}
	s.addLabels(t, dir, "@rules_rocm//rocm", "rocm/BUILD.bazel")
	s.addLabels(t, dir, "@local_config_rocm//rocm", offForm+"rocm/BUILD.bazel")
	s.addLabels(t, dir, "@local_config_rocm//crosstool", offForm+"crosstool/BUILD.bazel")
	for _, file := range []string{"rocm/defs.bzl", "rocm/extensions.bzl", "third_party/gpus/rocm_configure.bzl", offForm + "rocm/config.bzl", offForm + "rocm/build_defs.bzl"} {
		s.addSymbols(t, dir, file)
	}
	s.addAll("macro", matches(regexp.MustCompile(`#define (\w+) `), readFile(t, filepath.Join(dir, offForm, "rocm/rocm_config.h"))))
	s.addAll("diagnostic", matches(regexp.MustCompile(`(?m)^## ([a-z-]+)$`), readFile(t, filepath.Join(dir, "docs/diagnostics.md"))))
	s.addVariables(t, dir)
	for _, command := range matches(regexp.MustCompile(`(?m)^  ([a-z]+) `), run("--help")) {
		s.addAll("flag "+command, matches(regexp.MustCompile(`(?m)^ +(--[a-z-]+)`), run(command, "--help")))
	}
	for _, args := range [][]string{{"probe", "--require=rocshmem"}, {"doctor", "--require=rocshmem"}, {"inspect", "/proc/self/exe"}} {
		s.addFields(args[0], json.RawMessage(run(append(args, "--json")...)))
	}
	return s
}

func TestReleasedInterface(t *testing.T) {
	tool := filepath.Join(t.TempDir(), "rocm_configure")
	succeeds(t, exec.Command("go", "build", "-o", tool, "../rocm_configure"))
	// The status is 1 on a machine that lacks what the directory links to, and the answer is the same.
	run := func(args ...string) string {
		cmd := exec.Command(tool, args...)
		cmd.Env = []string{"TF_ROCM_CONFIG_REPO=" + filepath.Join(checkout, format1)}
		output, _ := cmd.Output()
		equal(t, fmt.Sprint(args, " prints something"), len(output) > 0, true)
		return string(output)
	}

	t.Run("every name is still there", func(t *testing.T) {
		now := surfaceOf(t, checkout, run)
		for line := range strings.Lines(readFile(t, "testdata/released.txt")) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !now[line] {
				t.Errorf("this was released, and is gone or has changed: %s", line)
			}
		}
	})
	t.Run("the rules take what a directory of format 1 gives them", func(t *testing.T) {
		loader := bzl.NewLoader(checkout)
		for _, file := range []string{"rocm/BUILD.bazel", "rocm/build_defs.bzl", "crosstool/BUILD.bazel"} {
			loadStarlark(t, loader, format1+file)
		}
		targets := slices.DeleteFunc(loader.Calls, func(call *bzl.Term) bool { return !call.Callee.IsCallOf("rule") })
		equal(t, "there are targets", len(targets) > 50, true)
		for _, target := range targets {
			attributes := target.Callee.Terms("attrs")
			for name := range target.Kwargs {
				if attributes[name] == nil && !slices.Contains([]string{"name", "tags", "target_compatible_with", "visibility"}, name) {
					t.Errorf("the rule of %s no longer takes %s", target.Text("name"), name)
				}
			}
			for name, attribute := range attributes {
				if attribute.Kwargs["mandatory"] == starlark.True && target.Kwargs[name] == nil {
					t.Errorf("the rule of %s now demands %s", target.Text("name"), name)
				}
			}
		}
	})
	t.Run("a directory of format 1 is read back", func(t *testing.T) {
		mentions(t, strings.Join(strings.Fields(run("probe")), " "), "ROCm 5.2.0", "Prefixes /usr ", "LLVM /usr/lib/llvm-15/bin", "Resources /usr/lib/llvm-15/lib/clang/15.0.6",
			"GPU targets gfx90a gfx1030", "hiprand complete 2.10.9 /usr/lib/x86_64-linux-gnu/libhiprand.so.1", "rocprim complete 2.10.9 /usr/include")
	})
}
