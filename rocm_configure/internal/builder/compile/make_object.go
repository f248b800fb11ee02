package compile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// MakeObject ends a split compile. It takes the back end's code where that is what one call would make and say.
// Otherwise it makes that call.
type MakeObject struct {
	Compile
	// Log is the front end's. Code and Report are the back end's.
	Log    string `flag:"log"`
	Code   string `flag:"code"`
	Report string `flag:"report"`
}

// Run writes the object.
func (a *MakeObject) Run(e *driver.Env) error {
	var done progress
	if err := files.ReadJSON(a.Report, &done); err != nil {
		return err
	}
	u := driver.Unit{Source: a.Source, Output: e.Output, ID: a.ID}
	if done.HasCode {
		return errors.Join(a.takeCode(e, done, u), a.listSourcesUnused(e, a.Log))
	}
	s, err := a.plan(e, u)
	if err != nil {
		return err
	}
	a.readsMore = true
	if err := a.compileAgain(e, s, u); err != nil {
		return err
	}
	return a.listUnread(e, a.Log)
}

func (a *MakeObject) takeCode(e *driver.Env, done progress, u driver.Unit) error {
	fmt.Fprint(e.Messages, done.LinkMessages)
	if err := files.Copy(a.Code, u.Output); err != nil {
		return err
	}
	return a.completeHost(e, u)
}

var summary = regexp.MustCompile(`(?m)^\d+ warnings? generated.*\n\z`)

func withoutSummary(printed string) string { return summary.ReplaceAllString(printed, "") }

// compileAgain leaves out the messages that the front end has given already.
func (a *MakeObject) compileAgain(e *driver.Env, s driver.Steps, u driver.Unit) error {
	log, err := os.ReadFile(a.Log)
	if err != nil {
		return err
	}
	var printed bytes.Buffer
	quiet := *e
	quiet.Messages = &printed
	err = a.inOneCall(&quiet, s, u)
	if rest := strings.Replace(printed.String(), withoutSummary(string(log)), "", 1); withoutSummary(rest) != "" {
		fmt.Fprint(e.Messages, rest)
	}
	return err
}
