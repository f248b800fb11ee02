package pch

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	headerName      = regexp.MustCompile(`include(?:_next)?\s*\(?\s*[<"]([^<>"\n]+)[>"]`)
	computedInclude = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include(?:_next)?[ \t]+[A-Za-z_]\w*[ \t]*[(\n]`)
)

// scan notes what the header's files could see of another target's macros and include paths. Of
// the names that it declares, some are in no file, since a macro pasted them together.
func (h *Header) scan(declared map[string]bool) error {
	base := cmp.Or(h.base, &Header{})
	words, names := map[string]bool{}, map[string]bool{}
	for word := range strings.FieldsSeq(base.Words) {
		words[word] = true
	}
	for _, name := range slices.Concat(h.Includes, base.Names) {
		names[name] = true
	}
	addWords := func(text []byte) {
		for word := range bytes.FieldsFuncSeq(text, func(c rune) bool { return !isWordCharacter(c) }) {
			// Those with a leading underscore count as read anyway, and are most of them.
			if word[0] != '_' && !words[string(word)] {
				words[string(word)] = true
			}
		}
	}
	addWords([]byte(strings.Join(h.Macros, " ")))
	for name := range declared {
		addWords([]byte(name))
	}
	for _, option := range h.Macros {
		words[macroName(option)] = true
	}
	for _, f := range h.Read[len(base.Read):] {
		content, err := os.ReadFile(f.Path)
		if err != nil {
			return err
		}
		if computedInclude.Match(content) {
			return Unfit(f.Path + " includes a header whose name it computes")
		}
		addWords(withoutComments(content))
		for _, match := range headerName.FindAllSubmatch(content, -1) {
			names[string(match[1])] = true
		}
	}
	h.Words = " " + strings.Join(slices.Sorted(maps.Keys(words)), " ") + " "
	h.Names = slices.Sorted(maps.Keys(names))
	h.Present = present(h.Search, h.Names)
	return nil
}

func isWordCharacter(c rune) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// withoutComments drops the lines that are surely nothing else. Their words would rule out many a harmless macro.
func withoutComments(text []byte) []byte {
	var code []byte
	for line := range bytes.Lines(text) {
		if !bytes.HasPrefix(bytes.TrimSpace(line), []byte("//")) || bytes.Contains(line, []byte("*/")) {
			code = append(code, line...)
		}
	}
	return code
}

// present returns the files that names lead to. A target sees only its own headers, so one folder may
// hold other files for each. Bazel does not see a new header of the system's.
func present(search []folder, names []string) []string {
	var files []string
	for _, f := range search {
		entries, _ := os.ReadDir(f.Path)
		listed := map[string]bool{".": true, "..": true}
		for _, entry := range entries {
			listed[entry.Name()] = true
		}
		for _, name := range names {
			if first, _, _ := strings.Cut(name, "/"); listed[first] && isFile(filepath.Join(f.Path, name)) {
				files = append(files, filepath.Join(f.Path, name))
			}
		}
	}
	return files
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
