// Package action is how the rules call this program in a build: `rocm_configure internal MNEMONIC ARGUMENT...`.
// An action is a struct, whose fields with a `flag` tag are its flags. Each file that it reads or writes is one of them.
package action

import (
	"fmt"
	"io"
	"reflect"

	"github.com/spf13/pflag"
)

// Command is the hidden command that leads to the actions.
const Command = "internal"

// Func runs one kind of action. What the compilers print goes to messages.
type Func func(args []string, messages io.Writer) error

// Run is the Func of an action that needs nothing but its flags.
func Run[A any, P interface {
	*A
	Run() error
}](args []string, _ io.Writer) error {
	a := P(new(A))
	if _, err := Parse(args, reflect.ValueOf(a)); err != nil {
		return err
	}
	return a.Run()
}

// Parse reads a command line, and fills in the flags of the structs that these pointers lead to.
func Parse(args []string, pointers ...reflect.Value) (Arguments, error) {
	arguments, err := readArguments(args)
	if err != nil {
		return arguments, err
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for _, pointer := range pointers {
		defineFlags(flags, pointer.Elem())
	}
	if err = flags.Parse(arguments.Sections.Of(ownFlags)); err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("%q is no flag", flags.Arg(0))
	}
	return arguments, err
}

func defineFlags(flags *pflag.FlagSet, fields reflect.Value) {
	for _, field := range reflect.VisibleFields(fields.Type()) {
		name := field.Tag.Get("flag")
		if name == "" {
			continue
		}
		switch value := fields.FieldByIndex(field.Index).Addr().Interface().(type) {
		case *string:
			flags.StringVar(value, name, "", "")
		case *[]string:
			flags.StringArrayVar(value, name, nil, "")
		case *bool:
			flags.BoolVar(value, name, false, "")
		case *int:
			flags.IntVar(value, name, 0, "")
		}
	}
}
