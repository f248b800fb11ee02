package project

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// rc spells out the words that the cases are written with.
var rc = strings.NewReplacer(
	"NEW", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx90a,gfx942", "OLD", "--repo_env=TF_ROCM_AMDGPU_TARGETS=gfx906", "VAR", "TF_ROCM_AMDGPU_TARGETS",
).Replace

func pinRC(config string) edit {
	return func(content []byte) ([]byte, error) { return PinBazelrc(".bazelrc", content, config, pinned) }
}

func TestPinBazelrc(t *testing.T) {
	for name, c := range map[string]struct{ config, before, after string }{
		"empty":                 {"", "", "common NEW\n"},
		"new config":            {"ci", "# top\nbuild -c opt\n", "# top\nbuild -c opt\ncommon:ci NEW\n"},
		"beside its config":     {"ci", "build:ci -k\n\n# end\nbuild -s\n", "build:ci -k\ncommon:ci NEW\n\n# end\nbuild -s\n"},
		"no final newline":      {"ci", "# top\nbuild -k", "# top\nbuild -k\ncommon:ci NEW\n"},
		"final backslash":       {"ci", "build -k \\\n", "build -k \\\n\ncommon:ci NEW\n"},
		"final escape":          {"ci", "\nbuild --copt=\\\\", "\nbuild --copt=\\\\ \ncommon:ci NEW\n"},
		"in place":              {"ci", "  common:ci\t-k  OLD -s # why\n", "  common:ci\t-k  NEW -s # why\n"},
		"in place, unended":     {"ci", "\ncommon:ci OLD", "\ncommon:ci NEW"},
		"already so":            {"", "common --repo_env 'VAR=gfx90a,gfx942'\n", "common --repo_env 'VAR=gfx90a,gfx942'\n"},
		"action_env":            {"ci", "build:ci --action_env=VAR=gfx906 # why\nbuild -k\n", "common:ci NEW # why\nbuild -k\n"},
		"two words, quoted":     {"ci", "build:ci --action_env VAR=\"gfx906 gfx908\"\n", "common:ci NEW\n"},
		"among other options":   {"ci", "build:ci -k --action_env=VAR=gfx906 -s\nbuild -k\n", "build:ci -k -s\ncommon:ci NEW\nbuild -k\n"},
		"several":               {"ci", "build:ci OLD # a\ntest:ci OLD\nrun:ci OLD -k OLD\ncommon:ci OLD OLD\n", "# a\nrun:ci -k\ncommon:ci NEW\n"},
		"passed on or unset":    {"", "build --action_env=VAR\nbuild --repo_env==VAR\n", "common NEW\n"},
		"continued":             {"ci", "build:ci \\\n  -k \\\n  OLD \\\n  -s\n", "build:ci \\\n  -k \\\n  -s\ncommon:ci NEW\n"},
		"continued to the pin":  {"ci", "build:ci -k \\\n  OLD\nbuild -s\n", "build:ci -k\ncommon:ci NEW\nbuild -s\n"},
		"continued in a word":   {"ci", "common:ci --repo_\\\nenv=VAR=gfx906\n", "common:ci NEW\n"},
		"continued comment":     {"ci", "# off \\\nbuild:ci OLD\n", "# off \\\nbuild:ci OLD\ncommon:ci NEW\n"},
		"after a backslash":     {"", "build --copt=\\\\ OLD\n", "build --copt=\\\\\"\"\ncommon NEW\n"},
		"other configs":         {"ci", "build OLD\nbuild:ci2 OLD\n", "build OLD\nbuild:ci2 OLD\ncommon:ci NEW\n"},
		"configs, with none":    {"", "build:ci OLD\ntry-import user.rc\n", "build:ci OLD\ntry-import user.rc\ncommon NEW\n"},
		"not pins":              {"", "build --repo_env=VAR_2=x --test_env=VAR=x # OLD\n", "build --repo_env=VAR_2=x --test_env=VAR=x # OLD\ncommon NEW\n"},
		"byte order mark":       {"", "\ufeffbuild OLD", "\ufeff\ncommon NEW"},
		"byte order mark alone": {"", "\ufeff", "\ufeff\ncommon NEW\n"},
	} {
		t.Run(name, func(t *testing.T) { wantEdit(t, pinRC(c.config), rc(c.before), rc(c.after)) })
	}
}

func TestBadConfigName(t *testing.T) {
	for _, config := range []string{"a b", "a:b", "--config", "ci\n", "#"} {
		if got, err := pinRC(config)(nil); err == nil {
			t.Errorf("%q gives %q", config, got)
		}
	}
}

// meaning returns the pins of config as Bazel reads them, and every other word with its line's command.
func meaning(content, config string) (pins, others []string) {
	_, text := cutMark(content)
	for _, line := range splitRC(text) {
		var own []rcPin
		if line.isOf(config) {
			own = line.pins()
		}
		for _, pin := range own {
			pins = append(pins, line.words[0].text+" "+pin.option)
		}
		for i, word := range line.words {
			if i > 0 && !slices.ContainsFunc(own, func(pin rcPin) bool { return pin.start <= word.start && word.end <= pin.end }) {
				others = append(others, line.words[0].text+" "+word.text)
			}
		}
		if line.comment >= 0 {
			others = append(others, strings.TrimRight(strings.ReplaceAll(text[line.comment:line.end], "\\", ""), " \r\n"))
		}
	}
	return pins, others
}

func checkPinRC(t reporter, before, config string) {
	after, err := twice(t, pinRC(config), before)
	_, wantOthers := meaning(before, config)
	pins, others := meaning(after, config)
	wantPin := strings.TrimSuffix("common:"+config, ":") + rc(" NEW")
	if err != nil || !slices.Equal(pins, []string{wantPin}) || !slices.Equal(others, wantOthers) {
		t.Fatalf("%q becomes\n%q, %v\nwith the pins %q\nand the rest %q,\nwhich was %q", before, after, err, pins, others, wantOthers)
	}
}

func TestPinChangesNothingElseInABazelrc(t *testing.T) {
	const line = `(build|common|test)(:ci|:other)?(( |\t| \\\r?\n )(OLD|NEW|-k|--action_env|VAR=x|"a #b"|\\\\|\\ |'|""|#c)){0,4}`
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(line+`|# note|`), 0, 6).Draw(t, "lines")
		text := strings.Join(lines, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"))
		checkPinRC(t, rc(text), rapid.SampledFrom([]string{"", "ci"}).Draw(t, "config"))
	})
}

func FuzzBazelrc(f *testing.F) {
	for _, seed := range []string{
		"build:ci -k OLD # c\ncommon:ci OLD NEW\n", "\ufeffbuild \\\r\n --action_env 'VAR=a b' \\", "test:ci \\\\ OLD\"\n# \\\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkPinRC(t, rc(text), "")
		checkPinRC(t, rc(text), "ci")
	})
}
