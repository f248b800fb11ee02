package installs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// A model has data for two GPUs. Its libraries open that of the first.
const modelGPU, otherGPU = "gfx90a", "gfx942"

// modelPart is a line of testdata/trees.txtar.
type modelPart struct {
	name, header, library string
	options               map[string][]string
}

// model is a release, by its components' names.
type model map[string]modelPart

func readModel(t *testing.T, release string) model {
	t.Helper()
	archive := harness.Fixture(t, "trees")
	m := model{}
	for _, file := range archive {
		for line := range strings.Lines(string(file.Data)) {
			if words := strings.Fields(line); words[0] != "#" {
				part := modelPart{name: words[0], header: words[1], options: map[string][]string{"root": {"include"}}}
				for _, word := range words[2:] {
					if key, values, isOption := strings.Cut(word, "="); isOption {
						part.options[key] = strings.Split(values, ",")
					} else {
						part.library = word
					}
				}
				m[part.name] = part
			}
		}
		if file.Name == release {
			break
		}
	}
	return m
}

// data returns the files that a part opens by one rule for a GPU, from its library's directory.
func (p modelPart) data(gpu string, rules ...string) (files []string) {
	fill := strings.NewReplacer("{gfx}", gpu, "@GFXARCH@", gpu+strings.Join(p.options["features"], ""))
	for _, rule := range rules {
		for _, name := range p.options[rule] {
			files = append(files, fill.Replace(name))
		}
	}
	return files
}

// install writes the release into root. It has no compiler.
func (m model) install(t *testing.T, root, release string) {
	t.Helper()
	harness.WriteFile(t, filepath.Join(root, ".info/version"), release+".0\n")
	built := map[string]bool{}
	var add func(p modelPart)
	add = func(p modelPart) {
		if built[p.name] {
			return
		}
		built[p.name] = true
		for _, need := range p.options["needs"] {
			add(m[need])
		}
		header := "#pragma once\n"
		for _, used := range p.options["uses"] {
			header += "#include <" + used + ">\n"
		}
		if p.library == "" {
			header += "static inline int " + p.name + "_works(void) { return 1; }\n"
		} else {
			header += "int " + p.name + "_works(void);\n"
			m.buildLibrary(t, root, p)
		}
		harness.WriteFile(t, filepath.Join(root, p.options["root"][0], p.header), header)
	}
	for _, p := range m {
		add(p)
	}
}

const modelSource = `#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static int opens(int resolved, const char *name) {
  Dl_info self;
  char path[8192];
  if (!dladdr((void *)opens, &self) || !(resolved ? realpath(self.dli_fname, path) : strcpy(path, self.dli_fname))) return 0;
  strcpy(strrchr(path, '/') + 1, name);
  FILE *file = fopen(path, "r");
  if (!file) perror(path);
  return file != NULL;
}
`

func (m model) buildLibrary(t *testing.T, root string, p modelPart) {
	t.Helper()
	path, work := filepath.Join(root, p.library), harness.TempDir(t)
	source, works := modelSource, "1"
	for resolved, rules := range [][]string{{"near"}, {"real", "pack"}} {
		for _, name := range p.data(modelGPU, rules...) {
			works += fmt.Sprintf(" && opens(%d, %q)", resolved, name)
		}
		for _, name := range append(p.data(modelGPU, rules...), p.data(otherGPU, rules...)...) {
			harness.WriteFile(t, filepath.Join(filepath.Dir(path), name), "data\n")
		}
	}
	link := []string{"-shared", "-o", path, "-Wl,-soname," + filepath.Base(path), "-Wl,-rpath,$ORIGIN:$ORIGIN/rocm_sysdeps/lib"}
	for _, need := range p.options["needs"] {
		source, works, link = source+"int "+need+"_works(void);\n", works+" && "+need+"_works()", append(link, filepath.Join(root, m[need].library))
	}
	harness.WriteFile(t, filepath.Join(work, "lib.c"), fmt.Sprintf("%sint %s_works(void) { return %s; }\n", source, p.name, works))
	check.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	run := func(argv ...string) { harness.Succeeds(t, devenv.Host().Command(work, nil, argv...)) }
	if strings.HasSuffix(path, ".a") {
		run("gcc", "-fPIC", "-c", "lib.c")
		run("ar", "rc", path, "lib.o")
		return
	}
	run(slices.Concat([]string{"gcc", "-fPIC", "lib.c"}, link)...)
	if pack := p.options["pack"]; pack != nil {
		harness.AddPackSection(t, path, pack...)
	}
	if stem, _, versioned := strings.Cut(filepath.Base(path), ".so."); versioned {
		check.NoError(t, os.Symlink(filepath.Base(path), filepath.Join(filepath.Dir(path), strings.Replace(stem, "rocm_sysdeps_", "", 1)+".so")))
	}
}
