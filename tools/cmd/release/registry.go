package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"net/mail"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// presubmit is what the registry's CI builds. Its machines have no ROCm, so this is the form
// that every user without one gets.
const presubmit = `matrix:
  platform: [debian11, ubuntu2204]
  bazel: [7.x, 8.x, 9.x]
tasks:
  verify_targets:
    name: Build with ROCm switched off
    platform: ${{ platform }}
    bazel: ${{ bazel }}
    build_flags:
      - --repo_env=TF_NEED_ROCM=0
    build_targets:
      - "@rules_rocm//rocm:all"
`

// registryEntry is one version of the module, as the Bazel Central Registry lists it.
type registryEntry struct {
	version, url, integrity, homepage, repository string
	maintainers                                   []string
	moduleFile                                    []byte
	// localURL stands in where no url is given.
	localURL string
	// earlier is the metadata that the registry has so far.
	earlier metadataJSON
}

type maintainer struct {
	Name  string `json:"name"`
	Email string `json:"email"`
	// The registry lets this account approve new versions.
	GitHub   string `json:"github,omitempty"`
	GitHubID int    `json:"github_user_id,omitempty"`
}

type metadataJSON struct {
	Homepage       string            `json:"homepage"`
	Maintainers    []maintainer      `json:"maintainers"`
	Repository     []string          `json:"repository"`
	Versions       []string          `json:"versions"`
	YankedVersions map[string]string `json:"yanked_versions"`
}

type sourceJSON struct {
	URL         string `json:"url"`
	Integrity   string `json:"integrity"`
	StripPrefix string `json:"strip_prefix"`
}

func (e registryEntry) stripPrefix() string { return moduleName + "-" + e.version }

var (
	repositoryName = regexp.MustCompile(`^[-\w]+/[-\w.]+$`)
	maintainerText = regexp.MustCompile(`^(.*>)(?:\s+@?([-a-zA-Z0-9]+)\s+(\d{1,15}))?$`)
)

// metadata fails for what the registry's schema and checks would reject.
func (e registryEntry) metadata() (metadataJSON, error) {
	page := "https://github.com/" + e.repository
	m := metadataJSON{
		Homepage:       cmp.Or(e.homepage, page),
		Repository:     including(e.earlier.Repository, "github:"+e.repository),
		Versions:       including(e.earlier.Versions, e.version),
		YankedVersions: map[string]string{},
	}
	slices.SortFunc(m.Versions, compareVersions)
	maps.Copy(m.YankedVersions, e.earlier.YankedVersions)
	switch {
	case !repositoryName.MatchString(e.repository):
		return m, fmt.Errorf("--repository is %q, and the registry needs the project's OWNER/NAME on GitHub", e.repository)
	case len(e.maintainers) == 0:
		return m, errors.New("the registry needs at least one --maintainer")
	case e.url != "" && !isReleaseAsset(e.url, e.repository):
		return m, fmt.Errorf("--url is not below %s/releases/download/, in the same letter case, so the registry would reject it. Correct it or --repository", page)
	}
	for _, text := range e.maintainers {
		one, err := parseMaintainer(text)
		if err != nil {
			return m, fmt.Errorf("--maintainer %q is not of the form 'NAME <EMAIL> [GITHUB_LOGIN GITHUB_ID]': %w", text, err)
		}
		m.Maintainers = append(m.Maintainers, one)
	}
	return m, nil
}

// isReleaseAsset is false for GitHub's own /archive/ files too, which lack the prebuilt programs.
func isReleaseAsset(address, repository string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "https" && u.User == nil && u.Host == "github.com" &&
		strings.HasPrefix(path.Clean(u.EscapedPath()), "/"+repository+"/releases/download/")
}

func including(list []string, item string) []string {
	if list = slices.Clone(list); slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// compareVersions is Bazel's order: a pre-release comes before its release, and a number before a word.
func compareVersions(a, b string) int {
	split := func(version string) (release, pre []string) {
		version, _, _ = strings.Cut(version, "+")
		version, suffix, _ := strings.Cut(version, "-")
		// "~" comes after every identifier.
		return strings.Split(version, "."), strings.Split(cmp.Or(suffix, "~"), ".")
	}
	compare := func(a, b string) int {
		number := func(identifier string) uint64 {
			if n, err := strconv.ParseUint(identifier, 10, 64); err == nil {
				return n
			}
			return math.MaxUint64
		}
		return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(a, b))
	}
	releaseA, preA := split(a)
	releaseB, preB := split(b)
	return cmp.Or(slices.CompareFunc(releaseA, releaseB, compare), slices.CompareFunc(preA, preB, compare))
}

// readMetadata returns that of the registry in dir, which is empty before the first release.
func readMetadata(dir string) (m metadataJSON, err error) {
	name := filepath.Join(dir, "modules", moduleName, "metadata.json")
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		log.Printf("there is no %s, so no earlier version is listed. If the registry has any, copy its file there and run this again", name)
		return m, nil
	} else if err == nil {
		err = json.Unmarshal(content, &m)
	}
	if err != nil {
		return m, fmt.Errorf("the earlier versions cannot be read from %s: %w. Replace it with the registry's", name, err)
	}
	return m, nil
}

func parseMaintainer(text string) (maintainer, error) {
	match := maintainerText.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return maintainer{}, errors.New("it has no address, or only half of an account")
	}
	address, err := mail.ParseAddress(match[1])
	if err != nil {
		return maintainer{}, err
	}
	id, _ := strconv.Atoi(match[3])
	return maintainer{address.Name, address.Address, match[2], id}, nil
}

// files returns the entry's files, by their paths in a registry.
func (e registryEntry) files() ([]file, error) {
	content, err := e.metadata()
	if err != nil {
		return nil, err
	}
	metadata, metadataErr := json.MarshalIndent(content, "", "    ")
	source, sourceErr := json.MarshalIndent(sourceJSON{cmp.Or(e.url, e.localURL), e.integrity, e.stripPrefix()}, "", "    ")
	dir := path.Join("modules", moduleName)
	return []file{
		{name: path.Join(dir, "metadata.json"), content: append(metadata, '\n')},
		{name: path.Join(dir, e.version, "MODULE.bazel"), content: e.moduleFile},
		{name: path.Join(dir, e.version, "source.json"), content: append(source, '\n')},
		{name: path.Join(dir, e.version, "presubmit.yml"), content: []byte(presubmit)},
	}, errors.Join(metadataErr, sourceErr)
}

func moduleVersion(moduleFile []byte) (string, error) {
	parsed, err := build.ParseModule("MODULE.bazel", moduleFile)
	if err != nil {
		return "", err
	}
	for _, module := range parsed.Rules("module") {
		if version := module.AttrString("version"); version != "" {
			return version, nil
		}
	}
	return "", errors.New("MODULE.bazel has no module() with a version")
}
