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
	computedInclude = regexp.MustCompile(`^[ \t]*#[ \t]*include(?:_next)?[ \t]+[A-Za-z_]\w*[ \t]*[(\n]`)
)

// scanWords notes what the header's files could see of another target's macros. Of the names that it
// declares, some are in no file, since a macro pasted them together.
func (h *Header) scanWords(declared map[string]bool) error {
	base := cmp.Or(h.base, &Header{})
	words := map[string]bool{}
	add := func(text []byte) {
		for word := range bytes.FieldsFuncSeq(text, func(c rune) bool { return !isWordCharacter(c) }) {
			// Those with a leading underscore count as read anyway, and are most of them.
			if word[0] != '_' && !words[string(word)] {
				words[string(word)] = true
			}
		}
	}
	add([]byte(base.Words + strings.Join(h.Macros, " ")))
	for name := range declared {
		add([]byte(name))
	}
	for _, option := range h.Macros {
		words[macroName(option)] = true
	}
	for _, f := range h.Read[len(base.Read):] {
		content, err := os.ReadFile(f.Path)
		if err != nil {
			return err
		}
		add(withoutComments(content))
	}
	h.Words = " " + strings.Join(slices.Sorted(maps.Keys(words)), " ") + " "
	return nil
}

// scanNames notes which headers its files ask for, and where those are.
func (h *Header) scanNames() error {
	base := cmp.Or(h.base, &Header{})
	names := slices.Concat(h.Includes, base.Names)
	for _, f := range h.Read[len(base.Read):] {
		content, err := os.ReadFile(f.Path)
		if err != nil {
			return err
		}
		for line := range bytes.Lines(content) {
			if !bytes.Contains(line, []byte("include")) {
				continue
			}
			// Another target's include paths could lead elsewhere.
			if !h.IsOwn() && computedInclude.Match(line) {
				return Unfit(f.Path + " includes a header whose name it computes")
			}
			for _, match := range headerName.FindAllSubmatch(line, -1) {
				names = append(names, string(match[1]))
			}
		}
	}
	h.Names = slices.Compact(slices.Sorted(slices.Values(names)))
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

// present returns the files that names lead to. A target sees only its own headers, so one directory may
// hold other files for each. Bazel does not see a new header of the system's.
func present(search []directory, names []string) []string {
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
