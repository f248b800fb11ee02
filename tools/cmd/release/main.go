// Command release makes the release archive, its integrity string, and its entry for a Bazel
// registry. The same files and the same Go release give the same bytes.
package main

import (
	"errors"
	"fmt"
	"log"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

const moduleName = "rules_rocm"

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	var entry registryEntry
	out := pflag.String("out", "dist", "write into `DIR`, keeping the versions that its metadata.json lists; a relative one starts at the checkout")
	pflag.StringVar(&entry.url, "url", "", "the `URL` that the archive will have (default: a file:// URL of it)")
	pflag.StringVar(&entry.homepage, "homepage", "", "the project's `URL`, for the registry (default: that of --repository)")
	pflag.StringVar(&entry.repository, "repository", "", "the project's `OWNER/NAME` on GitHub, for the registry")
	pflag.StringArrayVar(&entry.maintainers, "maintainer", nil, "a maintainer, as `'NAME <EMAIL> [GITHUB_LOGIN GITHUB_ID]'`, for the registry (repeatable)")
	pflag.Parse()
	if pflag.NArg() > 0 {
		pflag.Usage()
		os.Exit(2)
	}
	if err := run(*out, entry); err != nil {
		log.Fatal(err)
	}
}

func run(out string, entry registryEntry) error {
	if _, err := entry.metadata(); err != nil {
		return err
	}
	checkout, err := devenv.CheckoutDir()
	if err != nil {
		return err
	}
	if out, err = filepath.Abs(out); err != nil {
		return err
	}
	if entry.earlier, err = readMetadata(out); err != nil {
		return err
	}
	if entry.moduleFile, err = os.ReadFile(filepath.Join(checkout, "MODULE.bazel")); err != nil {
		return err
	}
	if entry.version, err = moduleVersion(entry.moduleFile); err != nil {
		return err
	}
	sources, sourcesErr := trackedFiles(checkout)
	binaries, binariesErr := prebuiltBinaries(checkout)
	if err := errors.Join(sourcesErr, binariesErr); err != nil {
		return err
	}
	archive, err := pack(entry.stripPrefix(), append(sources, binaries...))
	if err != nil {
		return err
	}

	name := entry.stripPrefix() + ".tar.gz"
	entry.integrity = integrity(archive)
	if entry.url == "" {
		entry.localURL = (&url.URL{Scheme: "file", Path: filepath.Join(out, name)}).String()
		log.Printf("without --url, the registry entry points at %s and works on this machine alone", entry.localURL)
	}
	files, err := entry.files()
	if err != nil {
		return err
	}
	files = append(files, file{name: name, content: archive}, file{name: name + ".integrity", content: []byte(entry.integrity + "\n")})
	for _, f := range files {
		path := filepath.Join(out, f.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, f.content, 0o644)); err != nil {
			return err
		}
		fmt.Println(path)
	}
	fmt.Println(entry.integrity)
	return nil
}
