package main

import (
	"encoding/json"
	"strings"
	"testing"
)

// stream turns lines of the form "action test output" into the JSON of one package. A test of - is none.
func stream(t *testing.T, lines []string) string {
	t.Helper()
	var text strings.Builder
	for _, line := range lines {
		fields := append(strings.SplitN(line, " ", 3), "")
		e := event{Action: fields[0], Package: modulePrefix + "tests", Test: strings.TrimPrefix(fields[1], "-"), Output: fields[2]}
		if err := json.NewEncoder(&text).Encode(e); err != nil {
			t.Fatal(err)
		}
	}
	return text.String()
}

func TestReport(t *testing.T) {
	for _, tc := range []struct {
		name         string
		events       []string
		want         string
		shown, quiet string
	}{
		{
			name: "each result",
			events: []string{
				"run A", "output A chatter", "pass A", "run B", "output B broken", "fail B", "run C", "skip C", "fail -",
			},
			want: "1 passed, 1 failed, 1 skipped", shown: "broken", quiet: "chatter",
		},
		{
			name:   "subtests count in place of their parent",
			events: []string{"run A", "run A/x/1", "pass A/x/1", "run A/y", "fail A/y", "fail A", "fail -"},
			want:   "1 passed, 1 failed, 0 skipped",
		},
		{
			name:   "a parent that fails by itself",
			events: []string{"run A", "run A/x", "pass A/x", "output A cleanup", "fail A", "fail -"},
			want:   "1 passed, 1 failed, 0 skipped", shown: "cleanup",
		},
		{
			name:   "a name that starts with another is no subtest",
			events: []string{"run A", "run AB", "pass AB", "pass A", "pass -"},
			want:   "2 passed, 0 failed, 0 skipped", shown: "ok AB",
		},
		{
			name:   "build failure",
			events: []string{"build-output - undefined: x", "build-fail -", "start -", "fail -"},
			want:   "0 passed, 1 failed, 0 skipped", shown: "undefined: x",
		},
		{
			name:   "time-out",
			events: []string{"run A", "output A panic: test timed out", "fail -"},
			want:   "0 passed, 1 failed, 0 skipped", shown: "timed out",
		},
		{
			name:   "package without tests",
			events: []string{"start -", "output - no test files", "skip -"},
			want:   "0 passed, 0 failed, 0 skipped", quiet: "no test files",
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var out strings.Builder
			report := newReport(&out)
			if err := report.read(strings.NewReader(stream(t, tc.events))); err != nil {
				t.Fatal(err)
			}
			if got := report.String(); got != tc.want {
				t.Errorf("counted %q, want %q", got, tc.want)
			}
			if !strings.Contains(out.String(), tc.shown) || tc.quiet != "" && strings.Contains(out.String(), tc.quiet) {
				t.Errorf("printed %q, want it with %q and without %q", &out, tc.shown, tc.quiet)
			}
		})
	}
}
