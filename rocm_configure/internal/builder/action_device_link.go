package builder

func init() { actions["HipDeviceLink"] = func() action { return new(deviceLink) } }

// deviceLink makes one code object of the bitcode of relocatable units.
type deviceLink struct {
	Target  string   `flag:"offload-arch"`
	Bitcode []string `flag:"bitcode"`
}

func (a *deviceLink) run(e *env) error {
	s, err := e.planLink(e.sections, a.Target)
	if err != nil {
		return err
	}
	bitcode, err := s.orEmpty(e.Runner, a.Bitcode)
	if err != nil {
		return err
	}
	return s.link(e.Runner, bitcode, e.Output)
}
