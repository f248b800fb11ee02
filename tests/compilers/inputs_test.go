package compilers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

const locally = "--spawn_strategy=local"

func TestAllThatACompileReadsIsAnInput(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "inputs")
	p.Append(t, ".bazelrc", "build "+harness.PinOne+"\n")
	prints := func(t *testing.T, want, target string, flags ...string) {
		t.Helper()
		p.Bazel(t, append([]string{"build", "//:" + target}, flags...)...)
		check.Equal(t, "the answer of "+target, p.Launch(t, "gfx90a", p.Path("bazel-bin/"+target)), want+"\n")
	}

	t.Run("the configuration files beside clang", func(t *testing.T) {
		llvm := harness.TempDir(t)
		harness.Probe(t, p.Machine).CopyLLVM(t, llvm)
		flags := []string{"--repo_env=LLVM_PATH=" + llvm, "--disk_cache=" + harness.TempDir(t)}
		prints(t, "0", "site", flags...)
		for _, edit := range []struct{ file, text, want string }{
			{"bin/x86_64-pc-linux-gnu.cfg", "-DSITE=1\n", "1"},
			{"bin/x86_64-pc-linux-gnu.cfg", "# A comment.\n@../options\n", "2"},
			{"options", "-DSITE=3\n", "3"},
			{"bin/clang++.cfg", "-DFOR_CXX=10\n", "13"},
		} {
			if edit.want == "2" {
				harness.WriteFile(t, filepath.Join(llvm, "options"), "-DSITE=2\n")
			}
			harness.WriteFile(t, filepath.Join(llvm, edit.file), edit.text)
			prints(t, edit.want, "site", flags...)
		}
	})
	t.Run("a file that an option names", func(t *testing.T) {
		for _, option := range []string{"@options.txt", "--config=./options.txt"} {
			check.Mentions(t, p.BazelFails(t, "build", locally, harness.HIPCopts+option, "//:site"), "//:site does not declare", "options.txt")
		}
		prints(t, "4", "configured")
		p.Write(t, "options.txt", "-DSITE=5\n")
		prints(t, "5", "configured")
	})
	t.Run("a file that a macro has the assembler read", func(t *testing.T) {
		for i, feature := range []string{"--features=hip_split", harness.Unsplit} {
			for _, text := range []string{"6", "7"} {
				p.Write(t, "table.inc", text)
				prints(t, text, "table", feature)
			}
			output := p.BazelFails(t, "build", locally, feature, "//:undeclared_table")
			check.Mentions(t, output, "//:undeclared_table does not declare", "\n  table.inc", []string{"Its assembly", "The assembly of table.hip"}[i])
		}
	})
	t.Run("the members of a thin archive", func(t *testing.T) {
		for _, number := range []string{"8", "9"} {
			p.Write(t, "member.hip", "__attribute__((device)) int from_member() { return "+number+"; }\n")
			p.Run(t, "sh", "-c", "hipcc -fgpu-rdc -fPIC -nogpuinc --offload-arch=gfx90a -cuid=member -c member.hip && gcc -fPIC -c plain.c")
			if number == "8" {
				p.Run(t, "sh", "-c", "ar rcsT libdevice.a member.o && ar rcsT libplain.a plain.o")
			}
			prints(t, number, "on_thin", locally)
		}
		prints(t, "11", "on_plain_thin")
		check.Mentions(t, p.BazelFails(t, "build", locally, "//:on_undeclared_thin"), "libdevice.a is a thin archive", "member.o", "additional_linker_inputs")
	})
	t.Run("a header of another ROCm", func(t *testing.T) {
		p.Bazel(t, "build", "//:blas")
		prefix := harness.TempDir(t)
		harness.Probe(t, p.Machine).CopyRuntime(t, prefix)
		check.NoError(t, os.RemoveAll(filepath.Join(prefix, "include/hipblas")))
		check.Mentions(t, p.BazelFails(t, "build", "--repo_env=ROCM_PATH="+prefix, "//:blas"),
			"reads /usr/include/hipblas", "belongs to the ROCm in /usr, but the build uses the one in "+prefix)
	})
}
