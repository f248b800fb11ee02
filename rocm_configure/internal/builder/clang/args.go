package clang

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// ExpandFiles reads @file arguments, and also returns those files. As with gcc, an argument that names no file stays as it is.
func ExpandFiles(args []string) (expanded, files []string, err error) { return expandFiles(args, nil) }

// within are the files that lead to args.
func expandFiles(args []string, within []os.FileInfo) (expanded, files []string, err error) {
	for _, arg := range args {
		path, info := argumentFile(arg)
		if info == nil {
			expanded = append(expanded, arg)
			continue
		}
		if slices.ContainsFunc(within, func(outer os.FileInfo) bool { return os.SameFile(outer, info) }) {
			return nil, nil, fmt.Errorf("the argument file %s includes itself", path)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		args, nested, err := expandFiles(SplitArgs(string(content)), append(within, info))
		if err != nil {
			return nil, nil, err
		}
		expanded, files = append(expanded, args...), append(append(files, path), nested...)
	}
	return expanded, files, nil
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

// SplitArgs reads text as gcc reads an argument file. Unlike in a shell, a backslash escapes
// inside single quotes too, and a quote that is left open is no error.
func SplitArgs(text string) []string {
	var (
		args           []string
		arg            []byte
		quote          byte
		inArg, escaped bool
	)
	for _, c := range []byte(text) {
		switch {
		case escaped:
			arg, escaped = append(arg, c), false
		case c == '\\':
			escaped = true
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			arg = append(arg, c)
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(" \t\n\v\f\r", c) < 0:
			arg = append(arg, c)
		default:
			if inArg {
				args = append(args, string(arg))
			}
			arg, inArg = arg[:0], false
			continue
		}
		inArg = true
	}
	if inArg {
		args = append(args, string(arg))
	}
	return args
}

// JoinArgs returns the argument file that SplitArgs, gcc and LLVM's programs read as arguments.
func JoinArgs(args []string) string {
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(quote(arg) + "\n")
	}
	return text.String()
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(arg string) string { return `"` + escapes.Replace(arg) + `"` }

// StringLiteral returns a string for C or the assembler. A hexadecimal escape would take in the digits that follow it.
func StringLiteral(text string) string {
	var quoted strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0 {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}
