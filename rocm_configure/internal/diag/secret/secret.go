// Package secret keeps passwords and tokens in URLs out of messages and files.
package secret

import (
	"regexp"
	"strings"
)

const mask = "***"

var (
	scheme = regexp.MustCompile(`^[A-Za-z][\w+.-]*:/+`)
	// urlInText leaves out the punctuation that follows a URL. With any scheme, a list of directories would match.
	urlInText = regexp.MustCompile(`(?i)(https?|ftp):/\S*[^\s"'.,:)]`)
)

// HideInURL masks the user's name, the password, the query and the fragment. It does not parse
// the URL, since a password with a / or a # in it would then pass for a host and a path.
func HideInURL(address string) string {
	start := scheme.FindString(address)
	if start == "file:///" {
		return address
	}
	rest := address[len(start):]
	at, query := strings.LastIndex(rest, "@"), strings.IndexAny(rest, "?#")
	if query >= 0 && query < at {
		// The one may be part of a password, or the other part of a query.
		return start + mask
	}
	if query >= 0 {
		rest = rest[:query+1] + mask
	}
	if at >= 0 {
		rest = mask + rest[at:]
	}
	return start + rest
}

// HideInURLs returns a copy of addresses, with HideInURL applied to each.
func HideInURLs(addresses []string) []string {
	var hidden []string
	for _, address := range addresses {
		hidden = append(hidden, HideInURL(address))
	}
	return hidden
}

// HideInText applies HideInURL to each URL in a message.
func HideInText(text string) string { return urlInText.ReplaceAllStringFunc(text, HideInURL) }
