package apt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/mail"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"pault.ag/go/debian/control"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/download"
)

// MaxReleaseSize is the limit for a Release file, its signature and a key.
const MaxReleaseSize = 4e6

// Policy says which repositories are accepted.
type Policy struct {
	Keys Keyring
	// Trusted accepts one that is unsigned or expired. Where there are Keys, a signature must still be right.
	Trusted bool
	Now     time.Time
}

// release is what a repository says of its indexes.
type release struct {
	Files      []control.SHA256FileHash `control:"SHA256" delim:"\n" strip:"\n\r\t "`
	ValidUntil string                   `control:"Valid-Until"`
	ByHash     string                   `control:"Acquire-By-Hash"`
	// MergedAll has "Packages" where each architecture's index has the packages of "all" too.
	MergedAll string `control:"No-Support-for-Architecture-all"`
}

// signedText is a Release file. signature is nil where it has none.
type signedText struct {
	text      []byte
	signature io.Reader
}

func fetchRelease(client *download.Client, source Source) (signedText, error) {
	content, err := client.Get(source.listed("InRelease"), MaxReleaseSize)
	if err == nil {
		// Only what is signed is read, whatever stands around it.
		if block, _ := clearsign.Decode(content); block != nil {
			return signedText{block.Bytes, block.ArmoredSignature.Body}, nil
		}
		return signedText{}, errors.New("its InRelease is no whole signed message. Check the address, and that no proxy answers in its place")
	}
	if !errors.Is(err, download.ErrNotFound) {
		return signedText{}, err
	}
	if content, err = client.Get(source.listed("Release"), MaxReleaseSize); err != nil {
		return signedText{}, err
	}
	signature, err := client.Get(source.listed("Release.gpg"), MaxReleaseSize)
	if errors.Is(err, download.ErrNotFound) {
		return signedText{text: content}, nil
	} else if err != nil {
		return signedText{}, err
	}
	if block, err := armor.Decode(bytes.NewReader(signature)); err == nil {
		return signedText{content, block.Body}, nil
	}
	return signedText{content, bytes.NewReader(signature)}, nil
}

// accept returns the Release file if p allows it, and the fingerprint of its key where that was checked.
func (p Policy) accept(signed signedText) (_ *release, signer string, err error) {
	const orTrust = "To accept it all the same, pass --trusted"
	switch {
	case signed.signature != nil && p.Keys != nil:
		signer, err = p.Keys.verify(signed.text, signed.signature, p.Now)
	case p.Trusted:
	case signed.signature == nil:
		return nil, "", errors.New("it is not signed. " + orTrust)
	default:
		return nil, "", errors.New("there is no key to verify its signature with. Name the key with --keyring FILE, or pass --trusted to accept it unverified")
	}
	if errors.Is(err, errExpired) && !p.Trusted {
		return nil, "", fmt.Errorf("%w. %s", err, orTrust)
	} else if err != nil && !errors.Is(err, errExpired) {
		return nil, "", err
	}

	var r release
	if err := control.Unmarshal(&r, bytes.NewReader(signed.text)); err != nil {
		return nil, "", fmt.Errorf("its Release file cannot be read (%.200s). Check the address", err.Error())
	}
	if r.ValidUntil != "" && !p.Trusted {
		switch until, err := mail.ParseDate(strings.Replace(r.ValidUntil, "UTC", "+0000", 1)); {
		case err != nil:
			return nil, "", fmt.Errorf("its Valid-Until, %q, is no date. %s", r.ValidUntil, orTrust)
		case p.Now.After(until):
			return nil, "", fmt.Errorf("it expired on %s, so it may lack later fixes. %s", r.ValidUntil, orTrust)
		}
	}
	return &r, signer, nil
}
