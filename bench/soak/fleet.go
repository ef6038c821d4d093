package main

import (
	"context"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/sandbox"
)

// aimedAt holds the writes that must not be repeated, by how their paths end.
var aimedAt = []string{"/comments", "/pulls", "/dispatches", "/issues", "/rerun-failed-jobs"}

// fleet is the servers, and a balancer that gives each a webhook in turn. One
// for a dead server fails, and stays failed until the App asks for it again.
type fleet struct {
	options
	replicas []*replica
	balancer *httptest.Server
	trap     atomic.Pointer[trap]
}

type replica struct {
	// github is this replica's own way to the sandbox, which tells whose a write is.
	github *httptest.Server
	env    []string
	// starting makes webhooks wait, as they do at a port that is open but not yet served.
	starting sync.RWMutex
	process  *rig.Process
}

func (r *replica) current() *rig.Process {
	r.starting.RLock()
	defer r.starting.RUnlock()
	return r.process
}

// trap kills the next server to make a certain write, after GitHub has applied it and before the server hears.
type trap struct {
	suffix string
	sprung chan *replica
}

func startFleet(ctx context.Context, sb *sandbox.Sandbox, o options) (*fleet, error) {
	f := &fleet{options: o}
	var turn atomic.Int64
	f.balancer = httptest.NewServer(proxy(o.toServer, nil, func() string {
		return f.replicas[turn.Add(1)%int64(len(f.replicas))].current().URL
	}))
	for range o.replicas {
		r := &replica{}
		spring := func(reply *http.Response) error { return f.spring(r, reply) }
		r.github = httptest.NewServer(proxy(o.toGitHub, spring, sb.APIURL))
		r.env = slices.Concat(rig.Env(sb), o.env, []string{"DATABASE_URL=" + o.database, "GITHUB_API_URL=" + r.github.URL})
		f.replicas = append(f.replicas, r)
		if err := f.start(ctx, r); err != nil {
			return f, err
		}
	}
	return f, nil
}

// proxy passes a broken connection on as one.
func proxy(transport http.RoundTripper, onReply func(*http.Response) error, target func() string) http.Handler {
	return &httputil.ReverseProxy{
		Transport: transport, ModifyResponse: onReply, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			if address, err := url.Parse(target()); err == nil {
				r.SetURL(address)
			}
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}
}

func (f *fleet) start(ctx context.Context, r *replica) error {
	r.starting.Lock()
	defer r.starting.Unlock()
	process, err := rig.Start(ctx, f.dir, r.env, f.program, "serve")
	if process != nil {
		r.process = process
	}
	return err
}

// aim sets a trap for every other kill, and returns nil for the rest.
func (f *fleet) aim(kill, kills int) *trap {
	if kill%2 == 1 || kills == 0 {
		return nil
	}
	t := &trap{aimedAt[kill/2%len(aimedAt)], make(chan *replica, 1)}
	f.trap.Store(t)
	return t
}

func (f *fleet) spring(r *replica, reply *http.Response) error {
	t, request := f.trap.Load(), reply.Request
	applied := request.Method == http.MethodPost && reply.StatusCode < http.StatusMultipleChoices
	if t == nil || !applied || !strings.HasSuffix(request.URL.Path, t.suffix) || !f.trap.CompareAndSwap(t, nil) {
		return nil
	}
	r.current().Kill()
	t.sprung <- r
	return errors.New("the caller was killed")
}

func (f *fleet) killAndRestart(ctx context.Context, t *trap, dice *rand.Rand, r *result) error {
	pause := func() { time.Sleep(time.Duration(dice.Int64N(int64(longestPause)))) }
	victim := f.replicas[dice.IntN(len(f.replicas))]
	if t == nil {
		pause()
	} else if caught := f.await(ctx, t); caught != nil {
		victim = caught
		r.aimedKills++
	}
	victim.current().Kill()
	r.kills++
	pause()
	return errors.Join(f.start(ctx, victim), f.alive())
}

// await returns the replica that a trap killed, or nil if the write never came.
func (f *fleet) await(ctx context.Context, t *trap) *replica {
	select {
	case caught := <-t.sprung:
		return caught
	case <-time.After(trapPatience):
	case <-ctx.Done():
	}
	if f.trap.CompareAndSwap(t, nil) {
		return nil
	}
	return <-t.sprung
}

func (f *fleet) alive() error {
	if slices.ContainsFunc(f.replicas, func(r *replica) bool { return r.current().Ended() }) {
		return errors.New("a server ended by itself")
	}
	return nil
}

func (f *fleet) close() {
	for _, r := range f.replicas {
		if process := r.current(); process != nil {
			process.Kill()
		}
		r.github.Close()
	}
	f.balancer.Close()
}
