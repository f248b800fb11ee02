package pch

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// head is a declaration's line of the dump: `ADDRESS [parent ADDRESS] [prev ADDRESS] <RANGE> PLACE FLAGS NAME 'TYPE' REST`.
type head struct {
	address, parent, previous string
	position
	flags, name, typ, rest string
}

// position is that of a declaration's name. What is not known is 0.
type position struct{ Line, Column int }

var (
	place       = regexp.MustCompile(`^ (?:<invalid sloc>|.*?:(\d+)(?: |$))`)
	lineOfPlace = regexp.MustCompile(`:(\d+):\d+`)
	baseName    = regexp.MustCompile(`^/([^/]+?):\d+:\d+`)
	// declarationFlags come in this order.
	declarationFlags = []string{"implicit ", "used ", "referenced ", "constexpr ", "consteval ", "class ", "struct ", "union "}
)

func readHead(text string) (h head) {
	whole := text
	links, _, _ := strings.Cut(text, "<")
	words := strings.Fields(links)
	for i, word := range words {
		switch {
		case i == 0:
			h.address = word
		case words[i-1] == "parent":
			h.parent = word
		case words[i-1] == "prev":
			h.previous = word
		}
	}
	text = afterBrackets(text[len(links):])
	if match := place.FindStringSubmatch(text); match != nil {
		h.Column, _ = strconv.Atoi(match[1])
		text = text[len(match[0]):]
	}
	// A line is named only where it changes.
	if lines := lineOfPlace.FindAllStringSubmatch(whole[:len(whole)-len(text)], -1); lines != nil && h.Column > 0 {
		h.Line, _ = strconv.Atoi(lines[len(lines)-1][1])
	}
	named, typed, _ := strings.Cut(" "+text, " '")
	h.typ, h.rest, _ = strings.Cut(typed, "'")
	named = strings.TrimSpace(named) + " "
	h.name = named
	for _, flag := range declarationFlags {
		h.name = strings.TrimPrefix(h.name, flag)
	}
	h.flags, h.name = strings.TrimSuffix(named, h.name), strings.TrimSpace(h.name)
	return h
}

// lastFile returns the base name of the last file that a line names in a place, or "". Those come before any type.
func lastFile(text string) string {
	places, _, _ := strings.Cut(text, " '")
	for {
		slash := strings.LastIndexByte(places, '/')
		if slash < 0 {
			return ""
		}
		if match := baseName.FindStringSubmatch(places[slash:]); match != nil {
			return match[1]
		}
		places = places[:slash]
	}
}

// afterBrackets skips the angle brackets that text starts with.
func afterBrackets(text string) string {
	depth := 0
	for i, c := range text {
		switch c {
		case '<':
			depth++
		case '>':
			depth--
		}
		if depth == 0 {
			return text[i+1:]
		}
	}
	return ""
}

// constructorKey joins a class's own name, without scope and arguments, to a signature. A class without a name is "(unnamed at PLACE)".
func constructorKey(class, signature string) string {
	for strings.Contains(class, "<") {
		at := strings.Index(class, "<")
		class = class[:at] + afterBrackets(class[at:])
	}
	class, _, _ = strings.Cut(class, "[")
	if strings.HasSuffix(class, ")") {
		class = ""
	}
	return anyConstructor + class[strings.LastIndexAny(class, ": ")+1:] + signature
}

// constructorCalled reads an expression's `'CLASS'[:'CLASS WITHOUT ALIASES'] 'SIGNATURE'`. The key is followed by the class.
func constructorCalled(text string) string {
	quoted := strings.Split(text, "'")
	if len(quoted) != 5 && len(quoted) != 7 {
		return anyConstructor
	}
	return constructorKey(quoted[len(quoted)-4], quoted[len(quoted)-2]) + ofClass + quoted[len(quoted)-4]
}

// typeArgument reads a template's argument. One that is no type gives "", and a pack gives packArgument.
func typeArgument(text string) string {
	quoted := strings.Split(text, "'")
	switch {
	case strings.HasPrefix(text, "pack"):
		return packArgument
	case quoted[0] != "type " || len(quoted) != 3 && len(quoted) != 5:
		return ""
	}
	return quoted[len(quoted)-2]
}

// argumentsOf returns the template arguments that a class's name ends in.
func argumentsOf(class string) (arguments []string) {
	if !strings.HasSuffix(class, ">") {
		return nil
	}
	depth, start := 0, 0
	for i, c := range class {
		switch {
		case c == '<' || c == '(':
			if depth++; depth == 1 {
				arguments, start = nil, i+1
			}
		case depth == 1 && (c == ',' || c == '>'):
			arguments, start = append(arguments, strings.TrimSpace(class[start:i])), i+1
		}
		if c == '>' || c == ')' {
			depth--
		}
	}
	return arguments
}

func hasVariableBound(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "[")[1:], func(bound string) bool {
		return !strings.HasPrefix(strings.TrimLeft(bound, "0123456789"), "]")
	})
}
