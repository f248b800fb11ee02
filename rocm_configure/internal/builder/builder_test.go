package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// requestOf reads arguments in which [name] starts a section.
func requestOf(t *testing.T, f facts, line string, more ...string) *request {
	t.Helper()
	args := strings.Fields(strings.NewReplacer("[", sectionMark, "]", "").Replace(line))
	r, err := newRequest("test", append(args, more...), new(strings.Builder))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	r.facts = f
	return r
}

// own leaves out the options that every compile has.
func own(options clang.Options) string {
	return strings.Join(slices.DeleteFunc(options.Args(), func(word string) bool {
		return slices.Contains(defaults, word) || slices.Contains(overrides, word) || word == "-fno-gpu-rdc"
	}), " ")
}

func TestSides(t *testing.T) {
	gcc, sameClang, otherClang := facts{Foreign: []string{"-fgcc"}}, facts{Clang: true, SameProfiles: true}, facts{Clang: true}
	for _, c := range []struct {
		facts              facts
		line, host, device string
	}{
		{gcc, "--mode=fastbuild [toolchain] -O1 -fno-omit-frame-pointer [user] -Os [toolchain] -Wx [user]", "-O1 -fno-omit-frame-pointer -Os -Wx", "-O1 -O3 -Os -Wx"},
		{gcc, "--mode=opt [toolchain] -O2 -fgcc [user] -ffunction-sections -flto=auto -gsplit-dwarf", "-O2 -ffunction-sections", "-O2 -ffunction-sections"},
		{gcc, "--mode=dbg [toolchain] -Og [user] [host] -DH [device] -DD -fstack-protector", "-Og -DH", "-Og -O0 -g -DD -fstack-protector"},
		{gcc, "--header=a.h [user] -include b.h --offload-compress", "-include a.h -include b.h --offload-compress", "-include a.h -include b.h"},
		{gcc, "--notes=a.gcno [toolchain] --coverage [user] -fprofile-generate -fsanitize=undefined", "-fsanitize=undefined -fno-sanitize=function", ""},
		{gcc, "[user] -fopenmp", "-fopenmp -fopenmp=libomp", ""},
		{sameClang, "--notes=a.gcno [toolchain] --coverage [user] -fprofile-generate -fsanitize=cfi,undefined -fopenmp", "--coverage -fprofile-generate -fsanitize=undefined -fopenmp", ""},
		{sameClang, "[toolchain] --coverage -fprofile-instr-generate -fcoverage-mapping", "", ""},
		{otherClang, "--notes=a.gcno [toolchain] --coverage -fprofile-instr-generate -fcoverage-mapping", "--coverage", ""},
	} {
		r := requestOf(t, c.facts, c.line)
		if got := own(r.hostOptions()); got != c.host {
			t.Errorf("%s: the host gets %q, want %q", c.line, got, c.host)
		}
		if got := own(r.deviceOptions("gfx90a")); got != c.device {
			t.Errorf("%s: the device gets %q, want %q", c.line, got, c.device)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	file := filepath.Join(t.TempDir(), "arguments")
	if err := os.WriteFile(file, []byte("'"+sectionMark+"user'\n'-DA=\"\\n\"'\n'it'\\''s'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := requestOf(t, facts{}, "", fileMark+file, sectionMark+"variable", `-DB='1 + 2' -O1`).given(forHost, unchanged).Args()
	if want := []string{`-DA="\n"`, "it's", "-DB=1 + 2", "-O1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTakenOptions(t *testing.T) {
	for line, want := range map[string]string{
		"[device] --offload-arch=gfx906": "use amdgpu_targets", "[user] -fgpu-rdc": "use rdc = True", "--rdc [user] -fno-gpu-rdc": "use rdc = False",
		"--rdc [user] -fgpu-rdc --offload-new-driver": "<nil>",
	} {
		if got := fmt.Sprint(requestOf(t, facts{}, line).checkTaken(forDevice)); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAGPUsJobsAreThoseThatItsCodePassesThrough(t *testing.T) {
	var plan clang.Plan
	for line := range strings.Lines(`clang -cc1 -triple amdgcn-amd-amdhsa -o a.bc -x hip a.hip
		clang -cc1 -triple x86_64-linux-gnu -o host.o -x hip a.hip
		opt a.bc -o b.bc
		lld b.bc -o a.hsaco
		clang-offload-bundler -input=a.hsaco -output=a.hipfb
		ld.lld host.o -o a.out`) {
		plan.Jobs = append(plan.Jobs, strings.Fields(line))
	}
	jobs := sortJobs(plan)
	if jobs.compiled() != "a.bc" || len(jobs.links) != 2 || !jobs.links[1].Is("lld") {
		t.Errorf("got %v", jobs)
	}
}

func TestShardsTakeEachSourceOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/a.hip", "in/b.h", "in/c.c", "in/d/e.hip"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil || os.WriteFile(name, nil, 0o600) != nil {
			t.Fatal(name, err)
		}
	}
	var got []clang.Unit
	for _, shard := range []string{"0", "1"} {
		r := requestOf(t, facts{}, "--source=in --id=id --shards=2 --hip-extensions=hip --host-extensions=c --header-extensions=h", "--output=out"+shard, "--shard="+shard)
		if err := r.eachUnit(func(u clang.Unit) error { got = append(got, u); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	want := []clang.Unit{
		{Source: "in/a.hip", Output: "out0/a.hip.o", ID: "id/a.hip"},
		{Source: "in/d/e.hip", Output: "out0/d/e.hip.o", ID: "id/d/e.hip"},
		{Source: "in/c.c", Output: "out1/c.c.o", ID: "id/c.c"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnreadKnowsAFileByAnyPath(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("read.h", nil, 0o600) != nil || os.WriteFile("unread.h", nil, 0o600) != nil || os.Symlink("read.h", "alias.h") != nil || os.Mkdir("directory", 0o700) != nil {
		t.Fatal("cannot write the files")
	}
	for read, want := range map[string]string{"./alias.h": "unread.h", "read.h absent.h": "", "": ""} {
		if got := strings.Join(unread([]string{"read.h", "alias.h", "unread.h", "directory"}, strings.Fields(read)), " "); got != want {
			t.Errorf("after reading %q: got %q, want %q", read, got, want)
		}
	}
}

func TestUntrackedKnowsDirectoriesAndOtherPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	if os.WriteFile("declared.h", nil, 0o600) != nil || os.Symlink("declared.h", "alias.h") != nil {
		t.Fatal("cannot write the files")
	}
	known := []string{"declared.h", "tree", "/usr/include", ""}
	read := []string{
		"./declared.h", "alias.h", clang.WorkingDir + "/tree/a/b.h", "/usr/lib/../include/stdio.h",
		"other.h", "tree2/a.h", "tree/../c.h", "/usr/include/../local/d.h",
	}
	if got := untracked(read, known); !slices.Equal(got, read[4:]) {
		t.Errorf("got %q, want %q", got, read[4:])
	}
}

func TestSameMachine(t *testing.T) {
	for theirs, want := range map[string]bool{
		"x86_64-linux-gnu": true, "x86_64-redhat-linux": true, "x86_64-conda-linux-gnu": true,
		"aarch64-linux-gnu": false, "x86_64-linux-musl": false, "x86_64-w64-mingw32": false,
	} {
		if got := sameMachine(theirs, "x86_64-unknown-linux-gnu"); got != want {
			t.Errorf("%s: got %v", theirs, got)
		}
	}
}
