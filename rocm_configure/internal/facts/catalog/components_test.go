package catalog

import (
	"slices"
	"testing"
)

func TestRowsFollowWhatTheyInclude(t *testing.T) {
	if Components[0].Name != HIP {
		t.Error("HIP is not the first row")
	}
	var earlier []string
	for _, c := range Components {
		for _, name := range c.Includes {
			if !slices.Contains(earlier, name) {
				t.Errorf("%s includes %s, which is no earlier row", c.Name, name)
			}
		}
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			if slices.Contains(earlier, name) {
				t.Errorf("%s names two rows", name)
			}
			earlier = append(earlier, name)
		}
	}
}
