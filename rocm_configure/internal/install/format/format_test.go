package format

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzParseManifest(f *testing.F) {
	f.Add(`{"format": 1, "versions": {"rocm": {"major": 6, "minor": 4, "patch": 1}}, "amdgpu_targets": ["gfx90a"], "files": ["REPO.bazel"]}`)
	f.Add("\ufeff{\r\n\t\"format\": 1, \"later\": true\r\n}\r\n")
	for _, bad := range []string{``, `null`, `{}`, `{"format": 99}`, `{"format": -1}`, `{"format": 1, "files": 3}`, `{"format": 1`} {
		f.Add(bad)
	}
	f.Fuzz(func(t *testing.T, content string) {
		manifest, err := ParseManifest(content)
		if err != nil {
			return
		}
		if manifest.Format < 1 || manifest.Format > Current {
			t.Errorf("format %d was accepted", manifest.Format)
		}
		written, _ := json.Marshal(manifest)
		if again, err := ParseManifest(string(written)); err != nil || !reflect.DeepEqual(manifest, again) {
			t.Errorf("%v was read back as %v, %v", manifest, again, err)
		}
	})
}
