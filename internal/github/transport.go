package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	maxAttempts   = 3
	maxReplyBytes = 150 << 20 // a 100 MB blob in base64
)

var errReplyTooLarge = fmt.Errorf("the reply is over %d MB", maxReplyBytes>>20)

// reply is a response read to its end, so that a broken body can be retried too.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// RoundTrip sits under go-github. It returns successes and 302s as responses,
// and all else as typed errors.
func (s *session) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close() // each attempt takes its own from GetBody
	}
	delay, err := s.budget.admit(req.Method != http.MethodGet, isUrgent(req.Context()))
	if err != nil {
		return nil, err
	}
	if err := sleep(req.Context(), delay); err != nil {
		return nil, err
	}
	r, err := s.retry(req)
	if err == nil && r.redirects() {
		r, err = s.follow(req, r)
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: r.status, Header: r.header, Request: req,
		Body: io.NopCloser(bytes.NewReader(r.body)), ContentLength: int64(len(r.body)),
	}, nil
}

// retry repeats a request only when that cannot apply a write twice.
func (s *session) retry(req *http.Request) (*reply, error) {
	for attempt := 1; ; attempt++ {
		r, sent, err := s.attempt(req)
		switch {
		case err == nil:
			return r, nil
		case sent && attempt == 1 && errors.Is(err, ErrUnauthorized) && s.credential.renew():
			continue
		case !transient(err):
			return nil, err
		case sent && req.Method != http.MethodGet:
			return nil, fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
		case attempt >= maxAttempts:
			return nil, err
		}
		pause := s.RetryDelay << (attempt - 1)
		if err := sleep(req.Context(), pause/2+rand.N(pause)); err != nil {
			return nil, err
		}
	}
}

// brokenError is a failure to get any whole reply.
type brokenError struct{ error }

func (b brokenError) Unwrap() error { return b.error }

func transient(err error) bool {
	if api, ok := errors.AsType[*APIError](err); ok {
		return api.Status >= http.StatusInternalServerError
	}
	_, broken := errors.AsType[brokenError](err)
	return broken
}

// attempt signs the request and makes it once.
func (s *session) attempt(original *http.Request) (r *reply, sent bool, err error) {
	select {
	case s.inFlight <- struct{}{}:
		defer func() { <-s.inFlight }()
	case <-original.Context().Done():
		return nil, false, original.Context().Err()
	}
	ctx, cancel := context.WithTimeout(original.Context(), s.Timeout)
	defer cancel()
	req := original.Clone(ctx)
	req.Header.Set("X-Github-Api-Version", APIVersion)
	if original.GetBody != nil {
		if req.Body, err = original.GetBody(); err != nil {
			return nil, false, err
		}
	}
	if err := s.credential.prepare(req); err != nil {
		return nil, false, err
	}
	r, err = s.exchangeCached(req)
	return r, true, err
}

// exchangeCached asks conditionally if the last reply is cached, and tells the budget of the answer.
func (s *session) exchangeCached(req *http.Request) (*reply, error) {
	key, read := cacheKey{s.installation, req.URL.String()}, req.Method == http.MethodGet
	last, have := s.cache.get(key)
	if read && have {
		req.Header.Set("If-None-Match", last.etag)
	}
	r, err := s.exchange(req)
	if err != nil {
		return nil, err
	}
	if r.status >= http.StatusBadRequest {
		err = refusal(r, s.Clock())
	}
	if wait, ok := errors.AsType[*Wait](err); ok {
		s.budget.block(wait, r.header)
		return nil, err
	}
	s.budget.note(r.header)
	switch {
	case read && r.status == http.StatusNotModified && have:
		r = last.reply()
	case read && r.status == http.StatusOK:
		s.cache.put(key, r)
	}
	return r, err
}

func (s *session) exchange(req *http.Request) (*reply, error) {
	call, start := Call{Installation: s.installation, Method: req.Method, Remaining: -1}, time.Now()
	defer func() {
		call.Duration = time.Since(start)
		s.Observe(call)
	}()
	sent := s.Clock()
	resp, err := s.credential.RoundTrip(req)
	if err != nil {
		return nil, brokenError{err}
	}
	defer resp.Body.Close()
	s.noteDate(resp, sent)
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	if err != nil {
		return nil, brokenError{err}
	}
	q, _ := readQuota(resp.Header)
	call.Status, call.Remaining = resp.StatusCode, q.remaining
	if len(body) > maxReplyBytes {
		return nil, errReplyTooLarge
	}
	return &reply{resp.StatusCode, resp.Header, body}, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
