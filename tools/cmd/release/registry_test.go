package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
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

// The registry's bcr_validation.py compares the cleaned path letter by letter.
func TestURLsThatTheRegistryWouldReject(t *testing.T) {
	for _, url := range []string{
		"https://example.com/example/rules_rocm/releases/download/v1/a.tar.gz",
		"http://github.com/example/rules_rocm/releases/download/v1/a.tar.gz",
		"https://user@github.com/example/rules_rocm/releases/download/v1/a.tar.gz",
		"https://github.com/Example/rules_rocm/releases/download/v1/a.tar.gz",
		"https://github.com/example/rules_rocm/raw/main/a.tar.gz",
		"https://github.com/example/rules_rocm/releases/download/../../../other/a.tar.gz",
		"file:///a.tar.gz",
	} {
		entry := exampleEntry()
		entry.url = url
		if _, err := entry.files(); err == nil || !strings.Contains(err.Error(), "--url is not below") {
			t.Errorf("%s gives %v", url, err)
		}
	}
}

func TestEarlierVersionsAreKeptInOrder(t *testing.T) {
	dir, entry := t.TempDir(), exampleEntry()
	name := filepath.Join(dir, "modules/rules_rocm/metadata.json")
	content := []byte(`{"repository": ["github:old/name"], "versions": ["1.2.2.bcr.1", "1.2.3-rc1", "1.10.0"], "yanked_versions": {"1.10.0": "Why"}}`)
	const want = `"repository":["github:old/name","github:example/rules_rocm"],` +
		`"versions":["1.2.2.bcr.1","1.2.3-rc1","1.2.3","1.10.0"],"yanked_versions":{"1.10.0":"Why"}}`
	// The second run starts from what the first has written.
	for range 2 {
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, content, 0o644))
		if err == nil {
			entry.earlier, err = readMetadata(dir)
		}
		files, filesErr := entry.files()
		if err := errors.Join(err, filesErr); err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if content = files[0].content; json.Compact(&got, content) != nil || !strings.HasSuffix(got.String(), want) {
			t.Errorf("got %s", &got)
		}
	}
}
