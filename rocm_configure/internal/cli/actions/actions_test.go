package actions

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/action"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

// kernelSource is a unit as the model compiles it: with rdc, it leaves its bundle open, as clang's do.
const kernelSource = `#include "read.h"
#ifdef DEVICE
kernel NUMBER
#elif defined(BUNDLE)
__attribute__((section(".hip_fatbin"))) const char bundle[] = BUNDLE;
int managed __asm__("counter.managed");
#else
extern const char __hip_fatbin[];
const char* bundle = __hip_fatbin;
#endif
`

// execRoot is a working directory with the model's programs, and the output of HipCompareCompilers.
type execRoot struct{ *testing.T }

func newExecRoot(t *testing.T) execRoot {
	t.Helper()
	self, err := os.Executable()
	modelgpu.Must(t, err)
	t.Chdir(t.TempDir())
	r := execRoot{t}
	r.write("a.hip", kernelSource, "read.h", "#define NUMBER 7\n", "unread.h", "", "headers", "read.h\nunread.h\n", "llvm/bin/README", "")
	for name := range modelPrograms {
		modelgpu.Must(t, os.Symlink(self, "llvm/bin/"+name))
	}
	r.succeed("HipCompareCompilers", "--cc=gcc --system-dir=/usr --output=compat")
	return r
}

func (r execRoot) write(namesAndTexts ...string) {
	for pair := range slices.Chunk(namesAndTexts, 2) {
		modelgpu.Write(r.T, pair[0], []byte(pair[1]))
	}
}

func (r execRoot) read(name string) string {
	r.Helper()
	content, err := os.ReadFile(name)
	modelgpu.Must(r.T, err)
	return string(content)
}

// run returns what an action printed, followed by its error.
func (r execRoot) run(mnemonic, line string) (string, error) {
	args := []string{"--clang=llvm/bin/clang", "--label=//:target"}
	if mnemonic != "HipCompareCompilers" {
		args = append(args, "--compat=compat", "--tool-list=/dev/null")
	}
	var messages strings.Builder
	err := ByMnemonic[mnemonic](append(args, splitLine(line)...), &messages)
	if err != nil {
		messages.WriteString(err.Error())
	}
	return messages.String(), err
}

func (r execRoot) succeed(action, line string) string {
	r.Helper()
	messages, err := r.run(action, line)
	if err != nil {
		r.Fatalf("%s %s:\n%s", action, line, messages)
	}
	return messages
}

func (r execRoot) fail(action, line string, wanted ...string) {
	r.Helper()
	messages, err := r.run(action, line)
	if err == nil {
		r.Errorf("%s %s succeeded", action, line)
	}
	r.holds(messages, wanted...)
}

func (r execRoot) holds(text string, wanted ...string) {
	r.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.Errorf("%q is not in %q", want, text)
		}
	}
}

// codeIn returns the device code of a file, by the reader of `inspect`.
func (r execRoot) codeIn(file string) (all string) {
	r.Helper()
	modelgpu.Must(r.T, offload.EachCode(file, func(target gpu.Target, code *io.SectionReader) error {
		content, err := io.ReadAll(code)
		all += fmt.Sprintf("%s has %s", target, content)
		return err
	}))
	return all
}

// splitLine returns the arguments of an action, in which [name] starts a section.
func splitLine(line string) []string {
	return strings.Fields(strings.NewReplacer("[", action.SectionMark, "]", "").Replace(line))
}

const oneUnit = "--source=a.hip --id=a --header-list=headers "

func TestWrongCommandLines(t *testing.T) {
	r := newExecRoot(t)
	r.fail("HipJoinObjects", "--output=out --source=a.hip", "unknown flag: --source")
	r.fail("HipJoinObjects", "--output=out stray", `"stray" is no flag`)
	r.fail("HipJoinObjects", "--output=out [linker] -s", `there is no section "linker"`)
}

func TestAUnitGetsTheCodeOfEachGPU(t *testing.T) {
	r := newExecRoot(t)
	r.succeed("HipCompile", oneUnit+"--output=host.o")
	r.succeed("HipCompile", oneUnit+"--offload-arch=gfx90a --output=one --unused-list=unused")
	r.succeed("HipCompileEmptyCode", "--source=a.hip --object=host.o --offload-arch=gfx906 --output=two [user] -DDEVICE=clash")
	const both = "--offload-arch=gfx90a --offload-arch=gfx906 --code=one --code=two --hip-version=6.4.0 "
	r.succeed("HipBundle", both+"--object=host.o --output=a.o")
	r.succeed("HipBundle", both+"--output=module")
	for _, file := range []string{"a.o", "module"} {
		r.holds(r.codeIn(file), "gfx90a has -emit-obj gfx90a: kernel 7\n", `gfx906 has -emit-obj gfx906: __attribute__((device, used, weak)) void* managed_0 __asm__("counter");`)
	}
	if got := r.read("unused"); got != "unread.h" {
		t.Errorf("the unused headers are %q", got)
	}
	r.fail("HipBundle", both+"--hip-version=5.2.0 --output=module [user] --offload-compress", "HIP 5.2.0 loads no compressed bundle")

	r.succeed("HipEmitCode", oneUnit+"--group=isa --offload-arch=gfx90a --output=a.s --offload-arch=gfx906 --output=b.s")
	r.succeed("HipEmitCode", oneUnit+"--group=llvm_ir --offload-arch=gfx90a --output=a.ll")
	r.holds(r.read("a.s")+r.read("b.s")+r.read("a.ll"), "-S gfx90a: kernel 7\n-S gfx906: kernel 7\n-emit-llvm gfx90a: kernel 7\n")
}

func TestRelocatableUnitsAreLinkedAndEmbedded(t *testing.T) {
	r := newExecRoot(t)
	r.succeed("HipCompile", oneUnit+"--rdc --output=host.o")
	r.succeed("HipCompile", oneUnit+"--rdc --offload-arch=gfx90a --output=a.bc")
	r.succeed("HipCompileEmptyCode", "--source=a.hip --rdc --offload-arch=gfx906 --output=empty.bc")
	r.holds(r.read("empty.bc"), "-emit-llvm-bc gfx906")
	r.write("b.bc", "more\n", "main.c", "int main() {}")
	const link = "--offload-arch=gfx90a --code=a.bc --code=b.bc "
	r.succeed("HipDeviceLink", link+"--output=linked.hsaco")
	r.succeed("HipEmitLinkedCode", link+"--group=isa --output=linked.s")
	r.holds(r.read("linked.s"), "more\nas assembly")
	r.succeed("HipRegisterCode", "--offload-arch=gfx90a --code=linked.hsaco --object=host.o --output=embedded.o")
	r.succeed("HipJoinObjects", "--object=host.o --object=embedded.o --output=joined.o")

	printed, _ := exec.Command("gcc", "main.c", "host.o").CombinedOutput()
	r.holds(string(printed), "rdc_library_must_be_linked_by_hip_binary_or_hip_test")
	if printed, err := exec.Command("gcc", "main.c", "joined.o", "-o", "program").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	r.holds(r.codeIn("program"), "gfx90a has -emit-llvm-bc gfx90a: kernel 7\nmore\n")
}

func TestDirectoriesOfSources(t *testing.T) {
	r := newExecRoot(t)
	r.write("tree/a.hip", kernelSource, "tree/read.h", "#define NUMBER 8\n", "tree/deep/c.c", "int from_c = ONLY_C + OF_TARGET;\n")
	const tree = "--source=tree --id=tree --shards=1 --hip-extensions=hip --c-extensions=c --header-extensions=h "
	r.succeed("HipCompile", tree+"--output=host [target] -DOF_TARGET=1 [c] -DONLY_C=1")
	r.succeed("HipCompile", tree+"--offload-arch=gfx90a --output=code")
	r.succeed("HipBundle", "--offload-arch=gfx90a --code=code --object=host --c-extensions=c --output=objects")
	r.holds(r.codeIn("objects/a.hip.o"), "kernel 8")
	r.holds(r.read("objects/deep/c.c.o"), "from_c")
	r.write("tree/notes.txt", "")
	r.fail("HipCompile", tree+"--offload-arch=gfx90a --output=code", "tree/notes.txt in its srcs, which is neither a source nor a header")
	modelgpu.Must(t, os.Remove("tree/notes.txt"))
	r.write("tree/b.hip", "#include \"../read.h\"\n", "tree/deep/c.c", "#include \"../../of_c.h\"\n", "of_c.h", "", "headers", "read.h\nof_c.h\nunread.h")
	for share, want := range map[string]string{"": "", "--shard=1 --shards=10 ": "of_c.h\nunread.h", "--shard=9 --shards=10 ": "read.h\nof_c.h\nunread.h"} {
		r.write("tree/a.hip", "")
		if r.succeed("HipCompile", tree+share+"--output=host --header-list=headers --unused-list=unused"); r.read("unused") != want {
			t.Errorf("the unused headers of the share %q are %q", share, r.read("unused"))
		}
	}
}

func TestCompilesThatFail(t *testing.T) {
	r := newExecRoot(t)
	r.fail("HipCompile", "--source=a.hip --offload-arch=gfx90a --output=out", "//:target does not declare", "\n  read.h\n")
	r.fail("HipCompile", oneUnit+"--output=out [user] -fgcc-typo", "unknown argument: '-fgcc-typo'")
	r.holds(r.succeed("HipCompile", oneUnit+"--output=out [user] -fno-tree-pre"), "HIP sources are compiled without -fno-tree-pre")
	r.write("read.h", "#error no good\n")
	r.fail("HipCompile", oneUnit+"--offload-arch=gfx90a --output=out", "no good", "a.hip does not compile for gfx90a")
}

func TestOpenMPNeedsLLVMsLibrary(t *testing.T) {
	r := newExecRoot(t)
	r.write("a.hip", "void __kmpc_fork_call(void); void loop(void) { __kmpc_fork_call(); }\n")
	r.fail("HipCompile", oneUnit+"--output=a.o [user] -fopenmp", "the link of //:target would not know")
	r.fail("HipCompile", oneUnit+"--output=a.o --openmp=none [user] -fopenmp", "libomp, which this ROCm lacks")
	r.succeed("HipCompile", oneUnit+"--output=a.o --openmp=lib/libomp.so.5 [user] -fopenmp")
	for options, want := range map[string]string{"-fopenmp": "EXTERN(__kmpc_fork_call)\nINPUT(\"libomp.so.5\" -ldl)\n", "-fopenmp -fno-openmp": "!<arch>\n"} {
		r.succeed("HipChooseOpenmp", "--object=a.o --openmp=lib/libomp.so.5 --output=archive [user] "+options)
		r.holds(r.read("archive"), want)
	}
}

func TestFilesThatOptionsNameMustBeDeclared(t *testing.T) {
	r := newExecRoot(t)
	r.write("arguments", "@nested", "nested", "-DA", "site.cfg", "# A comment.\n@more.cfg", "more.cfg", "", "library.o", "")
	const compile = oneUnit + "--offload-arch=gfx90a --output=out "
	for options, files := range map[string]string{
		"@arguments": "arguments nested", "--config=site.cfg": "site.cfg more.cfg", "-Xoffload-linker library.o": "library.o", "-ffast-profile=library.o": "library.o",
	} {
		r.fail("HipCompile", compile+"[user] "+options, "//:target does not declare", "\n  "+strings.ReplaceAll(files, " ", "\n  ")+"\n")
		r.succeed("HipCompile", compile+"--input="+strings.ReplaceAll(files, " ", " --input=")+" [user] "+options)
	}
}

func TestALibraryMayNotGainANeed(t *testing.T) {
	r := newExecRoot(t)
	r.write("lib.c", "int f;")
	if printed, err := exec.Command("gcc", "-shared", "lib.c", "-o", "liba.so", "-Wl,--no-as-needed", "-lgcc_s").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	for flags, want := range map[string]string{"": "<nil>", "--check-needed --needed=libgcc_s.so.1": "<nil>", "--check-needed": "now needs libgcc_s.so.1"} {
		r.holds(fmt.Sprint(ByMnemonic["RocmCheckLibrary"](splitLine("--library=liba.so --output=digest "+flags), nil)), want)
	}
}

func TestCommandsForAnEditor(t *testing.T) {
	r := newExecRoot(t)
	const files = "--hip-extensions=hip --header-extensions=h --file=a.hip --file=unread.h --file=headers --output=commands "
	r.succeed("HipWriteCommands", files+"--offload-arch=gfx90a [device] -DON_GPU")
	r.holds(r.read("commands"), `"-DON_GPU"`, `"--cuda-device-only","--offload-arch=gfx90a"`, `"Sources":["a.hip"]`, `"Headers":["unread.h"]`)
	if strings.Contains(r.read("commands"), "compat/include") {
		t.Error("the editor's clang gets headers that would clash with its own")
	}
	r.succeed("HipWriteCommands", files+"--header=read.h")
	r.holds(r.read("commands"), `"-include","read.h"`, `"--cuda-host-only"`)
}

func TestAKilledCompileNamesTheAttributeForMemory(t *testing.T) {
	r := newExecRoot(t)
	for _, flags := range []string{"", "--offload-arch=gfx90a "} {
		r.fail("HipCompile", oneUnit+flags+"--output=out [user] -DKILLED", "signal: killed", "Set compile_memory_gb on //:target")
	}
	if printed, err := r.run("HipCompile", "--source=absent.hip --output=out"); err == nil || strings.Contains(printed, "memory") {
		t.Errorf("a compile that only fails says:\n%s", printed)
	}
}

func TestAProgramThatCannotStartNamesItsLibrary(t *testing.T) {
	newExecRoot(t).fail("HipCompile", oneUnit+"--offload-arch=gfx90a --output=out [user] -DUNLOADABLE",
		"The compiler's ld.lld cannot start, since the machine that runs this action lacks libxml2.so.2. Install")
}
