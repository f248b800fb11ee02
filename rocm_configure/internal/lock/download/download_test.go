package download_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func get(t *testing.T, client *download.Client, address string) (string, error) {
	t.Helper()
	parsed, err := url.Parse(address)
	modelgpu.Must(t, err)
	content, err := client.Get(parsed, 1000)
	return string(content), err
}

func cut(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "100")
	fmt.Fprint(w, "half")
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestFaults(t *testing.T) {
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		requests int32
		want     string
	}{
		"a server's error": {status(503), 3, "in 3 attempts: the server answered 503 Service Unavailable. Check"},
		"no such file":     {status(404), 1, "there is no such file (404 Not Found)"},
		"no password":      {status(401), 1, "the server answered 401 Unauthorized"},
		"a cut download":   {cut, 3, "the download was cut after 4 bytes: unexpected EOF"},
		"a stated size":    {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "1001") }, 1, "the limit is 1000 bytes"},
		"no end": {func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				fmt.Fprint(w, "more")
			}
		}, 1, "the limit is 1000 bytes"},
		"a redirect to a file": {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "file:///absent", http.StatusFound) }, 1, "less safe"},
	} {
		var requests atomic.Int32
		client := download.New(new(strings.Builder))
		client.Pause = 0
		_, err := get(t, client, modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			c.handler(w, r)
		})))
		if err == nil || !strings.Contains(err.Error(), c.want) || requests.Load() != c.requests {
			t.Errorf("%s: got %v after %d requests, want %q after %d", name, err, requests.Load(), c.want, c.requests)
		}
		if errors.Is(err, download.ErrNotFound) != (name == "no such file") {
			t.Errorf("%s: %v is of the wrong kind", name, err)
		}
	}
}

func TestARefusalSaysHowToLogIn(t *testing.T) {
	server := modelapt.Serve(t, status(http.StatusUnauthorized))
	for user, want := range map[string]string{"": "Pass --apt again", "me:hunter2@": "Check the password"} {
		address, _ := url.Parse(strings.Replace(server, "//", "//"+user, 1))
		if _, err := download.New(new(strings.Builder)).Get(address, 1000); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("as %q, got %v", user, err)
		}
	}
}

func TestTriesAgain(t *testing.T) {
	var requests atomic.Int32
	answers := []http.HandlerFunc{status(500), cut, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "whole") }}
	address := modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { answers[requests.Add(1)-1](w, r) }))
	var progress strings.Builder
	client := download.New(&progress)
	client.Pause = 0
	if got, err := get(t, client, address); got != "whole" || strings.Count(progress.String(), "Trying again") != 2 {
		t.Errorf("got %q and %v, with:\n%s", got, err, &progress)
	}
}

func TestTimesOut(t *testing.T) {
	address := modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/later" {
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	}))
	silent, slow := download.New(new(strings.Builder)), download.New(new(strings.Builder))
	silent.Attempts, silent.Silence, slow.Attempts, slow.Deadline = 1, 50*time.Millisecond, 1, 50*time.Millisecond
	for client, want := range map[*download.Client]string{silent: "the server sent nothing for 50ms", slow: "timed out after 50ms"} {
		for _, path := range []string{"/at-once", "/later"} {
			if _, err := get(t, client, address+path); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", path, err, want)
			}
		}
	}
}

func TestStaysOnHTTPS(t *testing.T) {
	server := httptest.NewTLSServer(http.RedirectHandler(modelapt.Serve(t, status(200)), http.StatusFound))
	defer server.Close()
	client := download.New(new(strings.Builder))
	if _, err := get(t, client, server.URL); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("an unknown certificate gave %v", err)
	}
	client.Transport = server.Client().Transport
	if _, err := get(t, client, server.URL); err == nil || !strings.Contains(err.Error(), "less safe") {
		t.Errorf("a redirect to HTTP gave %v", err)
	}
}
