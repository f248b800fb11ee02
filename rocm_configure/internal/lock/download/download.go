// Package download fetches small files into memory. Packages are Bazel's to fetch.
package download

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var (
	// ErrNotFound is wrapped where the server says that it has no such file.
	ErrNotFound = errors.New("there is no such file")
	// ErrTooLarge is wrapped for a file over its limit.
	ErrTooLarge = errors.New("it is too large")

	errRedirect = errors.New("the redirect is refused")
)

// Client fetches over HTTP and HTTPS, and reads file: URLs.
type Client struct {
	Transport http.RoundTripper
	// Progress gets a line for each file, each retry, and every few seconds of a long download.
	Progress io.Writer
	Attempts int
	// Pause comes before the second attempt, and doubles. Silence is how long a server may send
	// nothing, and Deadline how long it may take for a whole file.
	Pause, Silence, Deadline time.Duration
}

// New returns a client that honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
func New(progress io.Writer) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Some servers label Packages.gz as an encoding, and its hash is that of the compressed bytes.
	transport.DisableCompression = true
	transport.Proxy = proxyFor
	transport.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	return &Client{transport, progress, 3, time.Second, 20 * time.Second, 10 * time.Minute}
}

// Get returns a file of at most limit bytes.
func (c *Client) Get(address *url.URL, limit int64) ([]byte, error) {
	fmt.Fprintln(c.Progress, "Fetching", Public(address))
	for attempt := 1; ; attempt++ {
		content, again, err := c.attempt(address, limit)
		switch {
		case err == nil:
			return content, nil
		case !again:
			return nil, fmt.Errorf("cannot fetch %s: %w", Public(address), err)
		case attempt == c.Attempts:
			return nil, fmt.Errorf("cannot fetch %s in %d attempts: %w. Check the address, the network and the proxy variables, or try again later",
				Public(address), attempt, err)
		}
		fmt.Fprintf(c.Progress, "  Trying again: %v\n", err)
		time.Sleep(c.Pause << (attempt - 1))
	}
}

// attempt also tells whether another one could end better.
func (c *Client) attempt(address *url.URL, limit int64) (content []byte, again bool, err error) {
	ctx, stop := context.WithTimeoutCause(context.Background(), c.Deadline, fmt.Errorf("it timed out after %v", c.Deadline))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.Silence, func() { cancel(fmt.Errorf("it timed out, as the server sent nothing for %v", c.Silence)) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, false, err
	}
	response, err := (&http.Client{Transport: c.Transport, CheckRedirect: checkRedirect}).Do(request)
	if untrusted := new(tls.CertificateVerificationError); errors.As(err, &untrusted) {
		return nil, false, fmt.Errorf("%w. If your network has a certificate authority of its own, name it in SSL_CERT_FILE", untrusted)
	} else if err != nil {
		return nil, !errors.Is(err, errRedirect) && !errors.Is(err, errProxy), cause(ctx, errors.Unwrap(err))
	}
	defer response.Body.Close()
	// The server's own words may repeat the request.
	answer := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
	switch status := response.StatusCode; status {
	case http.StatusOK:
	// An S3 bucket that may not be listed answers 403 for a file that it lacks.
	case http.StatusNotFound, http.StatusForbidden, http.StatusGone:
		return nil, false, fmt.Errorf("%w (%s)", ErrNotFound, answer)
	case http.StatusUnauthorized:
		return nil, false, fmt.Errorf("the server answered %s. %s", answer, howToLogIn(address))
	default:
		return nil, status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout, fmt.Errorf("the server answered %s", answer)
	}
	tooLarge := fmt.Errorf("%w: the limit is %s", ErrTooLarge, Size(limit))
	if response.ContentLength > limit {
		return nil, false, tooLarge
	}
	body := bytes.NewBuffer(make([]byte, 0, max(response.ContentLength, 0)+bytes.MinRead))
	size, err := body.ReadFrom(io.LimitReader(&meter{client: c, response: response, watchdog: watchdog, told: time.Now()}, limit+1))
	switch {
	case err != nil:
		return nil, true, fmt.Errorf("the download was cut after %s: %w", Size(size), cause(ctx, err))
	case size > limit:
		return nil, false, tooLarge
	}
	return body.Bytes(), false, nil
}

func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// Package http quotes what it cannot parse, and a redirect may repeat the request's secrets.
	message, _, _ := strings.Cut(err.Error(), ` "`)
	return errors.New(message)
}

// checkRedirect keeps a key that is asked for over HTTPS on HTTPS, and a server away from this machine's files.
func checkRedirect(request *http.Request, via []*http.Request) error {
	const most = 10
	// It would tell the next server the query.
	request.Header.Del("Referer")
	switch scheme := request.URL.Scheme; {
	case scheme != "https" && scheme != via[len(via)-1].URL.Scheme:
		return fmt.Errorf("%w: it leads to %s://%s, which is less safe", errRedirect, scheme, request.URL.Host)
	case len(via) >= most:
		return fmt.Errorf("%w: there were %d in a row", errRedirect, most)
	}
	return nil
}

// meter reads a body, holds off the watchdog while bytes come, and tells how far it is.
type meter struct {
	client   *Client
	response *http.Response
	watchdog *time.Timer
	told     time.Time
	count    int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.response.Body.Read(p)
	m.watchdog.Reset(m.client.Silence)
	if m.count += int64(n); time.Since(m.told) > 3*time.Second {
		m.told = time.Now()
		line := Size(m.count)
		if m.response.ContentLength > 0 {
			line += " of " + Size(m.response.ContentLength)
		}
		fmt.Fprintln(m.client.Progress, " ", line)
	}
	return n, err
}

// Size spells a number of bytes.
func Size(count int64) string {
	switch {
	case count < 1e4:
		return fmt.Sprintf("%d bytes", count)
	case count < 1e6:
		return fmt.Sprintf("%d kB", count/1e3)
	}
	return fmt.Sprintf("%.0f MB", float64(count)/1e6)
}
