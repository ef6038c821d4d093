// Package github is the bot's only way to GitHub. It signs in, paces writes,
// retries reads, pages lists, and turns refusals into typed errors.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/flaketender/flaketender/internal/clock"
)

// DefaultAPIURL is the API root of github.com.
const DefaultAPIURL = "https://api.github.com"

// APIVersion is asked for whatever the library prefers. A later one has no merge_commit_sha, which is a fix's commit.
const APIVersion = "2022-11-28"

const (
	enterpriseSuffix  = "/api/v3"
	pageSize          = 100 // GitHub's largest
	defaultTimeout    = 30 * time.Second
	defaultRetryDelay = 250 * time.Millisecond
	defaultCacheBytes = 2 << 20
	idleConnections   = 64
	// maxInFlight keeps three replicas within the 100 requests at once that GitHub allows an installation.
	maxInFlight = 32
)

// Options configure an App or a Client. The zero value suits github.com.
type Options struct {
	APIURL     string // used as given; one ending in /api/v3 is Enterprise Server
	AppID      int64
	PrivateKey []byte // PEM

	Clock      clock.Clock
	WriteGap   time.Duration // between an installation's writes; default 1 s
	Unpaced    bool          // no write pacing, for tests and benchmarks
	Timeout    time.Duration // of one attempt; default 30 s
	RetryDelay time.Duration // before a read's first retry; default 250 ms
	CacheBytes int           // of replies kept for conditional requests; default 2 MB
	Observe    func(Call)    // told of every request; must be safe for concurrent use
}

// Call is one HTTP request to the API, for metrics.
type Call struct {
	Installation int64 // 0 for the App itself or a token
	Method       string
	Status       int // 0 if no reply came; 304 if the cache served it
	Duration     time.Duration
	Remaining    int // of the hourly rate limit; -1 if not told
}

// WebURL returns the root of the web pages that belong to an API root.
func WebURL(apiURL string) string {
	root := strings.TrimRight(cmp.Or(apiURL, DefaultAPIURL), "/")
	if web, ok := strings.CutSuffix(root, enterpriseSuffix); ok {
		return web
	}
	return strings.Replace(root, "://api.", "://", 1)
}

// server is what all sessions with one GitHub share.
type server struct {
	Options
	root  *url.URL
	plain http.RoundTripper // adds no credential
	cache *cache
	// skew is the time.Duration by which GitHub's clock was last seen to be ahead of ours.
	skew atomic.Int64
}

func newServer(o Options) (*server, error) {
	o.APIURL = strings.TrimRight(cmp.Or(o.APIURL, DefaultAPIURL), "/")
	root, err := url.Parse(o.APIURL)
	if err != nil || root.Host == "" || (root.Scheme != "https" && root.Scheme != "http") {
		return nil, fmt.Errorf("%q is not an API root; use %s or https://HOST%s", o.APIURL, DefaultAPIURL, enterpriseSuffix)
	}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Observe == nil {
		o.Observe = func(Call) {}
	}
	o.WriteGap = cmp.Or(o.WriteGap, defaultWriteGap)
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	o.RetryDelay = cmp.Or(o.RetryDelay, defaultRetryDelay)

	plain := http.DefaultTransport.(*http.Transport).Clone()
	plain.MaxIdleConnsPerHost = idleConnections
	plain.ResponseHeaderTimeout = o.Timeout
	return &server{Options: o, root: root, plain: plain, cache: newCache(cmp.Or(o.CacheBytes, defaultCacheBytes))}, nil
}

func (s *server) enterprise() bool { return strings.HasSuffix(s.APIURL, enterpriseSuffix) }

// session is one identity's connection: an installation, the App or a token.
type session struct {
	*server
	api          *gh.Client
	installation int64
	credential   credential
	budget       *budget
	inFlight     chan struct{}
}

func (s *server) session(installation int64, c credential) *session {
	ss := &session{server: s, installation: installation, credential: c, budget: &budget{now: s.Clock},
		inFlight: make(chan struct{}, maxInFlight)}
	if installation != 0 && !s.Unpaced {
		ss.budget.gap = s.WriteGap
	}
	// The session follows redirects itself: net/http would turn a write into a read.
	client := &http.Client{Transport: ss, CheckRedirect: followNoRedirect}
	api, err := gh.NewClient(gh.WithHTTPClient(client), gh.WithURLs(new(s.APIURL+"/"), nil),
		gh.WithUserAgent("flaketender"), gh.WithDisableRateLimitCheck())
	if err != nil {
		panic(err) // only the URL can be wrong, and newServer has parsed it
	}
	ss.api = api
	return ss
}

func followNoRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// get reads a path for which go-github has no fitting method or type.
func (s *session) get(ctx context.Context, path string, reply any) (*gh.Response, error) {
	req, err := s.api.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, err
	}
	return s.api.Do(req, reply)
}

// Client reaches GitHub with a token, or with none.
type Client struct{ s *session }

// NewClient returns a client for a personal or user token, which may be empty.
func NewClient(o Options, token string) (*Client, error) {
	s, err := newServer(o)
	if err != nil {
		return nil, err
	}
	return &Client{s.session(0, &fixedToken{token: token, next: s.plain})}, nil
}

// Close drops the client's idle connections, which would otherwise outlast it by a while.
func (c *Client) Close() { (&http.Client{Transport: c.s.plain}).CloseIdleConnections() }

// Repo returns a handle on OWNER/NAME. It makes no request.
func (c *Client) Repo(fullName string) *Repo { return newRepo(c.s, fullName) }

// convertOne converts the result of a go-github call.
func convertOne[Wire, T any](item Wire, err error, convert func(Wire) T) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return convert(item), nil
}
