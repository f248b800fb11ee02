package tests

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

var (
	// withoutInstall starts the section of getting-started.md that goes from no ROCm to a kernel.
	withoutInstall = "\n## Start without a ROCm install\n"
	fenced     = regexp.MustCompile("(?s)```[a-z]*\n(.*?)```")
	backquoted = regexp.MustCompile("`([^`]+)`")
)

func page(t *testing.T, name string) string { return readFile(t, filepath.Join(checkout, name)) }

// follow does what a page says: it writes each snippet that starts with a file's name, and runs its commands.
func (p *project) follow(t *testing.T, text string) (output string) {
	t.Helper()
	programs := map[string]string{"clang-tidy": clangTidy, "clangd": clangd, "grep": "grep", "sed": "sed"}
	for _, block := range fenced.FindAllStringSubmatch(text, -1) {
		first, _, _ := strings.Cut(block[1], "\n")
		if name, isFile := strings.CutPrefix(strings.Replace(first, "// ", "# ", 1), "# "); isFile {
			p.write(t, name, strings.ReplaceAll(block[1], "../rules_rocm", checkout))
			continue
		}
		for line := range strings.Lines(block[1]) {
			command, comment, _ := strings.Cut(line, " # ")
			if strings.Contains(command, "--release") {
				t.Fatalf("a test may not reach AMD's repository: %s", line)
			}
			words, _ := shellquote.Split(command)
			switch {
			case len(words) == 0 || strings.Contains(comment, "Needs a GPU"):
			case words[0] == "bazel" && strings.Contains(comment, "Fails"):
				output += p.bazelFails(t, words[1:]...)
			case words[0] == "bazel":
				output += p.bazel(t, words[1:]...)
			case programs[words[0]] != "":
				output += p.run(t, append([]string{programs[words[0]]}, words[1:]...)...)
			}
		}
	}
	return output
}

// table returns the rows of the table with this heading row, as the backquoted words of each first cell and the other cells.
func table(t *testing.T, text, heading string) map[string][]string {
	t.Helper()
	_, rest, found := strings.Cut(text, heading+"\n")
	if !found {
		t.Fatalf("there is no table %q", heading)
	}
	rest, _, _ = strings.Cut(rest, "\n\n")
	rows := map[string][]string{}
	for line := range strings.Lines(rest) {
		cells := strings.Split(line, "|")
		for _, name := range matches(backquoted, cells[1]) {
			rows[name] = cells[2:]
		}
	}
	return rows
}

// matches returns the first group of each match, sorted and without repeats.
func matches(pattern *regexp.Regexp, text string) []string {
	found := map[string]bool{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found[match[1]] = true
	}
	return sortedKeys(found)
}

func sortedKeys[V bool | []string | json.RawMessage](m map[string]V) []string {
	return slices.Sorted(maps.Keys(m))
}

func TestManualIsTrue(t *testing.T) {
	slow(t)
	p := newProject(t, onSid(t))
	examples, reference := filepath.Join(checkout, "examples"), page(t, "docs/reference.md")
	override := "local_path_override" + strings.SplitN(moduleHeader(), "local_path_override", 2)[1]

	t.Run("README and getting started", func(t *testing.T) {
		p.useExample(t, examples, "quickstart", override)
		// TestLockOfAModelOfAMDsPackages follows the section in between.
		before, section, _ := strings.Cut(page(t, "docs/getting-started.md"), withoutInstall)
		_, after, _ := strings.Cut(section, "\n## ")
		output := p.follow(t, page(t, "README.md")+before+after)
		mentions(t, output, "hipSPARSE counts from 0", "Errors: 0.", "MODULE.bazel is up to date")
		holdsExactly(t, p.path("bazel-bin/app"), "gfx90a", "gfx1030")
	})
	t.Run("labels and constants", func(t *testing.T) {
		labels := matches(regexp.MustCompile(`rocm:(\S+)`), p.answer(t, "query", "@rules_rocm//rocm:all"))
		equal(t, "the labels", sortedKeys(table(t, reference, "| In `@rules_rocm//rocm` | Is |")), labels)
		for name := range table(t, reference, "| In `@local_config_rocm//rocm` | Is |") {
			if name != "has_" {
				mentions(t, strings.Join(p.publicLabels(t), " ")+" ", "//rocm:"+name+" ")
			}
		}
		assigned := regexp.MustCompile(`(?m)^([a-zA-Z]\w+) = `)
		equal(t, "the constants", sortedKeys(table(t, reference, "| Constant | Value |")), matches(assigned, page(t, "rocm/private/repositories/off/rocm/config.bzl")))
		mentions(t, page(t, "rocm/private/repositories/off/rocm/rocm_config.h"), sortedKeys(table(t, reference, "| Macro | Value |"))...)
	})
	t.Run("commands", func(t *testing.T) {
		flag := regexp.MustCompile(`(?m)(?:^ +|` + "`" + `)(--[a-z-]+)`)
		overview, commands := p.run(t, program, "--help"), table(t, reference, "| Command | Flags | Does |")
		equal(t, "the commands", sortedKeys(commands), matches(regexp.MustCompile(`(?m)^  ([a-z]+) `), overview))
		_, shared, _ := strings.Cut(reference, "All take ")
		shared, _, _ = strings.Cut(shared, "\n")
		for name, cells := range commands {
			equal(t, "the flags of "+name, matches(flag, cells[0]+shared), matches(flag, p.run(t, program, name, "--help")))
		}
		var fields map[string]json.RawMessage
		check(t, json.Unmarshal([]byte(stdout(t, p.machine.Command(p.dir, nil, program, "probe", "--json"))), &fields))
		equal(t, "the JSON fields", sortedKeys(table(t, reference, "| Field | Holds |")), sortedKeys(fields))
	})
	t.Run("CI", func(t *testing.T) {
		p.useExample(t, examples, "kernel_test", override)
		p.write(t, "cpu/BUILD.bazel", `load(":test.bzl", "passing_test")`+"\npassing_test(name = \"cpu\")\n")
		p.write(t, "cpu/test.bzl", `def _impl(ctx):
    ctx.actions.write(ctx.outputs.executable, "#!/bin/sh\n", is_executable = True)
passing_test = rule(_impl, test = True)
`)
		mentions(t, p.follow(t, page(t, "docs/ci.md")), ".bazelrc is up to date", "Executed 1 out of 1 test", "GPU targets  gfx90a gfx942", "GPU targets  gfx950")
	})
}

var (
	link    = regexp.MustCompile(`\]\(([^)]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.+)$`)
)

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	check(t, err)
	for _, path := range append(pages, filepath.Join(checkout, "README.md"), filepath.Join(checkout, "CHANGELOG.md")) {
		for _, target := range matches(link, fenced.ReplaceAllString(readFile(t, path), "")) {
			if strings.HasPrefix(target, "https://") {
				continue
			}
			name, anchor, _ := strings.Cut(target, "#")
			file := filepath.Join(filepath.Dir(path), name)
			if name == "" {
				file = path
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(matches(heading, strings.ToLower(readFile(t, file))), strings.ReplaceAll(anchor, "-", " ")) &&
				!slices.Contains(matches(heading, readFile(t, file)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", path, target)
			}
		}
	}
}
