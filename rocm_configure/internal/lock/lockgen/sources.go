package lockgen

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
)

var releaseNumber = regexp.MustCompile(`^\d+\.\d+(\.\d+)?$`)

// RepositoryOf returns AMD's repository for the value of --release.
func RepositoryOf(release string) (catalog.AptRepository, error) {
	v, _ := version.Parse(release)
	repository, known := catalog.RepositoryOf(v)
	if !known || !releaseNumber.MatchString(release) {
		return repository, fmt.Errorf("--release is %q, but it knows %s, as X.Y or X.Y.Z. For any other, name its repository with --apt 'URL SUITE COMPONENT'", release, catalog.KnownReleases)
	}
	return repository, nil
}

// fetch reads the order's repositories into index, and returns the fingerprints of their keys.
func fetch(client *download.Client, index *apt.Index, options Options) (fingerprints []string, err error) {
	policy := apt.Policy{Keys: options.Keys, Trusted: options.Trusted, Now: options.Now}
	if options.Release != "" {
		return fetchFromAMD(client, index, options, policy)
	}
	for _, source := range options.Sources {
		signer, err := index.Fetch(client, source, policy)
		if err != nil {
			return nil, err
		}
		if signer != "" {
			fingerprints = append(fingerprints, signer)
		}
	}
	return fingerprints, nil
}

func fetchFromAMD(client *download.Client, index *apt.Index, options Options, policy apt.Policy) ([]string, error) {
	repository, err := RepositoryOf(options.Release)
	if err != nil {
		return nil, err
	}
	source, err := apt.ParseSource(repository.Source)
	if err != nil {
		return nil, err
	}
	// A key that the user names is the user's word. One from the network must be the one that it was.
	var recorded []string
	if policy.Keys == nil {
		if policy.Keys, err = fetchKey(client, repository.Key); err != nil {
			return nil, fmt.Errorf("AMD's key cannot be used: %w. If you have the key, name it with --keyring FILE", err)
		}
		if options.Old != nil {
			if before, err := RepositoryOf(options.Old.Release); err == nil && before.Key == repository.Key {
				recorded = options.Old.Fingerprints
			}
		}
	}
	if err := checkKey(recorded, policy.Keys.Fingerprints(), repository); err != nil {
		return nil, err
	}
	signer, err := index.Fetch(client, source, policy)
	if err != nil || signer == "" {
		return recorded, err
	}
	// The file may hold a new key beside the old one.
	return []string{signer}, checkKey(recorded, []string{signer}, repository)
}

func checkKey(recorded, found []string, repository catalog.AptRepository) error {
	if len(recorded) == 0 || slices.ContainsFunc(found, func(key string) bool { return slices.Contains(recorded, key) }) {
		return nil
	}
	return fmt.Errorf("AMD's key has changed: the lock records %s, but %s now has %s. If AMD confirms the new key, save it and name it with --keyring FILE",
		strings.Join(recorded, " and "), repository.Key, strings.Join(found, " and "))
}

func fetchKey(client *download.Client, address string) (apt.Keyring, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	content, err := client.Get(parsed, apt.MaxReleaseSize)
	if err != nil {
		return nil, err
	}
	return apt.ParseKeyring(content)
}
