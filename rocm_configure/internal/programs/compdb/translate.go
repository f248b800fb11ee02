package compdb

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

var (
	// withValue are options whose value may be the next argument.
	withValue = []string{"-D", "-U", "-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-x", "-o", "-MF", "-MT"}
	// buildOnly name results, files that only a compile makes, or another clang's own headers.
	buildOnly = []string{"-frandom-seed=", "-fmodule-", "-fmodules", "-resource-dir=", "-fprofile-use", "-fprofile-instr-use", "-fauto-profile", "-save-temps", "--save-temps"}
	// forHeaders silence the warnings that a header gets for not being a source.
	forHeaders = []string{"-Wno-pragma-once-outside-header", "-Wno-unused-function", "-Wno-unused-const-variable"}
	// hipKeyword matches what no C++ compiler takes.
	hipKeyword = regexp.MustCompile(`\b__(global|device|shared|constant)__\b`)
)

// translator turns a build's commands into ones that clangd and clang-tidy take.
type translator struct {
	clang clang.Runner
	// generic compiles HIP with the options of the whole build.
	generic []string
	// refused has each option that clang has been asked about.
	refused map[string]bool
}

func newTranslator(r clang.Runner) *translator {
	return &translator{clang: r, refused: map[string]bool{}}
}

// parse groups a command's arguments, and leaves out its source and its results.
func parse(args []string) (options clang.Options) {
	for all := clang.Parse(args); len(all) > 0; all = all[1:] {
		option := all[0]
		if len(all) > 1 && (slices.Contains(withValue, option[0]) || option[0] == "-c") {
			option, all = slices.Concat(option, all[1]), all[1:]
		}
		if !slices.Contains([]string{"-c", "-o", "-MD", "-MMD", "-MF", "-MT"}, option[0]) && !option[len(option)-1:].Is(buildOnly...) {
			options = append(options, option)
		}
	}
	return options
}

// translate returns the command for a file, but for the file itself.
func (t *translator) translate(arguments []string, file string, isHeader bool) []string {
	compiler, options := arguments[0], parse(arguments[1:])
	language := "c++"
	if chosen := options.Only("-x"); len(chosen) > 0 {
		last := chosen[len(chosen)-1]
		language = last.String()[len("-x"):]
		if len(last) > 1 {
			language = last[1]
		}
	} else if at := slices.Index(arguments, "-c"); at >= 0 && filepath.Ext(arguments[min(at+1, len(arguments)-1)]) == ".c" {
		language = "c"
	}
	// XLA's toolchain has a language of its own for HIP.
	if language == "rocm" || language != "hip" && isHeader && isHIP(file) {
		preprocessor := options.Only("-D", "-U", "-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros")
		compiler, options, language = t.generic[0], slices.Concat(parse(t.generic[1:]), preprocessor), "hip"
	}
	// A header that every source is made to include must not include itself.
	options = slices.DeleteFunc(options, func(o clang.Option) bool { return strings.Join(o, "") == "-include"+file })
	args := append([]string{compiler}, t.withoutRefused(options.Without("-x"), language).Args()...)
	if language != "hip" {
		args = append(args, clang.Tolerant...)
	}
	if isHeader {
		args = append(args, forHeaders...)
		if language == "c" || language == "c++" {
			language += "-header"
		}
	}
	return append(args, "-x", language)
}

func isHIP(header string) bool {
	content, _ := os.ReadFile(header)
	return hipKeyword.Match(content)
}

// withoutRefused leaves out the options that only gcc takes. clang is asked only where one is new.
func (t *translator) withoutRefused(options clang.Options, language string) clang.Options {
	key := func(o clang.Option) string { return language + " " + o.String() }
	isRefused := func(o clang.Option) bool { return t.refused[key(o)] }
	isNew := func(o clang.Option) bool {
		_, known := t.refused[key(o)]
		return !known && o.Is("-") && !o.Is("-D", "-U", "-I", "-i")
	}
	options = slices.DeleteFunc(options, isRefused)
	for ask := slices.ContainsFunc(options, isNew); ask; {
		var refusal clang.Refusal
		_, err := t.clang.Plan(append(options.Args(), "-fsyntax-only", "-x", language, os.DevNull))
		for _, option := range options {
			t.refused[key(option)] = errors.As(err, &refusal) && refusal.Blames(option)
		}
		ask = slices.ContainsFunc(options, isRefused)
		options = slices.DeleteFunc(options, isRefused)
	}
	return options
}
