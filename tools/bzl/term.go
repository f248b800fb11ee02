package bzl

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

// Term is a name from outside the checkout, such as attr.string, or the result of calling a Term.
type Term struct {
	name   string
	Callee *Term
	Args   starlark.Tuple
	Kwargs starlark.StringDict

	loader *Loader
}

// IsCallOf reports whether t is the result of calling this name.
func (t *Term) IsCallOf(name string) bool { return t.Callee != nil && t.Callee.name == name }

// Text returns a keyword argument that is a string, or "".
func (t *Term) Text(keyword string) string {
	text, _ := t.Kwargs[keyword].(starlark.String)
	return string(text)
}

// Terms returns a keyword argument that maps names to Terms, such as attrs, without its private names.
func (t *Term) Terms(keyword string) map[string]*Term {
	terms := map[string]*Term{}
	if dict, is := t.Kwargs[keyword].(*starlark.Dict); is {
		for key, value := range dict.Entries() {
			name, _ := starlark.AsString(key)
			if term, is := value.(*Term); is && !strings.HasPrefix(name, "_") {
				terms[name] = term
			}
		}
	}
	return terms
}

func (t *Term) String() string {
	if t.Callee != nil {
		return t.Callee.String() + t.Args.String()
	}
	return t.name
}

// Type is part of starlark.Value.
func (t *Term) Type() string { return "term" }

// Freeze is part of starlark.Value.
func (t *Term) Freeze() {}

// Truth is part of starlark.Value.
func (t *Term) Truth() starlark.Bool { return true }

// Hash is part of starlark.Value.
func (t *Term) Hash() (uint32, error) { return starlark.String(t.String()).Hash() }

// Attr gives a Term every field.
func (t *Term) Attr(name string) (starlark.Value, error) {
	return &Term{name: t.String() + "." + name, loader: t.loader}, nil
}

// AttrNames is part of starlark.HasAttrs.
func (t *Term) AttrNames() []string { return nil }

// Binary lets a Term stand on either side of an operator, as a select does.
func (t *Term) Binary(syntax.Token, starlark.Value, starlark.Side) (starlark.Value, error) {
	return t, nil
}

// Iterate lets a Term stand for a list, an empty one.
func (t *Term) Iterate() starlark.Iterator { return starlark.Tuple{}.Iterate() }

// Name is part of starlark.Callable.
func (t *Term) Name() string { return t.String() }

// CallInternal records a call.
func (t *Term) CallInternal(_ *starlark.Thread, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	call := &Term{Callee: t, Args: slices.Clone(args), Kwargs: starlark.StringDict{}, loader: t.loader}
	for _, pair := range kwargs {
		call.Kwargs[string(pair[0].(starlark.String))] = pair[1]
	}
	t.loader.Calls = append(t.loader.Calls, call)
	return call, nil
}
