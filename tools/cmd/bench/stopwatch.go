package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// stopwatchFlag makes this program time others. It is started anew on the machine, so that neither
// entering a root nor its own memory counts.
const stopwatchFlag = "--stopwatch"

// contender is a command to measure.
type contender struct {
	Argv []string
	// Clear is removed before each run, outside the time.
	Clear string
	// Into is a file for output that is too large to hold: what this program holds counts towards the memory of those that it starts.
	Into string
	// Runs is how often it runs in each round.
	Runs int
}

// measurement is the median time, the highest memory, and the last standard output.
type measurement struct {
	Time      time.Duration
	PeakBytes int64
	Output    string
}

type race struct {
	Rounds     int
	Contenders []contender
}

// sideBySide measures contenders in turns, so that all meet the same load. A first round warms the caches.
func sideBySide(m devenv.Machine, dir string, rounds int, contenders ...contender) ([]measurement, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	request, err := json.Marshal(race{rounds, contenders})
	if err != nil {
		return nil, err
	}
	answer, err := output(m.Command(dir, nil, self, stopwatchFlag, string(request)))
	if err != nil {
		return nil, err
	}
	var results []measurement
	err = json.Unmarshal([]byte(answer), &results)
	return results, err
}

func runStopwatch(request string) error {
	var r race
	if err := json.Unmarshal([]byte(request), &r); err != nil {
		return err
	}
	results, times := make([]measurement, len(r.Contenders)), make([][]time.Duration, len(r.Contenders))
	for round := range r.Rounds + 1 {
		for i, c := range r.Contenders {
			for range max(c.Runs, 1) {
				m, err := c.measure()
				if err != nil {
					return err
				}
				if round > 0 {
					times[i] = append(times[i], m.Time)
					results[i].PeakBytes, results[i].Output = max(results[i].PeakBytes, m.PeakBytes), m.Output
				}
			}
		}
	}
	for i := range results {
		slices.Sort(times[i])
		results[i].Time = times[i][len(times[i])/2]
	}
	return json.NewEncoder(os.Stdout).Encode(results)
}

func (c contender) measure() (measurement, error) {
	if err := os.RemoveAll(c.Clear); err != nil {
		return measurement{}, err
	}
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	var text, messages strings.Builder
	cmd.Stdout, cmd.Stderr = &text, &messages
	if c.Into != "" {
		file, err := os.Create(c.Into)
		if err != nil {
			return measurement{}, err
		}
		defer file.Close()
		cmd.Stdout = file
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return measurement{}, fmt.Errorf("%s: %w\n%s", cmd, err, &messages)
	}
	return measurement{time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10, text.String()}, nil
}

// output returns what cmd prints, and its messages only in an error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	text, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(text), nil
}
