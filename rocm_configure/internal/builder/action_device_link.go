package builder

import "os"

func init() { actions["HipDeviceLink"] = func() action { return new(deviceLink) } }

// deviceLink makes one code object of relocatable device code.
type deviceLink struct {
	Target string `flag:"offload-arch"`
	// Code is bitcode, and objects for the GPU.
	Code []string `flag:"code"`
	// IfAny is set where the link was planned only because a prebuilt library might have device code.
	IfAny bool `flag:"if-any"`
}

func (a *deviceLink) run(e *env) error {
	if a.IfAny && len(a.Code) == 0 {
		return os.WriteFile(e.Output, nil, 0o666)
	}
	s, err := e.planLink(e.sections, a.Target)
	if err != nil {
		return err
	}
	code, err := s.orEmpty(e.Runner, a.Code)
	if err != nil {
		return err
	}
	return s.link(e.Runner, code, e.Output)
}
