package download

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
)

// EncodeCredentials is the fix for a URL that HasStrayAt.
const EncodeCredentials = "In a user's name or a password, write / ? # and a space as %2F %3F %23 and %20. Elsewhere, write @ as %40"

var errProxy = errors.New("the proxy's URL has an @ after the host's name. " + EncodeCredentials)

// Public returns a URL without the parts that may hold a secret.
func Public(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// howToLogIn is the fix for a server that refuses a URL's credentials, or their absence.
func howToLogIn(address *url.URL) string {
	if address.User != nil || address.RawQuery != "" {
		return "Check the password or the token in the URL"
	}
	return "A lock records no password or token. Pass --apt again, with them in the URL"
}

// HasStrayAt reports whether an @ follows the host's name, in the text after a URL's two slashes.
// What was read as that name is then likely the start of a password.
func HasStrayAt(text string) bool {
	end := strings.IndexAny(text, "/?# \t\r\n")
	return end >= 0 && strings.Contains(text[end:], "@")
}

// proxyFor keeps such a name from being looked up, and printed when that fails.
func proxyFor(request *http.Request) (*url.URL, error) {
	proxy, err := http.ProxyFromEnvironment(request)
	if proxy != nil && strings.Contains(proxy.Path+proxy.RawQuery+proxy.Fragment, "@") {
		return nil, errProxy
	}
	return proxy, err
}
