package installs

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

const (
	installFlag = "--@rules_rocm//rocm:install="
	// declareNext is the line of docs/ci.md.
	declareNext = `rocm.install(name = "next", lock = "//:next.lock.json")`
)

// The default install is the host's real ROCm, copied to a machine that has none. The other is a lock of sid's packages.
func TestSeveralInstalls(t *testing.T) {
	harness.Slow(t)
	pool := debiansPackages(t)
	repository, p := serveRepository(t, pool), lockedProject(t, pool, "several")
	host, prefix := harness.Probe(t, harness.OnHost(t)), harness.TempDir(t)
	layOutAsAMD(t, host, prefix)
	p.Configure(t, `amdgpu_targets = ["gfx90a"]`)
	p.Append(t, "MODULE.bazel", strings.Replace(declareNext, ")", `, require = ["hiprand"])`, 1)+`
rocm.install(name = "next_archive", rocm_paths = ["/nonexistent"])
`)
	p.Env = append(p.Env, "ROCM_PATH="+prefix)

	recipe, _ := harness.Section(t, "docs/ci.md", harness.TwoReleases)
	check.Mentions(t, recipe, declareNext)
	p.Follow(t, strings.ReplaceAll(recipe, "--release 7.14", "--apt '"+repository.url+" stable main' --keyring "+repository.keyring))
	tree := harness.Resolved(t, p.External(t, "*rocm_next_install_archive/root")[0])
	var next harness.Install
	check.NoError(t, json.Unmarshal([]byte(p.Answer(t, harness.ConfigureCommand(installFlag+"next -- probe --json")...)), &next))

	runsOn := func(t *testing.T, binary string, in harness.Install, root string) {
		t.Helper()
		output := p.Launch(t, "gfx90a", "LD_DEBUG=libs", p.Path("bazel-bin/"+binary))
		hip, _, _ := strings.Cut(in.Components["hip_runtime"].Version, ".")
		clang, _, _ := strings.Cut(filepath.Base(in.LLVM.ResourceDir), ".")
		check.Mentions(t, output, fmt.Sprintf("the kernel is from clang %s, and HIP is %[2]s %[2]s %[2]s\n", clang, hip))
		runtime := harness.Resolved(t, harness.LoadedLibraries(t, output)["libamdhip64"])
		check.Equal(t, runtime+" lies in "+root, strings.HasPrefix(runtime, root+"/"), true)
	}
	t.Run("in one build, each program runs on its own install", func(t *testing.T) {
		p.Bazel(t, "build", "//both:all")
		runsOn(t, "both/default", host, prefix)
		runsOn(t, "both/next", next, tree)
	})
	t.Run("by the flag, and the others are not looked for", func(t *testing.T) {
		p.Bazel(t, "build", "//:app")
		runsOn(t, "app", host, prefix)
		p.Bazel(t, "build", installFlag+"next", "//:app")
		runsOn(t, "app", next, tree)
		// Bazel looks up the files that an action read last time, whichever repository they are in.
		p.Bazel(t, "clean")
		p.Bazel(t, "build", installFlag+"next", "--repo_env=ROCM_PATH=/nonexistent", "--repo_env=LLVM_PATH=/nonexistent", "//:app")
		check.Equal(t, "the repositories of the unused install", len(p.External(t, "*rocm_next_archive_install")), 0)
	})
	t.Run("conditions follow the flag, and constants do not", func(t *testing.T) {
		for name, want := range map[string]string{"default": "without hiprand", "next": "with hiprand"} {
			output := p.Bazel(t, "build", installFlag+name, "--show_result=9", "//conditions:all")
			check.Equal(t, name+" skips what needs hipRAND", strings.Contains(output, "needs_next was skipped"), name == "default")
			check.Equal(t, "the values for "+name, harness.ReadFile(t, p.Path("bazel-bin/conditions/values.txt")), prefix+" "+want+"\n")
		}
	})
	t.Run("a wrong name lists the known ones", func(t *testing.T) {
		const known = "default, next, next_archive"
		check.Mentions(t, p.BazelFails(t, "build", installFlag+"Next", "//:app"), `install is "Next"`, known)
		check.Mentions(t, p.BazelFails(t, harness.ConfigureCommand("-- probe --install nxt")...), `--install names "nxt"`, known)
	})
	t.Run("a broken install is named, with a fix that works for it", func(t *testing.T) {
		output := p.BazelFails(t, "build", installFlag+"next_archive", "//:app")
		check.Mentions(t, output, `rocm_paths of rocm.install(name = "next_archive") names /nonexistent`, "-- doctor --install next_archive")
		check.Omits(t, output, "ROCM_PATH")
	})
	t.Run("with ROCm off, targets are skipped", func(t *testing.T) {
		output := p.Bazel(t, "build", harness.ROCmOff, installFlag+"next", "--show_result=9", "//:all")
		check.Mentions(t, output, "//:app was skipped", "//:by_hipcxx was skipped")
	})
	t.Run("the make variables work in the sandbox", func(t *testing.T) {
		for name, in := range map[string]harness.Install{"default": host, "next": next} {
			p.Bazel(t, "build", installFlag+name, "--@rules_rocm//rocm:amdgpu_targets=gfx906,gfx90a", "--spawn_strategy=sandboxed", "//:by_hipcxx")
			harness.HoldsExactly(t, p.Path("bazel-bin/by_hipcxx.o"), "gfx906", "gfx90a")
			check.Mentions(t, harness.ReadFile(t, p.Path("bazel-bin/by_hipcxx.o")), "clang version "+strings.Split(filepath.Base(in.LLVM.ResourceDir), ".")[0])
		}
		check.Mentions(t, p.BazelFails(t, "build", installFlag+"next", "--keep_going", "//packages:all"),
			"The pinned ROCm has no hipblas", "hip 99 is asked for, but the pinned ROCm has "+next.Components["hip_runtime"].Version)
	})

	lock := harness.ReadFile(t, p.Path("next.lock.json"))
	onTheLock := func(t *testing.T, example, targets string) {
		p.UseOwnExample(t, example)
		p.Write(t, "next.lock.json", lock)
		p.Append(t, "MODULE.bazel", declareNext)
		p.Bazel(t, "build", installFlag+"next", "--@rules_rocm//rocm:amdgpu_targets="+targets, "--spawn_strategy=sandboxed", "//...")
	}
	t.Run("the example of a rule, on the pinned install", func(t *testing.T) {
		onTheLock(t, "custom_rule", "gfx942,MI250X")
		for _, gpu := range []string{"gfx90a", "gfx942"} {
			code := p.Path("bazel-bin/answer." + gpu + ".hsaco")
			check.Mentions(t, p.Launch(t, gpu, p.Path("bazel-bin/demo"), code), code+" says 42")
		}
		check.Mentions(t, p.BazelFails(t, "build", installFlag+"next", "--@rules_rocm//rocm:amdgpu_targets=gfx9o8", "//:answer"), `is "gfx9o8", which this ROCm cannot compile for`)
		check.Mentions(t, p.Bazel(t, "build", harness.ROCmOff, "--show_result=9", "//:all"), "//:answer was skipped")
	})
	t.Run("the example of CMake, on the pinned install", func(t *testing.T) {
		onTheLock(t, "cmake", "gfx942")
		harness.HoldsExactly(t, p.Path("bazel-bin/libcube.a"), "gfx942")
		check.Mentions(t, p.Launch(t, "gfx942", p.Path("bazel-bin/demo")), "The cube of 3 is 27")
	})
}

func TestWrongNamesOfInstalls(t *testing.T) {
	harness.Slow(t)
	p := harness.NewProject(t, harness.OnHost(t), "kernel")
	for tags, want := range map[string]string{
		`rocm.install(name = "default")`:                         "the name of the install that rocm.configure chooses",
		`rocm.install(name = "ROCm 7")`:                          "Use only a-z",
		`[rocm.install(name = "twice") for _ in ["one", "two"]]`: `rocm.install(name = "twice") twice`,
	} {
		p.Configure(t, "")
		p.Append(t, "MODULE.bazel", tags)
		check.Mentions(t, p.BazelFails(t, "build", "//:cpu"), want)
	}
	p.Configure(t, "")
	check.Mentions(t, p.BazelFails(t, "build", installFlag+"other", "//config"), "Choose from: default.")

	labels := p.PublicLabels(t)
	p.Append(t, "MODULE.bazel", `rocm.install(name = "7.2")`)
	check.Equal(t, "the labels with several installs", slices.DeleteFunc(p.PublicLabels(t), func(label string) bool { return !slices.Contains(labels, label) }),
		slices.DeleteFunc(labels, func(label string) bool {
			return strings.Contains(label, ":rocm_dist/") || strings.Contains(label, ":include/")
		}))
}
