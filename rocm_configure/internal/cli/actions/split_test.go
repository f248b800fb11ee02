package actions

import (
	"strings"
	"testing"
)

// compileInThree runs a split compile for one GPU. It returns the back end's input, and all that was printed.
func (r execRoot) compileInThree(options string) (module, printed string, err error) {
	r.Helper()
	const line, made = oneUnit + "--offload-arch=gfx90a --output=out --log=log ", "--code=code --report=report "
	printed = r.succeed("HipFrontEnd", line+"--module=module --unused-list=unread "+options) + r.succeed("HipBackEnd", made+"--output=out --module=module")
	last, err := r.run("HipMakeObject", line+made+"--unused-list=unused "+options)
	return r.read("module"), printed + last + r.succeed("HipExplainSplit", "--report=report --output=explained"), err
}

func newSplittingRoot(t *testing.T) execRoot {
	t.Helper()
	r := newExecRoot(t)
	r.write("compat/compat.json", `{"Compiler": "gcc", "SystemDirs": ["/usr"], "Device": {"Same": true}}`)
	return r
}

func TestTheBackEndsInputHasOnlyWhatDecidesTheCode(t *testing.T) {
	r := newSplittingRoot(t)
	first, printed, err := r.compileInThree("")
	r.holds(r.read("out"), "-emit-obj gfx90a: kernel 7")
	if unread := r.read("unread"); unread != "unread.h" || printed != "" || err != nil {
		t.Errorf("the front end has not read %q. Got %v after %q", unread, err, printed)
	}
	r.holds(r.read("unused"), "log\na.hip\nheaders\nread.h\nunread.h")
	if again, _, _ := r.compileInThree("[target] -DUNREAD -Ielsewhere"); again != first {
		t.Errorf("a macro and a directory changed it from\n%s\nto\n%s", first, again)
	}
	r.write("read.h", "#define NUMBER 8\n")
	if edited, _, _ := r.compileInThree(""); edited == first {
		t.Error("other code has the same input")
	}
}

func TestCompilesThatNeedTheSourceGoByADigest(t *testing.T) {
	for reason, c := range map[string]struct{ compat, options, used string }{
		"an unknown option":    {options: "[user] -ffast-math"},
		"a file for the link":  {options: "[user] -Xoffload-linker unread.h", used: "unread.h"},
		"a clang that differs": {compat: `{"SystemDirs": ["/usr"]}`},
	} {
		t.Run(reason, func(t *testing.T) {
			r := newSplittingRoot(t)
			if c.compat != "" {
				r.write("compat/compat.json", c.compat)
			}
			if module, printed, err := r.compileInThree(c.options); err != nil || printed != "" || !strings.HasPrefix(module, `;{"Digest":`) {
				t.Errorf("got %v after %q, and %s", err, printed, module)
			}
			r.holds(r.read("out"), "-emit-obj gfx90a: ", "kernel 7")
			r.holds(r.read("unused"), "a.hip", "\nread.h")
			if c.used != "" && strings.Contains(r.read("unused"), c.used) {
				t.Errorf("an edit of %s would run nothing", c.used)
			}
		})
	}
}

func TestAssemblyThatReadsAFileLeavesNoHeaderUnused(t *testing.T) {
	r := newSplittingRoot(t)
	r.write("read.h", "#define NUMBER 7\nmodule asm \".incbin unread.h\"\n")
	_, printed, _ := r.compileInThree("")
	r.holds(printed, "//:target runs the back end even after an edit that changes no code: the inline assembly of a.hip may read files.\n")
	if unused := r.read("unused"); unused != "log" {
		t.Errorf("the unused inputs are %q", unused)
	}
	r.write("read.h", "#define NUMBER 7\nasm(\".inc\" \"bin secret\");\n", "secret", "")
	r.fail("HipCompile", oneUnit+"--offload-arch=gfx90a --output=out", "The assembly of a.hip names files that //:target does not declare", "\n  secret\n")
}

func TestTheBackEndsErrorsNameTheSource(t *testing.T) {
	r := newSplittingRoot(t)
	r.write("read.h", "#define NUMBER wrong\n")
	_, printed, err := r.compileInThree("")
	if err == nil || strings.Contains(printed, "<unknown>") || strings.Contains(printed, "runs the back end") {
		t.Errorf("got %v after %q", err, printed)
	}
	r.holds(printed, "a.hip: no such instruction", "a.hip does not compile for gfx90a")
}
