package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxOptions bounds what imports and configs that name each other many times over can expand to.
const maxOptions = 1 << 18

// option is one word of an rc file, or two where the second is the value of the first.
type option struct{ name, value, where string }

// RC is the options of Bazel's rc files, by the command and config that their lines start with.
type RC struct {
	workspace string
	draft     File
	options   map[string][]option
	count     int
	// ReadDraft is set where one of the files, or of their imports, was the draft.
	ReadDraft bool
}

// ReadRC reads those of the rc files that exist, in order, with their imports. draft stands in for its file.
func ReadRC(workspace string, paths []string, draft File) (*RC, error) {
	rc := &RC{workspace: workspace, draft: draft, options: map[string][]option{}}
	for i, path := range paths {
		if slices.ContainsFunc(paths[:i], func(earlier string) bool { return sameFile(earlier, path) }) {
			continue
		}
		if err := rc.add(path, true, nil); err != nil {
			return nil, err
		}
	}
	return rc, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (rc *RC) add(path string, optional bool, importers []string) error {
	if slices.ContainsFunc(importers, func(importer string) bool { return sameFile(importer, path) }) {
		return fmt.Errorf("%s imports itself", path)
	}
	content, _, err := read(path)
	if rc.draft.Path != "" && sameFile(path, rc.draft.Path) {
		content, err, rc.ReadDraft = rc.draft.Content, nil, true
	}
	if err != nil && (!optional || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) && path != os.DevNull) {
		return err
	}
	number, counted := 1, 0
	for _, line := range splitRC(string(content)) {
		number, counted = number+strings.Count(string(content[counted:line.start]), "\n"), line.start
		if rc.count += len(line.words); rc.count > maxOptions {
			return fmt.Errorf("the rc files have more than the limit of %d words", maxOptions)
		}
		if len(line.words) < 2 {
			continue
		}
		where, command := fmt.Sprintf("%s:%d", path, number), line.words[0].text
		if command != "import" && !strings.HasPrefix(command, "try-import") {
			rc.options[command] = append(rc.options[command], line.options(where)...)
			continue
		}
		imported := strings.Replace(line.words[len(line.words)-1].text, "%workspace%", rc.workspace, 1)
		if !filepath.IsAbs(imported) {
			imported = filepath.Join(rc.workspace, imported)
		}
		if err := rc.add(filepath.Clean(imported), command != "import", append(importers, path)); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	return nil
}

func (l rcLine) options(where string) (all []option) {
	for i := 1; i < len(l.words); i++ {
		name, value, hasValue := strings.Cut(l.words[i].text, "=")
		if !hasValue && i+1 < len(l.words) && slices.Contains([]string{"--config", "--repo_env", "--action_env", "--flag_alias"}, name) {
			i++
			value = l.words[i].text
		}
		all = append(all, option{name, value, where})
	}
	return all
}
