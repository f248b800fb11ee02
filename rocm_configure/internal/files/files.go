// Package files reads and writes the small files that the rules and their actions pass to each other.
package files

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
)

// ReadJSON fills value from a file.
func ReadJSON[T any](path string, value *T) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}

// WriteJSON writes what ReadJSON reads.
func WriteJSON[T any](path string, value T) error {
	content, err := json.Marshal(value)
	return errors.Join(err, os.WriteFile(path, content, 0o666))
}

// ReadList returns the lines of a list that Bazel wrote. Without a path, the list is empty.
func ReadList(path string) ([]string, error) {
	if path == "" {
		return nil, nil
	}
	content, err := os.ReadFile(path)
	return strings.FieldsFunc(string(content), func(c rune) bool { return c == '\n' }), err
}

// Copy copies a file's content.
func Copy(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o666)
}
