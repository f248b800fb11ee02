// Package lockfile is rocm.lock.json. Users commit it, so every released format must stay readable.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Format is the version that is written. A field that a reader may ignore needs no new one.
const Format = 1

// DefaultName is the lock's name at the root of a workspace.
const DefaultName = "rocm.lock.json"

// Lock is a set of packages, and how it came about. A build needs only Format and Packages.
type Lock struct {
	Format int `json:"format"`
	Request
	// Architecture is Debian's name for the CPU that the packages are for.
	Architecture string `json:"architecture,omitempty"`
	// Fingerprints are those of the keys that signed the repositories.
	Fingerprints []string `json:"fingerprints,omitempty"`
	// HostPackages are the dependencies that are expected of the host, as a control file spells them.
	HostPackages []string  `json:"host_packages,omitempty"`
	Packages     []Package `json:"packages"`
}

// Package is one .deb file.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Target is set for a package that holds only the kernels of one GPU or family.
	Target string   `json:"amdgpu_target,omitempty"`
	URLs   []string `json:"urls"`
	SHA256 string   `json:"sha256"`
	Size   int64    `json:"size"`
}

// Parse reads a lock of this release or an earlier one.
func Parse(content []byte) (*Lock, error) {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	// A later format may give the other fields other types.
	var head struct {
		Format int `json:"format"`
	}
	switch err := json.Unmarshal(content, &head); {
	case err != nil:
		return nil, explain(content, err)
	case head.Format < 1:
		return nil, errors.New(`it has no "format"`)
	case head.Format > Format:
		return nil, fmt.Errorf("%w: it has format %d, and this release knows up to %d", ErrNewer, head.Format, Format)
	}
	var lock Lock
	if err := json.Unmarshal(content, &lock); err != nil {
		return nil, explain(content, err)
	}
	if len(lock.Packages) == 0 {
		return nil, errors.New(`it has no "packages"`)
	}
	seen := map[string]bool{}
	for i, p := range lock.Packages {
		lock.Packages[i].SHA256 = strings.ToLower(p.SHA256)
		if err := lock.Packages[i].Check(); err != nil {
			return nil, err
		}
		if seen[p.Name] {
			return nil, fmt.Errorf("it lists %s twice", p.Name)
		}
		seen[p.Name] = true
	}
	return &lock, nil
}

// ErrNewer is wrapped for a lock that only a later release can read.
var ErrNewer = errors.New("a later rules_rocm wrote it")

// Remedy says what to do about an error of Parse.
func Remedy(err error) string {
	if errors.Is(err, ErrNewer) {
		return "Upgrade rules_rocm"
	}
	return "Restore it from version control, or delete it and run `lock` again"
}

func explain(content []byte, err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d is no JSON: %w", 1+bytes.Count(content[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return fmt.Errorf("its %q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return errors.New("it is no JSON object")
}

var (
	// A package's name becomes that of a file.
	packageName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9+._-]*$`)
	sha256Hex   = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Check reports what keeps the package from being fetched and verified.
func (p Package) Check() error {
	isRelative := func(text string) bool {
		address, err := url.Parse(text)
		return err != nil || !address.IsAbs()
	}
	switch {
	case !packageName.MatchString(p.Name):
		return fmt.Errorf("%q is no name of a package", p.Name)
	case !sha256Hex.MatchString(p.SHA256):
		return fmt.Errorf("the package %s has no valid SHA-256", p.Name)
	case len(p.URLs) == 0 || slices.ContainsFunc(p.URLs, isRelative):
		return fmt.Errorf("the package %s has no valid URL", p.Name)
	}
	return nil
}

// Bytes returns the file. The order of repositories and of a package's URLs has a meaning. All else is sorted.
func (l Lock) Bytes() ([]byte, error) {
	l.Format = Format
	for _, list := range []*[]string{&l.Keyrings, &l.Require, &l.Targets, &l.Added, &l.Fingerprints, &l.HostPackages} {
		*list = sortedSet(*list)
	}
	l.Packages = slices.SortedFunc(slices.Values(l.Packages), func(a, b Package) int { return strings.Compare(a.Name, b.Name) })
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(l)
	return content.Bytes(), err
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
