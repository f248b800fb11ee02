package clang

import (
	"slices"
	"strings"
)

// Option is an option of the driver. Where it passes the next word on to a side or a program, it has that word too.
type Option []string

// Options is a command line.
type Options []Option

// Parse groups words into options.
func Parse(words []string) Options {
	var options Options
	for i := 0; i < len(words); i++ {
		word := words[i]
		passesOn := strings.HasPrefix(word, "-X") && !strings.Contains(word, "=") || word == "-mllvm" || word == "-target" || word == "--param"
		if passesOn && i+1 < len(words) {
			i++
			options = append(options, Option{word, words[i]})
		} else if list, isList := strings.CutPrefix(word, "-fsanitize="); isList {
			// One at a time, since one of them may have to be left out.
			for name := range strings.SplitSeq(list, ",") {
				options = append(options, Option{"-fsanitize=" + name})
			}
		} else {
			options = append(options, Option{word})
		}
	}
	return options
}

func (o Option) String() string { return strings.Join(o, " ") }

// Is reports whether the option starts with any of these.
func (o Option) Is(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(o[0], prefix) })
}

// Words returns the command line.
func (all Options) Words() []string {
	var words []string
	for _, option := range all {
		words = append(words, option...)
	}
	return words
}

// Without returns the options that start with none of these.
func (all Options) Without(prefixes ...string) Options {
	return slices.DeleteFunc(slices.Clone(all), func(o Option) bool { return o.Is(prefixes...) })
}

// Only returns the options that start with any of these.
func (all Options) Only(prefixes ...string) Options {
	return slices.DeleteFunc(slices.Clone(all), func(o Option) bool { return !o.Is(prefixes...) })
}

// Last returns the last option that starts with any of these, or "".
func (all Options) Last(prefixes ...string) string {
	if found := all.Only(prefixes...); len(found) > 0 {
		return found[len(found)-1][0]
	}
	return ""
}

// Blames reports whether the driver's messages quote this option, or its name and its value.
func (r Refusal) Blames(option Option) bool {
	quotes := func(text string) bool { return strings.Contains(string(r), "'"+text+"'") }
	if !option.Is("-") {
		return false
	}
	if quotes(option.String()) {
		return true
	}
	cut := strings.IndexAny(option[0], "=,") + 1
	if cut == 0 {
		return false
	}
	name, values := option[0][:cut], strings.Split(option[0][cut:], ",")
	if !quotes(name) && !quotes(name[1:]) {
		return false
	}
	return slices.ContainsFunc(values, quotes) || strings.Contains(string(r), "unsupported option '"+name+"'")
}
