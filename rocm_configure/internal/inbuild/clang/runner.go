package clang

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// WorkingDir is what the programs take for their working directory, so that every sandbox is the same place to them.
const WorkingDir = "/proc/self/cwd"

// longestCommand is how many bytes of arguments a program gets directly. Linux takes no longer word.
const longestCommand = 128 << 10

// Runner runs one clang, and the programs beside it.
type Runner struct {
	// Path is the compiler.
	Path string
	// Dir takes temporary files, those of the programs too.
	Dir string
	// Messages takes what the programs print.
	Messages io.Writer
	// Verbose has each job printed before it runs, as the driver does under -v.
	Verbose bool
}

// NewRunner returns a Runner with a folder of its own, which Close removes.
func NewRunner(path string, messages io.Writer) (Runner, error) {
	dir, err := os.MkdirTemp("", "hip")
	return Runner{Path: path, Dir: dir, Messages: messages}, err
}

// Close removes the temporary files.
func (r Runner) Close() error { return os.RemoveAll(r.Dir) }

// Sibling returns the path of another program of the compiler's LLVM.
func (r Runner) Sibling(name string) string { return filepath.Join(filepath.Dir(r.Path), name) }

// Write makes a temporary file, and returns its path.
func (r Runner) Write(name, content string) (string, error) {
	path := filepath.Join(r.Dir, name)
	return path, os.WriteFile(path, []byte(content), 0o666)
}

// Run runs a job with this text as its standard input.
func (r Runner) Run(job Job, input string) error {
	if r.Verbose {
		fmt.Fprintln(r.Messages, job)
	}
	cmd := exec.Command(job[0], job[1:]...)
	if len(strings.Join(job, " ")) > longestCommand {
		// clang reads its mode before it reads any file.
		file, err := r.Write("arguments", JoinWords(job[2:]))
		if err != nil {
			return err
		}
		cmd = exec.Command(job[0], job[1], "@"+file)
	}
	// Huge pages for the heap make a compile about 7% faster.
	cmd.Env = append(os.Environ(), "TMPDIR="+r.Dir, "PWD="+WorkingDir, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216")
	cmd.Stdout, cmd.Stderr = r.Messages, r.Messages
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", filepath.Base(job[0]), err)
	}
	return nil
}

// Output runs a job as Run does, and returns what it printed.
func (r Runner) Output(job Job, input string) (string, error) {
	// Not a pipe: the driver prints its jobs a byte at a time, and each would wake this program.
	file, err := os.CreateTemp(r.Dir, "printed")
	if err != nil {
		return "", err
	}
	defer file.Close()
	r.Messages = file
	err = r.Run(job, input)
	printed, readErr := os.ReadFile(file.Name())
	return string(printed), errors.Join(err, readErr)
}

// Plan is what the driver would do.
type Plan struct {
	// Args are what it was asked.
	Args []string
	Jobs []Job
	// Warnings are the driver's own.
	Warnings string
}

// Refusal is the error for a call that the driver does not accept. It holds the driver's messages.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Plan asks the driver what it would do with these arguments.
func (r Runner) Plan(args []string) (Plan, error) {
	r.Verbose = false
	printed, err := r.Output(slices.Concat(Job{r.Path, "-###"}, args), "")
	jobs, lines := parseJobs(printed)
	messages := func(kinds ...string) string {
		var text strings.Builder
		for _, line := range lines {
			if slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(line, kind) }) {
				text.WriteString(line + "\n")
			}
		}
		return text.String()
	}
	// The status says nothing: up to clang 16 it is 0 after an error.
	if messages("error: ") != "" {
		return Plan{}, Refusal(strings.TrimSpace(messages("error: ", "note: ")))
	}
	if err != nil || len(jobs) == 0 {
		return Plan{}, errors.Join(fmt.Errorf("%s does not say what it would run:\n%s", r.Path, strings.TrimSpace(printed)), err)
	}
	// The driver removes the temporary folders that it has named.
	for _, job := range jobs {
		if output := job.Value("-o"); strings.HasPrefix(output, r.Dir) {
			if err := os.MkdirAll(filepath.Dir(output), 0o777); err != nil {
				return Plan{}, err
			}
		}
	}
	return Plan{args, jobs, messages("warning: ")}, nil
}
