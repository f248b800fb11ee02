package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/resolve"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func spell(result resolve.Result) []string {
	var packages []string
	for _, p := range result.Packages {
		packages = append(packages, p.String())
	}
	return packages
}

// answer resolves the package a, and spells the result or the error.
func answer(t *testing.T, lines ...string) string {
	t.Helper()
	index := apt.NewIndex("amd64")
	modelgpu.Must(t, index.Add(new(apt.Source), strings.NewReader(modelapt.Index(lines...))))
	result, err := resolve.Resolve(index, []string{"a"}, resolve.Rules{
		OfHost: catalog.HostPackages.MatchString, Unwanted: func(_, name string) bool { return name == "unwanted" },
	})
	if err != nil {
		return err.Error()
	}
	return strings.Join(spell(result), ", ") + " / " + strings.Join(result.OfHost, ", ")
}

func TestResolve(t *testing.T) {
	type list = []string
	for name, c := range map[string]struct {
		index list
		want  string
	}{
		"the highest version, by Debian's order": {list{"a 1; Depends: b", "b 1.10", "b 1.9", "b 1.10~rc1"}, "a 1, b 1.10 / "},
		"an epoch":                               {list{"a 9", "a 1:1"}, "a 1:1 / "},
		"a bound":                                {list{"a 1; Depends: b (<< 2)", "b 1", "b 2"}, "a 1, b 1 / "},
		"a bound that is seen later":             {list{"a 1; Depends: b, c", "b 1", "b 2", "c 1; Depends: b (= 1)"}, "a 1, b 1, c 1 / "},
		"Pre-Depends, and no Recommends":         {list{"a 1; Pre-Depends: b; Depends: c; Recommends: d", "b 1", "c 1", "d 1"}, "a 1, b 1, c 1 / "},
		"a field of several lines, as AMD's":     {list{"a 1; Depends: b(>= 1),\n c|d", "b 1", "c 1"}, "a 1, b 1, c 1 / "},
		"a cycle":                                {list{"a 1; Depends: b", "b 1; Depends: a"}, "a 1, b 1 / "},
		"the first alternative":                  {list{"a 1; Depends: c | b", "b 1", "c 1"}, "a 1, c 1 / "},
		"an alternative that is needed anyway":   {list{"a 1; Depends: b | c, d", "b 1", "c 1", "d 1; Depends: c"}, "a 1, c 1, d 1 / "},
		"an alternative that works":              {list{"a 1; Depends: x | b | c", "b 1; Depends: d (>= 2)", "c 1", "d 1"}, "a 1, c 1 / "},
		"an alternative with no conflict":        {list{"a 1; Depends: b | c, d", "b 1", "c 1", "d 1; Breaks: b (<< 2)"}, "a 1, c 1, d 1 / "},
		"a real package before a provider":       {list{"a 1; Depends: v", "b 1; Provides: v", "v 1"}, "a 1, v 1 / "},
		"the more important provider":            {list{"a 1; Depends: v", "b 1; Provides: v", "c 1; Provides: vv, v; Priority: standard; Conflicts: v"}, "a 1, c 1 / "},
		"a provider with a version":              {list{"a 1; Depends: v (>= 2)", "b 9; Provides: v", "c 1; Provides: v (= 1)", "d 1; Provides: v (= 2)"}, "a 1, d 1 / "},
		"any architecture, and another":          {list{"a 1; Depends: b:any, c:i386", "b 1", "c 1"}, "a 1, b 1 / c:i386"},
		"the host's, with what only they need":   {list{"a 1; Depends: python3:any, b | libc6", "python3 3; Depends: b", "b 1"}, "a 1 / b | libc6, python3"},
		"what the host provides":                 {list{"a 1; Depends: libc-dev", "libc6-dev 2; Provides: libc-dev", "musl 1; Provides: libc-dev"}, "a 1 / libc-dev"},
		"the host's highest bound":               {list{"a 1; Depends: libc6 (>= 2.4), b", "b 1; Depends: libc6, libc6 (>= 2.34)", "libc6 1"}, "a 1, b 1 / libc6 (>= 2.34)"},
		"what no repository has":                 {list{"a 1; Depends: libnuma1 (>= 2)"}, "a 1 / libnuma1 (>= 2)"},
		"what is unwanted":                       {list{"a 1; Depends: unwanted", "unwanted 1"}, "a 1 / "},
		"a wrong version": {list{"a 1; Depends: b", "b 2; Depends: c (>= 3) | x", "c 1", "c 2"},
			"a dependency is there only at a wrong version:\n  a 1 -> b 2 -> c (>= 3) | x\nThe repositories have c 2, c 1. Add one with a version that fits, with --apt"},
		"two versions": {list{"a 1; Depends: b (= 1), c", "b 1", "b 2", "c 1; Depends: b (= 2)"},
			"b 2 cannot be installed with b 1, and both are needed:\n  a 1 -> c 1 -> b (= 2)\n  a 1 -> b (= 1)\nRequire less, or use repositories of one release"},
		"no such package": {list{"b 1"}, "the repositories have no package a. Check its name, or add its repository with --apt"},
	} {
		if got := answer(t, c.index...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADeadEndSkipsTheChoicesThatCannotHelp(t *testing.T) {
	lines, depends := []string{"z 1; Depends: y (>= 2)", "y 1"}, ""
	for i := range 40 {
		lines, depends = append(lines, fmt.Sprintf("p%d 1", i), fmt.Sprintf("p%d 2", i)), depends+fmt.Sprintf("p%d, ", i)
	}
	if got := answer(t, append(lines, "a 1; Depends: "+depends+"z")...); !strings.Contains(got, "a 1 -> z 1 -> y (>= 2)") {
		t.Error(got)
	}
}
