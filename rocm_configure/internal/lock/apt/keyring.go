package apt

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Keyring is the public keys that may sign a repository.
type Keyring openpgp.EntityList

// ParseKeyring reads keys in binary form, or in any number of blocks of ASCII armour.
func ParseKeyring(content []byte) (Keyring, error) {
	const begin = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	blocks := strings.Split(string(content), begin)[1:]
	var keys openpgp.EntityList
	var err error
	if len(blocks) == 0 {
		keys, err = openpgp.ReadKeyRing(bytes.NewReader(content))
	}
	for _, block := range blocks {
		more, blockErr := openpgp.ReadArmoredKeyRing(strings.NewReader(begin + block))
		keys, err = append(keys, more...), errors.Join(err, blockErr)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("it is no OpenPGP public key (%w)", err)
	case len(keys) == 0:
		return nil, errors.New("it holds no OpenPGP public key")
	}
	return Keyring(keys), nil
}

// Fingerprints returns that of each primary key.
func (k Keyring) Fingerprints() []string {
	var all []string
	for _, key := range k {
		all = append(all, fingerprint(key))
	}
	return all
}

func fingerprint(key *openpgp.Entity) string { return fmt.Sprintf("%X", key.PrimaryKey.Fingerprint) }

// errExpired comes with a signature that is right, but for its age or that of its key.
var errExpired = errors.New("has expired")

// verify returns the fingerprint of the key that signed text.
func (k Keyring) verify(text []byte, signature io.Reader, now time.Time) (string, error) {
	config := &packet.Config{Time: func() time.Time { return now }}
	made, signer, err := openpgp.VerifyDetachedSignature(openpgp.EntityList(k), bytes.NewReader(text), signature, config)
	switch {
	case errors.Is(err, pgperrors.ErrUnknownIssuer):
		return "", errors.New("its signature is by no key of the keyring. Name the repository's own key with --keyring FILE")
	case errors.Is(err, pgperrors.ErrKeyRevoked):
		return "", errors.New("its signature is by a revoked key. Name the repository's new key with --keyring FILE")
	case signer == nil:
		return "", fmt.Errorf("its signature is wrong (%w), so it was damaged or changed after it was signed. Try again later, or use another mirror", err)
	case made.Hash == crypto.SHA1 || made.Hash == crypto.MD5 || made.Hash == crypto.RIPEMD160:
		return "", fmt.Errorf("its signature uses %v, which can be forged. To accept it unverified, pass --trusted and no --keyring", made.Hash)
	case errors.Is(err, pgperrors.ErrKeyExpired):
		return fingerprint(signer), fmt.Errorf("the key %s %w", fingerprint(signer), errExpired)
	case errors.Is(err, pgperrors.ErrSignatureExpired):
		return fingerprint(signer), fmt.Errorf("its signature %w, or this machine's clock is behind", errExpired)
	}
	return fingerprint(signer), err
}
