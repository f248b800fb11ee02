package project

import "strings"

// rcLine is one line of a .bazelrc, with the lines that continue it. Its span includes its line ending.
type rcLine struct {
	span
	words []rcWord
	// comment is where its comment starts, or -1.
	comment int
	// ended is false for a last line that would swallow text that was appended to the file.
	ended bool
}

// rcWord is a word without its quotes and escapes. Its span includes them.
type rcWord struct {
	span
	text string
}

// rcByte is a byte that is left after lines are joined, with its place in the file.
type rcByte struct {
	value  byte
	offset int
}

// splitRC reads a .bazelrc as Bazel's rc_file.cc does. It joins continued lines before all else, so
// that a backslash continues a comment too.
func splitRC(text string) []rcLine {
	joined := make([]rcByte, len(text))
	for i := range joined {
		joined[i] = rcByte{text[i], i}
	}
	joined = without(without(joined, "\\\r\n"), "\\\n")

	var lines []rcLine
	start, first := 0, 0
	for i, b := range joined {
		if b.value == '\n' {
			line := splitWords(joined[first:i])
			line.span, line.ended = span{start, b.offset + 1}, true
			lines = append(lines, line)
			start, first = line.end, i+1
		}
	}
	if start < len(text) {
		line := splitWords(joined[first:])
		line.span = span{start, len(text)}
		lines = append(lines, line)
	}
	return lines
}

func without(text []rcByte, unwanted string) []rcByte {
	kept := make([]rcByte, 0, len(text))
	for len(text) > 0 {
		matched := 0
		for matched < min(len(unwanted), len(text)) && text[matched].value == unwanted[matched] {
			matched++
		}
		if matched == len(unwanted) {
			text = text[matched:]
		} else {
			kept, text = append(kept, text[0]), text[1:]
		}
	}
	return kept
}

func splitWords(text []rcByte) rcLine {
	const whiteSpace = " \t\r\v\f"
	for len(text) > 0 && strings.IndexByte(whiteSpace, text[0].value) >= 0 {
		text = text[1:]
	}
	for len(text) > 0 && strings.IndexByte(whiteSpace, text[len(text)-1].value) >= 0 {
		text = text[:len(text)-1]
	}
	line := rcLine{comment: -1}
	for len(text) > 0 {
		if text[0].value == '#' {
			line.comment = text[0].offset
			break
		}
		word, length := readWord(text)
		if word != "" {
			line.words = append(line.words, rcWord{span{text[0].offset, text[length-1].offset + 1}, word})
		}
		text = text[max(length, 1):]
	}
	return line
}

// readWord follows Bazel's Tokenize, which is no shell: a backslash escapes inside single quotes too,
// "#" starts a comment inside a word, and a missing end quote is no error.
func readWord(text []rcByte) (word string, length int) {
	var read []byte
	var quote byte
	for ; length < len(text); length++ {
		switch c := text[length].value; {
		case c == '\\':
			if length+1 < len(text) {
				length++
				read = append(read, text[length].value)
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			read = append(read, c)
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(" \t\r#", c) >= 0:
			return string(read), length
		default:
			read = append(read, c)
		}
	}
	return string(read), length
}
