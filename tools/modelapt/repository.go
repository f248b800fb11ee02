package modelapt

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"pault.ag/go/debian/deb"
)

// Index returns the index of packages that have no files, each a line as for Control.
func Index(lines ...string) string {
	var index strings.Builder
	for _, line := range lines {
		stem, _, _ := strings.Cut(line, ";")
		fmt.Fprintf(&index, "%sFilename: pool/%s.deb\nSize: 1000000\nSHA256: %x\n\n", Control(line), strings.ReplaceAll(stem, " ", "_"), sha256.Sum256([]byte(stem)))
	}
	return index.String()
}

// IndexOf returns the index of the .deb files in a directory, which a repository has as pool/.
func IndexOf(t testing.TB, pool string) string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(pool, "*.deb"))
	must(t, err)
	var index strings.Builder
	for _, name := range names {
		file, err := os.Open(name)
		must(t, err)
		hash := sha256.New()
		size, err := io.Copy(hash, file)
		must(t, err)
		archive, err := deb.Load(file, name)
		must(t, err)
		for _, field := range archive.Control.Order {
			if field != "Description" {
				fmt.Fprintf(&index, "%s: %s\n", field, archive.Control.Values[field])
			}
		}
		fmt.Fprintf(&index, "Filename: pool/%s\nSize: %d\nSHA256: %x\n\n", filepath.Base(name), size, hash.Sum(nil))
		must(t, file.Close())
	}
	return index.String()
}

// Key signs repositories.
type Key struct {
	entity *openpgp.Entity
	config *packet.Config
}

// NewKey makes a key. The time and the key's lifetime in config count for it and for its signatures.
func NewKey(t testing.TB, config packet.Config) *Key {
	t.Helper()
	config.Algorithm = packet.PubKeyAlgoEdDSA
	entity, err := openpgp.NewEntity("Test", "", "test@example.com", &config)
	must(t, err)
	return &Key{entity, &config}
}

// Fingerprint is as a lock has it.
func (k *Key) Fingerprint() string { return fmt.Sprintf("%X", k.entity.PrimaryKey.Fingerprint) }

// Binary returns the public key as in a .gpg file.
func (k *Key) Binary(t testing.TB) []byte {
	t.Helper()
	var content bytes.Buffer
	must(t, k.entity.Serialize(&content))
	return content.Bytes()
}

// Armoured returns the public key as in a .asc file.
func (k *Key) Armoured(t testing.TB) []byte {
	t.Helper()
	return encode(t, k.Binary(t), func(w io.Writer) (io.WriteCloser, error) { return armor.Encode(w, openpgp.PublicKeyType, nil) })
}

func encode(t testing.TB, content []byte, encoder func(io.Writer) (io.WriteCloser, error)) []byte {
	t.Helper()
	var encoded bytes.Buffer
	w, err := encoder(&encoded)
	must(t, err)
	_, err = w.Write(content)
	must(t, err)
	must(t, w.Close())
	return append(encoded.Bytes(), '\n')
}

// Repository has the component main.
type Repository struct {
	Index string
	// Suite is stable unless it is set, and Compression is .gz.
	Suite, Compression string
	// Fields are further lines of the Release file.
	Fields string
	// Key is nil for one that is not signed. Detached gives it a Release.gpg in place of an InRelease.
	Key      *Key
	Detached bool
}

// IndexName is the path of the index in a suite, without its compression.
const IndexName = "main/binary-" + runtime.GOARCH + "/Packages"

// Files returns the repository, but for its pool.
func (r Repository) Files(t testing.TB) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	add := func(name string, content []byte) {
		files["dists/"+cmp.Or(r.Suite, "stable")+"/"+name] = &fstest.MapFile{Data: content}
	}
	release := []byte("Components: main\n" + r.Fields + "SHA256:\n")
	for _, name := range []string{IndexName, IndexName + cmp.Or(r.Compression, ".gz")} {
		content := Compress(t, name, []byte(r.Index))
		release = fmt.Appendf(release, " %x %8d %s\n", sha256.Sum256(content), len(content), name)
		// As on Debian's mirrors, the plain index is only listed.
		if name != IndexName {
			add(name, content)
		}
	}
	add("Release", release)
	switch {
	case r.Key == nil:
	case r.Detached:
		var signature bytes.Buffer
		must(t, openpgp.ArmoredDetachSign(&signature, r.Key.entity, bytes.NewReader(release), r.Key.config))
		add("Release.gpg", signature.Bytes())
	default:
		add("InRelease", encode(t, release, func(w io.Writer) (io.WriteCloser, error) {
			return clearsign.Encode(w, r.Key.entity.PrivateKey, r.Key.config)
		}))
	}
	return files
}

// Serve answers on loopback until the test ends, and returns the URL.
func Serve(t testing.TB, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}
