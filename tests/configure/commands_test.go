package configure

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestConfigureUnderBazelRun(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	prefix := filepath.Join(harness.TempDir(t), "rocm")
	harness.Probe(t, p.Machine).CopyRuntime(t, prefix)
	harness.WriteFile(t, filepath.Join(prefix, ".info/version"), "5.2.1\n")
	p.Append(t, ".bazelrc", "common --repo_env=ROCM_PATH="+prefix+"\n")

	t.Run("sees the build's settings", func(t *testing.T) {
		p.Configure(t, `amdgpu_targets = ["gfx906"]`)
		check.Mentions(t, p.Answer(t, harness.ConfigureCommand("-- probe")...), prefix, "gfx906  (amdgpu_targets in MODULE.bazel)")
		check.Equal(t, "the pin", p.Answer(t, harness.ConfigureCommand("-- pin --config ci --amdgpu-targets MI100")...), "gfx908")
		check.Mentions(t, p.Answer(t, harness.ConfigureCommand("--config=ci -- probe")...), "gfx908  (TF_ROCM_AMDGPU_TARGETS)")
		check.Mentions(t, p.Configuration(t, "--config=ci"), "gfx908")
	})
	t.Run("runs where the configuration is broken", func(t *testing.T) {
		failure := p.BazelFails(t, "build", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx9999", "//:cpu")
		_, advice, _ := strings.Cut(failure, "To see all that was found:\n    bazel ")
		advice, _, _ = strings.Cut(advice, "\n")
		check.Mentions(t, p.BazelFails(t, strings.Fields(advice)...), "Running command line", "error[target-unsupported]", "Errors: 1.")
	})

	t.Run("bazel vendor keeps no path of this checkout", func(t *testing.T) {
		vendor := harness.TempDir(t)
		p.Bazel(t, "vendor", "--vendor_dir="+vendor, "@rules_rocm//rocm:configure", "@local_config_rocm//rocm:hip_runtime")
		check.Mentions(t, p.Run(t, "ls", vendor), "rules_rocm_program")
		search := []string{"grep", "--recursive", "--files-with-matches", "--exclude=*.marker", "-e", p.Dir, "-e", p.Server.OutputBase(), "-e", prefix, vendor}
		check.Equal(t, "the files with such a path", harness.Fails(t, p.Machine.Command(p.Dir, nil, search...)), "")
	})

	const directory = "third_party/rocm"
	t.Run("a generated directory", func(t *testing.T) {
		p.Run(t, harness.Program, "pin", "--config=ci", "--amdgpu-targets=gfx908")
		p.Configure(t, `amdgpu_targets = ["gfx90a"]`)
		p.Bazel(t, "build", "//:plain")
		probed := harness.ReadFile(t, p.Path("bazel-bin/plain"))
		// Paths start from where the user stands.
		check.NoError(t, os.Mkdir(p.Path("third_party"), 0o755))
		output := harness.Succeeds(t, p.Server.Command(p.Path("third_party"), p.Env, harness.ConfigureCommand("-- generate --out rocm")...))
		check.Mentions(t, output, "Wrote "+p.Path(directory), "add the line "+directory+" to .bazelignore")
		check.Mentions(t, p.Answer(t, harness.ConfigureCommand("-- inspect bazel-bin/plain")...), "gfx90a", prefix+"/lib")

		// It builds the same binary.
		p.Write(t, ".bazelignore", directory+"\n")
		p.Configure(t, `amdgpu_targets = ["gfx90a"], generated_dir = "`+directory+`"`)
		p.Bazel(t, "clean")
		p.Bazel(t, "build", "//:plain")
		check.Equal(t, "the same bytes", harness.ReadFile(t, p.Path("bazel-bin/plain")) == probed, true)
		check.Mentions(t, p.Bazel(t, harness.ConfigureCommand("--config=ci -- doctor")...), "Stored in", "gfx908  (TF_ROCM_AMDGPU_TARGETS)")

		// --check sees drift.
		const command = "-- generate --check"
		p.Bazel(t, harness.ConfigureCommand(command)...)
		check.Mentions(t, p.BazelFails(t, harness.ConfigureCommand("--config=ci "+command)...), `+ROCM_AMDGPU_TARGETS = ["gfx908"]`)
		harness.WriteFile(t, filepath.Join(prefix, ".info/version"), "5.2.3\n")
		check.Mentions(t, p.BazelFails(t, harness.ConfigureCommand(command)...), "+ROCM_VERSION = (5, 2, 3)")
		check.Mentions(t, p.Configuration(t), "(5, 2, 1)")
		p.Bazel(t, harness.ConfigureCommand("-- generate --out "+directory)...)
		check.Mentions(t, p.Configuration(t), "(5, 2, 3)")

		// Its install is gone.
		check.NoError(t, os.RemoveAll(prefix))
		check.Mentions(t, p.BazelFails(t, "build", "//:cpu"), "are missing or link to nothing", "generate it again")
	})
}

func TestNestedCMakeBuilds(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnSid(t), "cmake")
	holds := func(t *testing.T, build string) {
		t.Helper()
		for _, binary := range []string{"outer", "inner/inner"} {
			harness.HoldsExactly(t, p.Path(filepath.Join(build, binary)), "gfx906", "gfx1101")
		}
	}
	const pin = "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx906,gfx1101 "
	p.Write(t, "env.sh", p.Answer(t, harness.ConfigureCommand(pin+"-- env")...))
	t.Run("sh", func(t *testing.T) {
		p.Run(t, "env", "-i", "PATH=/usr/bin", "sh", "-ec", ". ./env.sh; cmake -S . -B by_sh; cmake --build by_sh")
		holds(t, "by_sh")
	})
	t.Run("cmake", func(t *testing.T) {
		p.Write(t, "rocm.cmake", p.Answer(t, harness.ConfigureCommand(pin+"-- env --format cmake")...))
		p.Run(t, "env", "-i", "PATH=/usr/bin", "sh", "-ec", "cmake --toolchain $PWD/rocm.cmake -S . -B by_file; cmake --build by_file")
		holds(t, "by_file")
	})
	t.Run("a genrule gets the same values", func(t *testing.T) {
		p.Bazel(t, "build", "--@rules_rocm//rocm:amdgpu_targets=gfx906,gfx1101", "//:values")
		want := p.Run(t, "sh", "-c", `. ./env.sh; echo "$HIPCXX $ROCM_PATH $HIP_DEVICE_LIB_PATH $PYTORCH_ROCM_ARCH"`)
		check.Equal(t, "the values", harness.ReadFile(t, p.Path("bazel-bin/values.txt")), want)
	})
}
