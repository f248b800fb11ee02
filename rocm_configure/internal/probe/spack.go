package probe

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
)

const spackSpecFile = ".spack/spec.json"

type spackNode struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Hash     string `json:"hash"`
	External struct {
		Path string `json:"path"`
	} `json:"external"`
}

type spackSpec struct {
	Spec struct {
		Nodes []spackNode `json:"nodes"`
	} `json:"spec"`
}

type spackIndex struct {
	Database struct {
		Installs map[string]struct {
			Path string `json:"path"`
		} `json:"installs"`
	} `json:"database"`
}

func readJSON[T spackSpec | spackIndex](f *finder, path string) (value T, found bool) {
	text, found := f.host.Read(path)
	if found {
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			f.host.Reject(path, fmt.Errorf("it is not Spack's JSON (%w)", err))
		}
	}
	return value, found
}

// spackNodes returns the package of prefix, and then all that it was built with.
func (f *finder) spackNodes(prefix string) []spackNode {
	spec, _ := readJSON[spackSpec](f, filepath.Join(prefix, spackSpecFile))
	return spec.Spec.Nodes
}

// spackDependencies returns the prefixes of the ROCm packages that prefix was built with.
func (f *finder) spackDependencies(prefix string) []string {
	var found []string
	for _, node := range f.spackNodes(prefix) {
		if !catalog.IsSpackPackage(node.Name) {
			continue
		}
		if _, known := f.spackPrefixes[node.Hash]; !known {
			f.locateSpackPackage(node, f.host.Real(prefix))
		}
		if path := f.spackPrefixes[node.Hash]; path != "" && f.host.IsDir(path) {
			found = append(found, path)
		}
	}
	return found
}

// locateSpackPackage finds a prefix by its hash, since a spec records only the paths of externals.
// By default it is a sibling of neighbour. Where a site names directories otherwise, the store's index tells.
func (f *finder) locateSpackPackage(node spackNode, neighbour string) {
	f.spackPrefixes[node.Hash] = ""
	if filepath.IsAbs(node.External.Path) {
		f.spackPrefixes[node.Hash] = f.host.Rooted(node.External.Path)
		return
	}
	name := node.Name + "-" + node.Version + "-" + node.Hash
	if sibling := filepath.Join(filepath.Dir(neighbour), name); !strings.Contains(name, "/") && f.host.IsDir(sibling) {
		f.spackPrefixes[node.Hash] = sibling
		return
	}
	for store := filepath.Dir(neighbour); store != filepath.Dir(store); store = filepath.Dir(store) {
		if f.spackStores[store] {
			return
		}
		if index, found := readJSON[spackIndex](f, filepath.Join(store, ".spack-db/index.json")); found {
			f.spackStores[store] = true
			for hash, record := range index.Database.Installs {
				if filepath.IsAbs(record.Path) {
					f.spackPrefixes[hash] = f.host.Rooted(record.Path)
				}
			}
			return
		}
	}
}
