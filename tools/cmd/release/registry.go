package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/mail"
	"path"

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
	version, url, integrity, homepage string
	maintainers                       []string
	moduleFile                        []byte
}

type maintainer struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

type metadataJSON struct {
	Homepage       string            `json:"homepage"`
	Maintainers    []maintainer      `json:"maintainers"`
	Versions       []string          `json:"versions"`
	YankedVersions map[string]string `json:"yanked_versions"`
}

type sourceJSON struct {
	URL         string `json:"url"`
	Integrity   string `json:"integrity"`
	StripPrefix string `json:"strip_prefix"`
}

func (e registryEntry) stripPrefix() string { return moduleName + "-" + e.version }

// files returns the entry's files, by their paths in a registry.
func (e registryEntry) files() ([]file, error) {
	maintainers := []maintainer{}
	for _, text := range e.maintainers {
		address, err := mail.ParseAddress(text)
		if err != nil {
			return nil, fmt.Errorf("--maintainer %q is not of the form 'NAME <EMAIL>': %w", text, err)
		}
		maintainers = append(maintainers, maintainer{address.Name, address.Address})
	}
	metadata, metadataErr := json.MarshalIndent(metadataJSON{e.homepage, maintainers, []string{e.version}, map[string]string{}}, "", "    ")
	source, sourceErr := json.MarshalIndent(sourceJSON{e.url, e.integrity, e.stripPrefix()}, "", "    ")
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
