package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func exampleEntry() registryEntry {
	return registryEntry{
		version: "1.2.3", repository: "example/rules_rocm", url: "https://github.com/example/rules_rocm/releases/download/v1.2.3/a.tar.gz",
		maintainers: []string{"Team <team@example.com> @example 42", " Other team <other@example.com> "},
	}
}

// The registry's metadata.schema.json requires four of these keys and one maintainer, and allows no key that it does not know.
func TestMetadata(t *testing.T) {
	files, err := exampleEntry().files()
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"homepage":"https://github.com/example/rules_rocm","maintainers":[` +
		`{"name":"Team","email":"team@example.com","github":"example","github_user_id":42},{"name":"Other team","email":"other@example.com"}],` +
		`"repository":["github:example/rules_rocm"],"versions":["1.2.3"],"yanked_versions":{}}`
	var got bytes.Buffer
	if err := json.Compact(&got, files[0].content); err != nil || got.String() != want {
		t.Errorf("%s is %s (%v)", files[0].name, &got, err)
	}
}

func TestEntriesThatTheRegistryWouldReject(t *testing.T) {
	for want, spoil := range map[string]func(*registryEntry){
		"needs the project's OWNER/NAME": func(e *registryEntry) { e.repository = "" },
		"at least one --maintainer":      func(e *registryEntry) { e.maintainers = nil },
		"only half of an account":        func(e *registryEntry) { e.maintainers[0] = "Team <team@example.com> example" },
		"--url is not below":             func(e *registryEntry) { e.repository = "other/rules_rocm" },
	} {
		entry := exampleEntry()
		spoil(&entry)
		if _, err := entry.files(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
