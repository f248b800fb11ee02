package version

import (
	"cmp"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The same cases on every run, and no files left by a failure.
func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

var macros = Macros{Major: "MAJOR", Minor: "MINOR", Patch: "PATCH"}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"6.0.0-12568":          "6.0.0 in 3",
		"7.13.0a20260430":      "7.13.0 in 3",
		"6.4.43480-79a53fb53":  "6.4.43480 in 3",
		"1.2.3.4":              "1.2.3 in 3",
		"7.10":                 "7.10.0 in 2",
		"21":                   "21.0.0 in 1",
		"":                     "0.0.0 in 0",
		"-1.2":                 "0.0.0 in 0",
		"99999999999999999999": "0.0.0 in 0",
	} {
		if v, parts := Parse(text); fmt.Sprint(v, " in ", parts) != want {
			t.Errorf("%q is %v in %d parts, want %s", text, v, parts, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for v, want := range map[Version]int{{7, 2, 1}: 70201, {7, 15, 0}: 71500, {10, 1, 0}: 100100, {5, 2, 21153}: 50200} {
		if got := v.Number(); got != want {
			t.Errorf("%v is %d, want %d", v, got, want)
		}
	}
}

func TestFromHeader(t *testing.T) {
	const clean = "#define MAJOR 6\n#define MINOR 2\n"
	for name, c := range map[string]struct {
		text   string
		macros Macros
		want   Version
	}{
		"no patch":         {clean, macros, Version{6, 2, 0}},
		"empty patch":      {clean + "#define PATCH\n7\n", macros, Version{6, 2, 0}},
		"no minor":         {"#define MAJOR 6\n", macros, Version{}},
		"template":         {"#define MAJOR @MAJOR@\n#define MINOR @MINOR@\n", macros, Version{}},
		"longer name":      {clean + "#define MAJOR_OLD 5\n", macros, Version{6, 2, 0}},
		"commented out":    {clean + "/*\n#define MAJOR 5\n*/\n// #define MINOR 7\n// \\\n#define PATCH 9\n", macros, Version{6, 2, 0}},
		"unclosed comment": {clean + strings.Repeat("/* //\n", 20_000), macros, Version{6, 2, 0}},
		"decorated":        {"# define MAJOR (6)\n#define MINOR \\\r\n 2u", macros, Version{6, 2, 0}},
		"packed":           {"#define ROCRAND_VERSION 201009\n", Macros{Packed: "ROCRAND_VERSION"}, Version{2, 10, 9}},
		"hipBLAS's typo": {
			"#define hipblasVersionMajor 0\n#define hipblaseVersionMinor 49\n",
			Macros{Major: "hipblasVersionMajor", Minor: "hipblasVersionMinor"}, Version{0, 49, 0},
		},
	} {
		if got := FromHeader(c.text, c.macros); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestTextFilesWithoutAVersion(t *testing.T) {
	for _, text := range []string{"", "6\n", "unknown\n6.2.0\n", "# 6.2.0\n", "MAJOR=6\nMINOR=\n", "MAJOR=6\n#MINOR=2\n"} {
		if a, b := FromText(text), FromKeyValues(text, macros); a.Known() || b.Known() {
			t.Errorf("%q reads as %v and %v", text, a, b)
		}
	}
}

func TestRequirement(t *testing.T) {
	for _, c := range []struct {
		text string
		v    Version
		want bool
	}{
		{"hipblas", Version{}, true},
		{" ROCm >= 6.2 ", Version{6, 2, 0}, true},
		{"rocm>=7.9", Version{7, 10, 0}, true},
		{"rocm>=6.2.1", Version{6, 2, 0}, false},
		{"rocm<7", Version{6, 4, 3}, true},
		{"rocm<7", Version{7, 0, 0}, false},
		{"rocm<7", Version{}, false},
		{"rocm==6", Version{6, 4, 3}, true},
		{"rocm==6.2", Version{6, 2, 4}, true},
		{"rocm==6.2", Version{6, 20, 0}, false},
		{"rocm==6.2.0", Version{6, 2, 4}, false},
	} {
		if r, err := ParseRequirement(c.text); err != nil || r.Allows(c.v) != c.want {
			t.Errorf("%q of %v: want %v, got %v, %v", c.text, c.v, c.want, r.Allows(c.v), err)
		}
	}
	for _, text := range []string{"", ">=6", "rocm>=", "rocm>6", "rocm<=6", "rocm=6", "rocm 6", "rocm>=6.x", "rocm>=1.2.3.4", "rocm>=6,<7"} {
		if r, err := ParseRequirement(text); err == nil {
			t.Errorf("%q is taken for %v", text, r)
		}
	}
}

var versions = rapid.Custom(func(t *rapid.T) Version {
	return Version{rapid.IntRange(1, 12).Draw(t, "major"), rapid.IntRange(0, 99).Draw(t, "minor"), rapid.IntRange(0, 99).Draw(t, "patch")}
})

func TestOrdersAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := versions.Draw(t, "a"), versions.Draw(t, "b")
		order := cmp.Compare(a.Number(), b.Number())
		if a.Compare(b) != order {
			t.Fatalf("%v against %v is %d, and their numbers say %d", a, b, a.Compare(b), order)
		}
		for operator, want := range map[string]bool{">=": order >= 0, "<": order < 0, "==": order == 0} {
			if r, err := ParseRequirement("rocm" + operator + b.String()); err != nil || r.Allows(a) != want {
				t.Fatalf("%v of %v is not %v (%v)", r, a, want, err)
			}
		}
	})
}

func TestUntidyFilesReadAsCleanOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := versions.Draw(t, "version")
		// In a pattern, "_" is any white space, "~" a comment or none, and "$" a line's end.
		untidy := func(pattern string, comments ...string) string {
			choices := map[rune][]string{'_': {" ", "\t", "  \t"}, '~': append(comments, ""), '$': {"\n", "\r\n", " \r\n\r\n"}}
			text := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")
			for _, r := range pattern {
				if choices[r] == nil {
					text += string(r)
				} else {
					text += rapid.SampledFrom(choices[r]).Draw(t, "filler")
				}
			}
			return text
		}
		header := untidy(fmt.Sprintf("~$#define_MAJOR_%d~$#_define_MINOR_%d~$_#define_PATCH_%d~", want.Major, want.Minor, want.Patch), "// 9", "/* 9\n#define MAJOR 99\n*/")
		keyed := untidy(fmt.Sprintf("~$MAJOR=%d~$MINOR_=_%d~$PATCH=\"%d\"~", want.Major, want.Minor, want.Patch), " # MAJOR=99")
		plain := untidy("~$_"+want.String()+"~$", " # 9.9")
		for text, got := range map[string]Version{header: FromHeader(header, macros), keyed: FromKeyValues(keyed, macros), plain: FromText(plain)} {
			if got != want {
				t.Fatalf("%q reads as %v", text, got)
			}
		}
	})
}

func FuzzVersions(f *testing.F) {
	for _, seed := range []string{"6.0.0-12568\n", "#define MAJOR 6\n#define MINOR (2) /* x */\n", "MAJOR=6\r\nMINOR=\"2\"\n", "rocm >= 6.2", "/*\\\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, _ := Parse(text)
		for _, v := range []Version{parsed, FromText(text), FromHeader(text, macros), FromKeyValues(text, macros)} {
			if again, parts := Parse(v.String()); again != v || parts != 3 {
				t.Errorf("%v comes back as %v", v, again)
			}
		}
		if r, err := ParseRequirement(text); err == nil {
			if again, err := ParseRequirement(r.String()); again != r {
				t.Errorf("%v comes back as %v, %v", r, again, err)
			}
		}
	})
}
