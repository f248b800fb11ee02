package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// configureCommand is the arguments of `bazel run` for the program. Those before "--" are Bazel's.
func configureCommand(words string) []string {
	flags, command, _ := strings.Cut(words, "-- ")
	return strings.Fields("run " + flags + " @rules_rocm//rocm:configure -- " + command)
}

func TestConfigureUnderBazelRun(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	prefix := filepath.Join(tempDir(t), "rocm")
	probe(t, p.machine).copyRuntime(t, prefix)
	writeFile(t, filepath.Join(prefix, ".info/version"), "5.2.1\n")
	p.write(t, ".bazelrc", readFile(t, p.path(".bazelrc"))+"common --repo_env=ROCM_PATH="+prefix+"\n")

	t.Run("sees the build's settings", func(t *testing.T) {
		p.configure(t, `amdgpu_targets = ["gfx906"]`)
		mentions(t, p.answer(t, configureCommand("-- probe")...), prefix, "gfx906  (amdgpu_targets in MODULE.bazel)")
		equal(t, "the pin", p.answer(t, configureCommand("-- pin --config ci --amdgpu-targets MI100")...), "gfx908")
		mentions(t, p.answer(t, configureCommand("--config=ci -- probe")...), "gfx908  (TF_ROCM_AMDGPU_TARGETS)")
		mentions(t, p.configuration(t, "--config=ci"), "gfx908")
	})
	t.Run("runs where the configuration is broken", func(t *testing.T) {
		failure := p.bazelFails(t, "build", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx9999", "//:cpu")
		_, advice, _ := strings.Cut(failure, "To see all that was found:\n    bazel ")
		advice, _, _ = strings.Cut(advice, "\n")
		mentions(t, p.bazelFails(t, strings.Fields(advice)...), "Running command line", "error[target-unsupported]", "Errors: 1.")
	})

	const directory = "third_party/rocm"
	var probed string
	t.Run("takes paths from where the user stands", func(t *testing.T) {
		p.configure(t, `amdgpu_targets = ["gfx90a"]`)
		p.bazel(t, "build", "//:plain")
		probed = readFile(t, p.path("bazel-bin/plain"))
		check(t, os.Mkdir(p.path("third_party"), 0o755))
		output := succeeds(t, p.server.Command(p.path("third_party"), p.env, configureCommand("-- generate --out rocm")...))
		mentions(t, output, "Wrote "+p.path(directory), "add the line "+directory+" to .bazelignore")
		mentions(t, p.answer(t, configureCommand("-- inspect bazel-bin/plain")...), "gfx90a", prefix+"/lib")
	})
	t.Run("a generated directory builds the same binary", func(t *testing.T) {
		p.write(t, ".bazelignore", directory+"\n")
		p.configure(t, `amdgpu_targets = ["gfx90a"], generated_dir = "`+directory+`"`)
		p.bazel(t, "clean")
		// With the probe, this would be an error.
		p.bazel(t, "build", "--repo_env=LLVM_PATH=/nonexistent", "//:plain")
		equal(t, "the same bytes", readFile(t, p.path("bazel-bin/plain")) == probed, true)
		mentions(t, p.bazel(t, "build", "--config=ci", "//:cpu"), "warning[targets-stored]", "--@rules_rocm//rocm:amdgpu_targets=gfx908")
		mentions(t, p.bazel(t, configureCommand("--config=ci -- doctor")...), "warning[targets-stored]")
	})
	t.Run("--check sees drift", func(t *testing.T) {
		const command = "-- generate --check --out " + directory
		p.bazel(t, configureCommand(command)...)
		mentions(t, p.bazelFails(t, configureCommand("--config=ci "+command)...), `+ROCM_AMDGPU_TARGETS = ["gfx908"]`)
		writeFile(t, filepath.Join(prefix, ".info/version"), "5.2.3\n")
		mentions(t, p.bazelFails(t, configureCommand(command)...), "+ROCM_VERSION = (5, 2, 3)")
		mentions(t, p.configuration(t), "(5, 2, 1)")
		p.bazel(t, configureCommand("-- generate --out "+directory)...)
		mentions(t, p.configuration(t), "(5, 2, 3)")
	})
	t.Run("a generated directory whose install is gone", func(t *testing.T) {
		check(t, os.RemoveAll(prefix))
		mentions(t, p.bazelFails(t, "build", "//:cpu"), "are missing or link to nothing", "generate it again")
	})
}

// Never generate testdata/format1 again: it stands for the directories that users have committed.
func TestDirectoryOfFormat1(t *testing.T) {
	slow(t)
	p := newProject(t, onHost(t), "kernel")
	if in := probe(t, p.machine); in.LLVM.BinDir != "/usr/lib/llvm-15/bin" {
		t.Skip("the directory links to Debian 12's ROCm, and this host has another")
	}
	// A copy, since the checkout may lie below /tmp, where no action sees a source file.
	fixture := filepath.Join(tempDir(t), "format1")
	p.run(t, "cp", "-a", filepath.Join(checkout, "tests/testdata/format1"), fixture)
	p.configure(t, `generated_dir = "`+fixture+`", require = ["hiprand"]`)
	for _, mode := range []string{"system", "hermetic"} {
		p.bazel(t, "build", "--@local_config_rocm//rocm:rocm_path_type="+mode, "//:random", "@rules_rocm//rocm:env")
		holdsExactly(t, p.path("bazel-bin/random"), "gfx90a", "gfx1030")
		mentions(t, p.launch(t, "gfx90a", p.path("bazel-bin/random")), sine, "hipRAND says 0")
	}
	p.bazel(t, "cquery", "@local_config_rocm//...")

	// It is also still a directory that generate may replace.
	p.run(t, "cp", "-a", fixture, "copy")
	p.run(t, program, "generate", "--out", "copy")
}

func TestNestedCMakeBuilds(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t), "cmake")
	holds := func(t *testing.T, build string) {
		t.Helper()
		for _, binary := range []string{"outer", "inner/inner"} {
			holdsExactly(t, p.path(filepath.Join(build, binary)), "gfx906", "gfx1101")
		}
	}
	const pin = "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx906,gfx1101 "
	t.Run("sh", func(t *testing.T) {
		p.write(t, "env.sh", p.answer(t, configureCommand(pin+"-- env")...))
		p.run(t, "env", "-i", "PATH=/usr/bin", "sh", "-ec", ". ./env.sh; cmake -S . -B by_sh; cmake --build by_sh")
		holds(t, "by_sh")
	})
	t.Run("cmake", func(t *testing.T) {
		p.write(t, "rocm.cmake", p.answer(t, configureCommand(pin+"-- env --format cmake")...))
		p.run(t, "env", "-i", "PATH=/usr/bin", "sh", "-ec", "cmake --toolchain $PWD/rocm.cmake -S . -B by_file; cmake --build by_file")
		holds(t, "by_file")
	})
	t.Run("a genrule gets the same values", func(t *testing.T) {
		p.bazel(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx906,gfx1101", "//:values")
		want := p.run(t, "sh", "-c", `. ./env.sh; echo "$HIPCXX $ROCM_PATH $HIP_DEVICE_LIB_PATH $PYTORCH_ROCM_ARCH"`)
		equal(t, "the values", readFile(t, p.path("bazel-bin/values.txt")), want)
	})
}
