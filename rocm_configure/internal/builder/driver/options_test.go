package driver

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/action"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// callFlags stand for those of a compile.
type callFlags struct {
	Header string `flag:"header"`
	Notes  string `flag:"notes"`
	RDC    bool   `flag:"rdc"`
}

// envOf reads the arguments of an action, in which [name] starts a section.
func envOf(t *testing.T, compat Compat, line string, more ...string) (*Env, Call) {
	t.Helper()
	var f callFlags
	args := strings.Fields(strings.NewReplacer("[", action.SectionMark, "]", "").Replace(line))
	e, err := NewEnv(slices.Concat([]string{"--output=" + t.TempDir() + "/out"}, args, more), reflect.ValueOf(&f), new(strings.Builder))
	modelgpu.Must(t, err)
	e.Compat = compat
	return e, Call{Sections: e.Sections, Mode: e.Mode, RDC: f.RDC, Header: f.Header, Coverage: f.Notes != ""}
}

// own leaves out the options that every compile has.
func own(options clang.Options) string {
	return strings.Join(slices.DeleteFunc(options.Args(), func(arg string) bool {
		return slices.Contains(Defaults, arg) || slices.Contains(Overrides, arg) || arg == "-fno-gpu-rdc"
	}), " ")
}

func TestWhatHostAndDeviceGet(t *testing.T) {
	gcc, sameClang, otherClang := Compat{Foreign: []string{"-fgcc"}}, Compat{Clang: true, SameProfiles: true}, Compat{Clang: true}
	for _, c := range []struct {
		compat             Compat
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
		e, call := envOf(t, c.compat, c.line)
		if got := own(e.HostOptions(call)); got != c.host {
			t.Errorf("%s: the host gets %q, want %q", c.line, got, c.host)
		}
		if got := own(e.DeviceOptions(call, "gfx90a")); got != c.device {
			t.Errorf("%s: the device gets %q, want %q", c.line, got, c.device)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	file := filepath.Join(t.TempDir(), "arguments")
	if err := os.WriteFile(file, []byte("'"+action.SectionMark+"user'\n'-DA=\"\\n\"'\n'it'\\''s'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	e, _ := envOf(t, Compat{}, "", action.FileMark+file, action.SectionMark+"variable", `-DB='1 + 2' -O1`)
	got := e.Sections.Options(action.ForHost, nil).Args()
	if want := []string{`-DA="\n"`, "it's", "-DB=1 + 2", "-O1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReservedOptions(t *testing.T) {
	for line, want := range map[string]string{
		"[device] --offload-arch=gfx906": "use amdgpu_targets", "[user] -fgpu-rdc": "use rdc = True", "--rdc [user] -fno-gpu-rdc": "use rdc = False",
		"--rdc [user] -fgpu-rdc --offload-new-driver": "<nil>",
	} {
		e, call := envOf(t, Compat{}, line)
		if got := fmt.Sprint(e.CheckReserved(call, action.ForDevice)); !strings.HasSuffix(got, want) {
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
	s := deviceSteps("//:a", plan)
	if s.Compiled() != "a.bc" || len(s.Links) != 2 || !s.Links[1].Is("lld") {
		t.Errorf("got %v", s)
	}
}
