package devenv

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"sync"
)

// goSettings is the part of `go env` that every Machine shares with the user.
type goSettings struct {
	GOROOT, GOCACHE, GOMODCACHE, GOFLAGS, GOPROXY, GONOPROXY, GOSUMDB, GONOSUMDB string
}

var userGo = sync.OnceValues(func() (goSettings, error) {
	var settings goSettings
	text, err := output(exec.Command("go", "env", "-json"))
	if err != nil {
		return settings, err
	}
	if err := json.Unmarshal([]byte(text), &settings); err != nil {
		return settings, err
	}
	// A root can only mount what exists.
	return settings, errors.Join(os.MkdirAll(settings.GOCACHE, 0o755), os.MkdirAll(settings.GOMODCACHE, 0o755))
})

func (s goSettings) environ() []string {
	return []string{
		"GOCACHE=" + s.GOCACHE, "GOMODCACHE=" + s.GOMODCACHE, "GOFLAGS=" + s.GOFLAGS, "GOTOOLCHAIN=local",
		"GOPROXY=" + s.GOPROXY, "GONOPROXY=" + s.GONOPROXY, "GOSUMDB=" + s.GOSUMDB, "GONOSUMDB=" + s.GONOSUMDB,
	}
}
