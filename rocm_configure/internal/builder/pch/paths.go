package pch

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

const prefixMap = "-fmacro-prefix-map="

// prefixMaps returns the options with which __builtin_FILE, as in an assert, gives the header's files the names that
// it does without the header. A file that has no one name keeps its absolute path, for Compile to find.
func (h *Header) prefixMaps(job clang.Job) (options []string) {
	given := map[string]string{}
	for _, arg := range job {
		if pair, isMap := strings.CutPrefix(arg, prefixMap); isMap {
			// Of two maps for one prefix, clang keeps the first.
			from, to, _ := strings.Cut(pair, "=")
			if _, known := given[from]; !known {
				given[from] = to
			}
		}
	}
	names := map[string][]string{}
	for _, spelling := range h.Spellings {
		names[saved(spelling)] = append(names[saved(spelling)], spelling)
	}
	for _, path := range slices.Sorted(maps.Keys(names)) {
		name := path
		if len(names[path]) == 1 {
			name = remapped(names[path][0], given)
		}
		if strings.HasPrefix(path, clang.WorkingDir) && !strings.ContainsAny(path, `=\`) {
			options = append(options, prefixMap+path+"="+name)
		}
	}
	// Any map has clang take the dots out of every __FILE__.
	if !slices.ContainsFunc(job, func(arg string) bool {
		return clang.Option{arg}.Is(prefixMap, "-ffile-compilation-dir=", "-ffile-reproducible")
	}) {
		options = append(options, "-fno-file-reproducible")
	}
	return options
}

// saved returns a path as ASTWriter has it: absolute and without dots, but with each "..".
func saved(path string) string {
	if !strings.HasPrefix(path, "/") {
		path = clang.WorkingDir + "/" + path
	}
	return "/" + strings.Join(slices.DeleteFunc(strings.Split(path, "/"), func(part string) bool { return part == "" || part == "." }), "/")
}

// unnamed matches the constructors and the destructor of a class without a name.
var unnamed = regexp.MustCompile(`^(.* at )(.*)(:\d+:\d+\))$`)

// savedName returns a function's name as it is in a precompiled header.
func savedName(name string) string {
	if match := unnamed.FindStringSubmatch(name); match != nil {
		return match[1] + saved(match[2]) + match[3]
	}
	return name
}

// remapped follows LangOptions::remapPathPrefix, which tries the longer prefixes first.
func remapped(path string, prefixes map[string]string) string {
	for _, from := range slices.Backward(slices.Sorted(maps.Keys(prefixes))) {
		if rest, found := strings.CutPrefix(path, from); found {
			return prefixes[from] + rest
		}
	}
	return path
}
