// Package sandbox is a stateful fake GitHub over HTTP, for tests, benchmarks
// and the demo. The App talks to its API; Go code plays the people and CI.
//
// Every method is safe for concurrent use. One that is asked for the
// impossible, such as a push to a missing branch, panics.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/clock"
)

const (
	enterprisePrefix = "/api/v3"
	largestPage      = 100
	largestTree      = 100_000
	requestTimeout   = 10 * time.Second // GitHub's wait for a webhook's answer
)

// Options configure a sandbox.
type Options struct {
	Manifest          []byte      // the App's app.yml
	Unregistered      bool        // there is no App until a browser registers one
	Clock             clock.Clock // for all but JWTs and tokens, which go by real time
	NoCrossReferences bool        // timelines leave them out, as they do for some tokens
	Enterprise        bool        // behave like GitHub Enterprise Server
	Seed              uint64      // for faults and disorder
	PageSize          int         // a lower cap on lists, to try paging on little data
	TreeSize          int         // a lower cap on recursive trees

	OnExchange func(Exchange) // sees every API request and its reply
	OnWebhook  func(Webhook)  // sees every webhook that is sent or captured
}

// Sandbox is one fake GitHub with one App.
type Sandbox struct {
	options Options
	web     string
	api     string
	server  *http.Server
	closing context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu            sync.Mutex
	changed       *sync.Cond // the webhook queue or the running workflows
	lastID        int64
	app           app
	accounts      map[string]*account
	installations []*Installation
	repos         map[string]*Repo // by every full name that each has had, in lower case
	reposByID     map[int64]*Repo
	tokens        map[string]identity
	grants        map[string]grant
	files         map[string][]byte
	hooks         hooks
	faults        faults
	calls         Calls
	onDispatch    func(Dispatch) Result
	running       int // calls of onDispatch
}

// New starts a sandbox on a loopback port.
func New(o Options) (*Sandbox, error) {
	if o.Clock == nil {
		o.Clock = time.Now
	}
	o.PageSize, o.TreeSize = cmp.Or(o.PageSize, largestPage), cmp.Or(o.TreeSize, largestTree)
	s := &Sandbox{
		options: o, lastID: 1000, accounts: map[string]*account{}, repos: map[string]*Repo{}, reposByID: map[int64]*Repo{},
		tokens: map[string]identity{}, grants: map[string]grant{}, files: map[string][]byte{},
	}
	s.changed = sync.NewCond(&s.mu)
	s.hooks.random, s.faults.random = rand.New(rand.NewPCG(o.Seed, 1)), rand.New(rand.NewPCG(o.Seed, 2))
	if !o.Unregistered {
		m, err := parseManifest(o.Manifest)
		if err != nil {
			return nil, fmt.Errorf("read the App's manifest: %w", err)
		}
		s.register(m, "app-owner")
	}

	s.closing, s.stop = context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(s.closing, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the sandbox: %w", err)
	}
	s.web = "http://" + listener.Addr().String()
	s.api = s.web + s.apiPrefix()
	s.server = &http.Server{Handler: s.handler(), ReadHeaderTimeout: time.Minute}
	s.workers.Go(func() { _ = s.server.Serve(listener) }) // it ends with Close
	s.workers.Go(s.deliver)
	return s, nil
}

// Close stops the sandbox, and waits for any workflow that is running.
func (s *Sandbox) Close() {
	s.stop()
	_ = s.server.Close() // only the listener can fail, and it is of no more use
	s.wake()
	s.workers.Wait()
}

// APIURL returns the API root, for GITHUB_API_URL.
func (s *Sandbox) APIURL() string { return s.api }

// WebURL returns the root of the web pages.
func (s *Sandbox) WebURL() string { return s.web }

func (s *Sandbox) apiPrefix() string {
	if s.options.Enterprise {
		return enterprisePrefix
	}
	return ""
}

// lock is used as "defer s.lock()()". Exported methods take it; the others expect it held.
func (s *Sandbox) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Sandbox) wake() {
	defer s.lock()()
	s.changed.Broadcast()
}

func (s *Sandbox) now() time.Time { return s.options.Clock().UTC().Truncate(time.Second) }

func (s *Sandbox) nextID() int64 {
	s.lastID++
	return s.lastID
}

func misuse(format string, args ...any) { panic("sandbox: " + fmt.Sprintf(format, args...)) }
