package probe

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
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

func readJSON[T spackSpec | spackIndex](p *prober, path string) (value T, found bool) {
	text, found := p.host.Read(path)
	if found {
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			p.host.Reject(path, fmt.Errorf("it is not Spack's JSON (%w)", err))
		}
	}
	return value, found
}

// spackNodes returns the package of prefix, and then all that it was built with.
func (p *prober) spackNodes(prefix string) []spackNode {
	spec, _ := readJSON[spackSpec](p, filepath.Join(prefix, spackSpecFile))
	return spec.Spec.Nodes
}

// spackDependencies returns the prefixes of the ROCm packages that prefix was built with.
func (p *prober) spackDependencies(prefix string) []string {
	var found []string
	for _, node := range p.spackNodes(prefix) {
		if !catalog.IsSpackPackage(node.Name) {
			continue
		}
		if _, known := p.spackPrefixes[node.Hash]; !known {
			p.locateSpackPackage(node, p.host.Real(prefix))
		}
		if path := p.spackPrefixes[node.Hash]; path != "" && p.host.IsDir(path) {
			found = append(found, path)
		}
	}
	return found
}

// locateSpackPackage finds a prefix by its hash, since a spec records only the paths of externals.
// By default it is a sibling of neighbour. Where a site names folders otherwise, the store's index tells.
func (p *prober) locateSpackPackage(node spackNode, neighbour string) {
	p.spackPrefixes[node.Hash] = ""
	if filepath.IsAbs(node.External.Path) {
		p.spackPrefixes[node.Hash] = p.host.Rooted(node.External.Path)
		return
	}
	name := node.Name + "-" + node.Version + "-" + node.Hash
	if sibling := filepath.Join(filepath.Dir(neighbour), name); !strings.Contains(name, "/") && p.host.IsDir(sibling) {
		p.spackPrefixes[node.Hash] = sibling
		return
	}
	for store := filepath.Dir(neighbour); store != filepath.Dir(store); store = filepath.Dir(store) {
		if p.spackStores[store] {
			return
		}
		if index, found := readJSON[spackIndex](p, filepath.Join(store, ".spack-db/index.json")); found {
			p.spackStores[store] = true
			for hash, record := range index.Database.Installs {
				if filepath.IsAbs(record.Path) {
					p.spackPrefixes[hash] = p.host.Rooted(record.Path)
				}
			}
			return
		}
	}
}
