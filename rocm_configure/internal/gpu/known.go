package gpu

// Known returns the name of every processor in the table.
func Known() []string {
	names := make([]string, len(processors))
	for i, p := range processors {
		names[i] = p.name
	}
	return names
}
