package apt_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
	"github.com/rules-rocm/rules_rocm/tools/modelapt"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

const suite = "dists/stable/"

var oneIndex = modelapt.Index("a 1+b~1")

func fetch(t *testing.T, index *apt.Index, line string, policy apt.Policy) (string, error) {
	t.Helper()
	source, err := apt.ParseSource(line)
	modelgpu.Must(t, err)
	policy.Now = time.Now()
	return index.Fetch(download.New(io.Discard), source, policy)
}

func serve(t *testing.T, files fstest.MapFS) string {
	return modelapt.Serve(t, http.FileServerFS(files))
}

func TestFetch(t *testing.T) {
	key, other := modelapt.NewKey(t, packet.Config{}), modelapt.NewKey(t, packet.Config{})
	old := modelapt.NewKey(t, packet.Config{Time: func() time.Time { return time.Now().Add(-time.Hour) }, KeyLifetimeSecs: 60})
	keys, err := apt.ParseKeyring(slices.Concat(old.Armoured(t), key.Armoured(t)))
	modelgpu.Must(t, err)
	verified, trusted, both := apt.Policy{Keys: keys}, apt.Policy{Trusted: true}, apt.Policy{Keys: keys, Trusted: true}

	type repository = modelapt.Repository
	edit := func(name, old, replacement string) func(fstest.MapFS) {
		return func(files fstest.MapFS) {
			files[suite+name].Data = bytes.Replace(files[suite+name].Data, []byte(old), []byte(replacement), 1)
		}
	}
	put := func(name, content string) func(fstest.MapFS) {
		return func(files fstest.MapFS) { files[suite+name] = &fstest.MapFile{Data: []byte(content)} }
	}
	remove := func(name string) func(fstest.MapFS) { return func(files fstest.MapFS) { delete(files, suite+name) } }
	const gz, expired = modelapt.IndexName + ".gz", "Valid-Until: Sat, 01 Jan 2022 00:00:00 UTC\n"
	onlyByHash := func(files fstest.MapFS) {
		files[fmt.Sprintf("%s%sby-hash/SHA256/%x", suite, strings.TrimSuffix(gz, "Packages.gz"), sha256.Sum256(files[suite+gz].Data))] = files[suite+gz]
		delete(files, suite+gz)
	}
	for name, c := range map[string]struct {
		repository
		change func(fstest.MapFS)
		policy apt.Policy
		// want is the signer, or else part of the error.
		want  string
		fails bool
	}{
		"InRelease":               {repository{Key: key}, nil, verified, key.Fingerprint(), false},
		"Release.gpg":             {repository{Key: key, Detached: true}, nil, verified, key.Fingerprint(), false},
		"xz":                      {repository{Key: key, Compression: ".xz"}, nil, verified, key.Fingerprint(), false},
		"by hash":                 {repository{Key: key, Fields: "Acquire-By-Hash: yes\n"}, onlyByHash, verified, key.Fingerprint(), false},
		"by hash, but not really": {repository{Key: key, Fields: "Acquire-By-Hash: yes\n"}, nil, verified, key.Fingerprint(), false},
		"not yet expired":         {repository{Key: key, Fields: "Valid-Until: Fri, 1 Jan 2100 00:00:00 UTC\n"}, nil, verified, key.Fingerprint(), false},
		"text around the signed":  {repository{Key: key}, edit("InRelease", "-----BEGIN", expired+"\n-----BEGIN"), verified, key.Fingerprint(), false},

		"unsigned":                {repository{}, nil, verified, "it is not signed. To accept it all the same, pass --trusted", true},
		"unsigned, trusted":       {repository{}, nil, trusted, "", false},
		"no Release":              {repository{}, remove("Release"), verified, "is not signed, and needs --trusted", true},
		"no Release, trusted":     {repository{}, remove("Release"), trusted, "", false},
		"no key":                  {repository{Key: key}, nil, apt.Policy{}, "--keyring FILE, or pass --trusted", true},
		"expired":                 {repository{Key: key, Fields: expired}, nil, verified, "it expired on Sat, 01 Jan 2022 00:00:00 UTC, so it may lack later fixes. To accept it all the same, pass --trusted", true},
		"expired, trusted":        {repository{Key: key, Fields: expired}, nil, both, key.Fingerprint(), false},
		"an expired key":          {repository{Key: old}, nil, verified, old.Fingerprint() + " has expired. To accept it all the same, pass --trusted", true},
		"an expired key, trusted": {repository{Key: old}, nil, both, old.Fingerprint(), false},

		"another key":               {repository{Key: other}, nil, both, "by no key of the keyring", true},
		"a changed InRelease":       {repository{Key: key}, edit("InRelease", "main", "mail"), both, "its signature is wrong", true},
		"a changed Release":         {repository{Key: key, Detached: true}, edit("Release", "main", "mail"), verified, "its signature is wrong", true},
		"a proxy's page":            {repository{Key: key}, put("InRelease", "<html>Log in</html>"), verified, "no whole signed message", true},
		"a changed index":           {repository{Key: key}, put(gz, "other"), verified, "but the Release file says", true},
		"a changed index, trusted":  {repository{}, put(gz, strings.Repeat("longer", 100)), trusted, "cannot match its SHA-256 hash", true},
		"no index":                  {repository{Key: key}, remove(gz), verified, "there is no such file", true},
		"only weak hashes":          {repository{}, edit("Release", "SHA256:", "MD5Sum:"), trusted, "has no SHA-256 for main/", true},
		"an index that is too big":  {repository{}, edit("Release", fmt.Sprintf(" %8d ", len(oneIndex)), " 256000001 "), trusted, "larger than the limit of 256 MB", true},
		"an index that is no index": {repository{Index: "<html>\n"}, nil, trusted, "it is no index of packages", true},
		"an entry with no end":      {repository{Index: "Package: " + strings.Repeat("a", 3e6)}, nil, trusted, "larger than the limit of 2 MB", true},
	} {
		if c.Index == "" {
			c.Index = oneIndex
		}
		files, index := c.Files(t), apt.NewIndex(catalog.DebianArchitecture)
		if c.change != nil {
			c.change(files)
		}
		signer, err := fetch(t, index, serve(t, files)+" stable main", c.policy)
		if c.fails && (err == nil || !strings.Contains(err.Error(), c.want)) || !c.fails && (err != nil || signer != c.want || !index.Has("a")) {
			t.Errorf("%s: got %q and %v, want %q", name, signer, err, c.want)
		}
	}
}

func TestACutIndexIsCalledCut(t *testing.T) {
	whole := modelapt.Compress(t, "Packages.gz", []byte(modelapt.Index("a 1", "b 2", "c 3")))
	for size := 1; size < len(whole); size += 7 {
		files := fstest.MapFS{"Packages.gz": {Data: whole[:size]}}
		if _, err := fetch(t, apt.NewIndex("amd64"), serve(t, files)+" ./", apt.Policy{Trusted: true}); err == nil || !strings.Contains(err.Error(), "it is cut off") {
			t.Errorf("with %d of %d bytes, got %v", size, len(whole), err)
		}
	}
}

func TestAnIndexOfUnstatedSize(t *testing.T) {
	// gzip reads members that follow one another as one file.
	entry := modelapt.Compress(t, "Packages.gz", []byte("Package: a\nDescription: "+strings.Repeat("a", 1e6)+"\n\n"))
	files := fstest.MapFS{"Packages.gz": {Data: slices.Repeat(entry, 260)}}
	if _, err := fetch(t, apt.NewIndex("amd64"), serve(t, files)+" ./", apt.Policy{Trusted: true}); err == nil || !strings.Contains(err.Error(), "limit of 256 MB") {
		t.Errorf("got %v", err)
	}
}

func TestURLs(t *testing.T) {
	dir, index := t.TempDir()+"/a directory", apt.NewIndex(catalog.DebianArchitecture)
	modelgpu.Must(t, os.CopyFS(dir, fstest.MapFS{"flat/Packages": {Data: []byte(oneIndex + "Package: b\nVersion: 1\nArchitecture: m68k\n")}}))
	files := http.FileServerFS(modelapt.Repository{Index: oneIndex}.Files(t))
	server := modelapt.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		files.ServeHTTP(w, r)
	}))
	directory := "file://" + strings.ReplaceAll(dir, " ", "%20")
	for _, line := range []string{"deb " + strings.Replace(server, "//", "//me:secret@", 1) + "/  stable main", directory + " flat/"} {
		_, err := fetch(t, index, line, apt.Policy{Trusted: true})
		modelgpu.Must(t, err)
	}
	want := []string{server + "/pool/a_1+b~1.deb", directory + "/pool/a_1+b~1.deb"}
	if got := index.Versions("a"); len(got) != 1 || !slices.Equal(got[0].URLs(), want) || index.Has("b") {
		t.Errorf("got %v at %q, want one package at %q", index.Names(""), got[0].URLs(), want)
	}
}

func TestBadInput(t *testing.T) {
	for line, want := range map[string]string{
		"": "empty", "http://a.invalid": "needs a suite", "http://a.invalid sid": "needs a suite", "http://a.invalid ./ main": "needs a suite",
		"a.invalid sid main": "no http", "deb [trusted=yes] http://a.invalid sid main": "--trusted",
	} {
		if _, err := apt.ParseSource(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
	for _, content := range []string{"", "<html>", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nAAAA"} {
		if _, err := apt.ParseKeyring([]byte(content)); err == nil || !strings.Contains(err.Error(), "no OpenPGP public key") {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
