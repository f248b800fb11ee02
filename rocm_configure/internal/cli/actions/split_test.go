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
	return r.read("module"), printed + last, err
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

func TestTheBackEndsErrorsNameTheSource(t *testing.T) {
	r := newSplittingRoot(t)
	r.write("read.h", "#define NUMBER wrong\n")
	_, printed, err := r.compileInThree("")
	if err == nil || strings.Contains(printed, "<unknown>") || strings.Contains(printed, "runs the back end") {
		t.Errorf("got %v after %q", err, printed)
	}
	r.holds(printed, "a.hip: no such instruction", "a.hip does not compile for gfx90a")
}
