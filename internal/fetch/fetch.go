// Package fetch reads the logs that people link to. It holds no credential,
// and reaches only GitHub's attachments and the hosts that the operator allows.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Errors to test for with errors.Is.
var (
	ErrNotAllowed = errors.New("the server's operator has not allowed this host")
	ErrExpired    = errors.New("the log has expired or was removed")
	ErrPrivate    = errors.New("the log cannot be read without signing in")
	ErrNotLog     = errors.New("the link leads to a web page, a picture or another file that is no log")
	// ErrTooLarge takes the place of io.EOF when a log was cut at a cap. What was read before it is good.
	ErrTooLarge = errors.New("the log was cut at the limit on size or time")
)

const (
	defaultMaxBytes = 100 << 20
	defaultTimeout  = time.Minute
	maxRedirects    = 5
)

// Options configure a Client.
type Options struct {
	Hosts    []string      // "ci.example.org", "ci.example.org:8080" or "*.example.org"
	WebURL   string        // GitHub's web root; default https://github.com
	MaxBytes int64         // of one log, unpacked; default 100 MB
	Timeout  time.Duration // for one log, reading included; default 1 minute
}

// Client reads linked logs.
type Client struct {
	rules    rules
	maxBytes int64
	http     *http.Client
}

// New returns a Client.
func New(o Options) *Client {
	c := &Client{
		rules: newRules(o.Hosts, cmp.Or(o.WebURL, "https://github.com")), maxBytes: cmp.Or(o.MaxBytes, defaultMaxBytes),
	}
	c.http = &http.Client{Timeout: cmp.Or(o.Timeout, defaultTimeout), CheckRedirect: c.checkRedirect}
	return c
}

// Allowed reports, without a request, whether Read would try a link.
func (c *Client) Allowed(link string) bool {
	_, err := c.resolve(link)
	return err == nil
}

func (c *Client) resolve(link string) (*url.URL, error) {
	u, err := url.Parse(link)
	if err != nil || !c.rules.attachment(u) && !c.rules.listed(u) {
		return nil, ErrNotAllowed
	}
	return u, nil
}

func (c *Client) checkRedirect(req *http.Request, via []*http.Request) error {
	to := req.URL
	req.Header.Del("Referer")
	switch {
	case len(via) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case signInPage(to):
		return ErrPrivate
	case c.rules.listed(to), c.rules.attachment(via[0].URL) && c.rules.storage(to):
		return nil
	}
	return fmt.Errorf("redirected to %s: %w", to.Host, ErrNotAllowed)
}

func (c *Client) open(ctx context.Context, link string) (io.ReadCloser, error) {
	u, err := c.resolve(link)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "flaketender")
	resp, err := c.http.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // a redirect's address can hold a signature
	}
	if err = refusal(resp); err == nil {
		return resp.Body, nil
	}
	_ = resp.Body.Close()
	if errors.Is(err, ErrExpired) && c.rules.attachment(u) {
		err = ErrPrivate // attachments do not expire, and GitHub hides a private repository's behind a 404
	}
	return nil, err
}

func refusal(resp *http.Response) error {
	switch resp.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound, http.StatusGone:
		return ErrExpired
	case http.StatusUnauthorized, http.StatusForbidden:
		return ErrPrivate
	default:
		return fmt.Errorf("the host answered %s", resp.Status)
	}
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	if kind == "text/html" || strings.HasPrefix(kind, "image/") || strings.HasPrefix(kind, "video/") {
		return ErrNotLog
	}
	return nil
}
