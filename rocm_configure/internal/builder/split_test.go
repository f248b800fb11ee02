package builder

import (
	"strings"
	"testing"
)

// compileInThree runs a split compile for one GPU. It returns the back end's order, and all that was printed.
func (r execRoot) compileInThree(options string) (order, printed string, err error) {
	r.Helper()
	line := oneUnit + "--offload-arch=gfx90a --split-check=checked --output=out --unused-list=read " + options
	printed = r.succeed("HipDeviceCompile", line) + r.succeed("HipBackEnd", "--output=out --prune")
	last, err := r.run("HipDiagnostics", line)
	return r.read("out.order"), printed + last, err
}

func newSplittingRoot(t *testing.T) execRoot {
	t.Helper()
	r := newExecRoot(t)
	r.write("checked", `{"Device": {"Splits": true}}`)
	return r
}

func TestTheBackEndsOrderHasOnlyWhatDecidesTheCode(t *testing.T) {
	r := newSplittingRoot(t)
	first, _, _ := r.compileInThree("")
	r.holds(r.read("out"), "-emit-obj gfx90a: kernel 7")
	if unused := r.read("read"); unused != "unread.h" {
		t.Errorf("the front end has not read %q", unused)
	}
	r.holds(r.read("out.unused"), "read.h\nunread.h\na.hip")
	r.holds(r.read("out.backend.unused"), "out.frontend")
	if again, _, _ := r.compileInThree("[target] -DUNREAD -Ielsewhere"); again != first {
		t.Errorf("a macro and a directory changed the order from\n%s\nto\n%s", first, again)
	}
	r.write("read.h", "#define NUMBER 8\n")
	if edited, _, _ := r.compileInThree(""); edited == first {
		t.Error("other code has the same order")
	}
}

func TestCompilesThatStayWhole(t *testing.T) {
	for reason, c := range map[string]struct{ file, text, options string }{
		"an unknown option":          {options: "[user] -ffast-math"},
		"a file for the link":        {options: "[user] -Xoffload-linker unread.h"},
		"a clang that differs":       {file: "checked", text: "{}"},
		"a file for the assembler":   {file: "read.h", text: "#define NUMBER 7\nmodule\n\".incbin\"\n"},
		"a pragma for the optimiser": {file: "read.h", text: "#define NUMBER 7\n// #pragma clang diagnostic error \"-Wpass-failed\"\n"},
	} {
		t.Run(reason, func(t *testing.T) {
			r := newSplittingRoot(t)
			if c.file != "" {
				r.write(c.file, c.text)
			}
			if order, _, err := r.compileInThree(c.options); err != nil || strings.Contains(order, "-cc1") {
				t.Errorf("got %v, and the order %s", err, order)
			}
			r.holds(r.read("out"), "-emit-obj gfx90a: ", "kernel 7")
		})
	}
}

func TestTheBackEndsMessagesNameTheSource(t *testing.T) {
	r := newSplittingRoot(t)
	r.write("read.h", "#define NUMBER warned\n")
	if _, printed, err := r.compileInThree(""); err != nil || printed != "a.hip: warning: with -emit-llvm-only [-Wpass-failed=transform-warning]\n" {
		t.Errorf("got %v after %q", err, printed)
	}
	r.holds(r.read("out"), "-emit-obj gfx90a: kernel warned")

	r.write("read.h", "#define NUMBER wrong\n")
	_, printed, err := r.compileInThree("")
	if err == nil || strings.Contains(printed, "<unknown>") {
		t.Errorf("got %v after %q", err, printed)
	}
	r.holds(printed, "a.hip: no such instruction", "a.hip does not compile for gfx90a")
}

func TestOneViewServesSeveralGPUs(t *testing.T) {
	r := newExecRoot(t)
	r.succeed("HipIr", oneUnit+"--offload-arch=gfx90a --output=one.hsaco --rules_rocm_next --clang=llvm/bin/clang --compat=compat "+oneUnit+"--offload-arch=gfx906 --output=two.hsaco")
	r.holds(r.read("one.ll")+r.read("two.ll"), "gfx90a: kernel 7\n-emit-llvm gfx906: kernel 7\n")
}
