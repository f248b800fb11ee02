package clang

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// ExpandFiles reads @file arguments. As with gcc, one that names no file stays as it is.
func ExpandFiles(args []string) ([]string, error) { return expandFiles(args, nil) }

// within are the files that lead to args.
func expandFiles(args []string, within []os.FileInfo) ([]string, error) {
	var expanded []string
	for _, arg := range args {
		path, info := argumentFile(arg)
		if info == nil {
			expanded = append(expanded, arg)
			continue
		}
		if slices.ContainsFunc(within, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
			return nil, fmt.Errorf("the argument file %s includes itself", path)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		words, err := expandFiles(SplitWords(string(content)), append(within, info))
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}

// argumentFile passes over a pipe, since reading it would leave nothing for the compiler.
func argumentFile(arg string) (string, os.FileInfo) {
	if path, ok := strings.CutPrefix(arg, "@"); ok {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, info
		}
	}
	return "", nil
}

// SplitWords reads text as gcc reads an argument file. Unlike in a shell, a backslash escapes
// inside single quotes too, and a quote that is left open is no error.
func SplitWords(text string) []string {
	var (
		words           []string
		word            []byte
		quote           byte
		inWord, escaped bool
	)
	for _, c := range []byte(text) {
		switch {
		case escaped:
			word, escaped = append(word, c), false
		case c == '\\':
			escaped = true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(" \t\n\v\f\r", c) < 0:
			word = append(word, c)
		default:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

// JoinWords returns the argument file that SplitWords, gcc and LLVM's programs read as words.
func JoinWords(words []string) string {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(quote(word) + "\n")
	}
	return text.String()
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(word string) string { return `"` + escapes.Replace(word) + `"` }
