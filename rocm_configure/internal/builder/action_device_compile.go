package builder

import "fmt"

func init() { actions["HipDeviceCompile"] = func() action { return new(deviceCompile) } }

// deviceCompile makes a code object for one GPU, or with rdc bitcode. In a split compile it is the front end.
type deviceCompile struct {
	compileFlags
	sourceFlags
	Target string `flag:"offload-arch"`
}

func (a *deviceCompile) run(e *env) error {
	if err := a.eachUnit(e, e.Output, func(u unit) error { return a.compileUnit(e, a.call(e), u) }, nil); err != nil {
		return err
	}
	return a.listUnread(e, a.sourceFlags)
}

func (a *deviceCompile) compileUnit(e *env, c call, u unit) error {
	s, err := e.planDevice(c, a.Target, u, "-c")
	if err != nil {
		return err
	}
	fmt.Fprint(e.Messages, s.warnings)
	if err := a.makeCode(e, a.Source, s, u.Output); err != nil {
		return fmt.Errorf("%s does not compile for %s: %w", u.Source, a.Target, err)
	}
	return nil
}
