package linking

import (
	"path/filepath"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// Debian's older gccs all use its newest libstdc++, so this gcc is given a library with only the first symbol version.
func TestAnOldLibstdcxxIsNamed(t *testing.T) {
	harness.Slow(t)
	p, old := harness.NewProject(t, harness.OnHost(t)), harness.TempDir(t)
	library, gcc := filepath.Join(old, "libstdc++.so"), filepath.Join(old, "gcc")
	p.Write(t, "versions", "GLIBCXX_3.4 { global: *; };\n")
	p.Run(t, "gcc", "-shared", "-Wl,-soname,libstdc++.so.6,--version-script,versions", "-x", "c", "/dev/null", "-o", library)
	harness.WriteFile(t, gcc, "#!/bin/sh\nexec gcc -B"+old+` "$@"`+"\n")
	p.Write(t, "main.c", "int main(void) {}\n")
	link := p.Machine.Command(p.Dir, nil, gcc, "main.c", "-Wl,--no-as-needed", harness.Probe(t, p.Machine).Components["hip_runtime"].Library, "-lstdc++")
	check.Mentions(t, harness.Fails(t, link), "@GLIBCXX_")

	const id = "warning[libstdcxx-too-old]"
	check.Mentions(t, p.Bazel(t, "query", "--repo_env=CC="+gcc, "@local_config_rocm//rocm:hip_runtime"), id, library, "GLIBCXX_3.4.", "--repo_env=CC=PATH")
	check.Mentions(t, p.Run(t, "env", "CC="+gcc, harness.Program, "doctor"), id)
	harness.ReplaceInFile(t, gcc, "-B"+old, "")
	check.Omits(t, p.Run(t, "env", "CC="+gcc, harness.Program, "doctor"), id)
}
