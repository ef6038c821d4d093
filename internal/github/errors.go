package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Errors to test for with errors.Is. Only ErrNotFound and ErrGone mean that a thing is absent.
var (
	ErrNotFound     = errors.New("not found, or not visible to this account")
	ErrGone         = errors.New("deleted or expired")
	ErrLocked       = errors.New("the conversation is locked")
	ErrArchived     = errors.New("the repository is archived")
	ErrSuspended    = errors.New("the installation is suspended")
	ErrUninstalled  = errors.New("the App is no longer installed there")
	ErrUnauthorized = errors.New(
		"GitHub refused the credentials; check the token, or the App's id and private key and this machine's clock")
	// ErrUnknownOutcome marks a write that may have been applied. Look before repeating it.
	ErrUnknownOutcome = errors.New("the write may or may not have been applied")
)

// Wait says that nothing was done, and when to try again.
type Wait struct { //nolint:errname // an answer that callers act on, more than a failure
	For    time.Duration
	Reason string
}

func (w *Wait) Error() string {
	return fmt.Sprintf("%s; try again in %s", w.Reason, w.For.Round(time.Second))
}

// Moved says that an issue was transferred. GitHub names its new repository
// either by name or by id.
type Moved struct { //nolint:errname // an answer that callers act on, more than a failure
	Repo   string
	RepoID int64
	Number int
}

func (m *Moved) Error() string {
	return fmt.Sprintf("moved to %s#%d", cmp.Or(m.Repo, fmt.Sprint("repository ", m.RepoID)), m.Number)
}

// MissingPermission says that the installation or token lacks a permission.
type MissingPermission struct { //nolint:errname // an answer that callers act on, more than a failure
	Name  string // as in app.yml; empty if GitHub did not say
	Level string
}

func (m *MissingPermission) Error() string {
	name := "a permission"
	if m.Name != "" {
		name = fmt.Sprintf("the permission %q", m.Name+": "+m.Level)
	}
	return name + " is missing; grant it in the App's settings and approve it for the installation"
}

// APIError is any other refusal, such as a 422 for a bad request.
type APIError struct {
	Status  int
	Message string
}

func (e *APIError) Error() string {
	return fmt.Sprintf("GitHub answered %d: %s", e.Status, cmp.Or(e.Message, http.StatusText(e.Status)))
}

const (
	secondaryWait = time.Minute // GitHub's advice when no header gives a time
	longestWait   = time.Hour   // every limit resets by then
)

// refusal turns an unsuccessful reply into a typed error.
func refusal(r *reply, now time.Time) error {
	message := errorMessage(r.body)
	says := func(s string) bool { return strings.Contains(strings.ToLower(message), s) }
	switch r.status {
	case http.StatusUnauthorized:
		return fmt.Errorf("%w (%s)", ErrUnauthorized, message)
	case http.StatusNotFound:
		if says("no common ancestor") {
			return errUnrelated
		}
		return ErrNotFound
	case http.StatusGone:
		return ErrGone
	case http.StatusConflict:
		if says("repository is empty") {
			return ErrNotFound
		}
	case http.StatusForbidden, http.StatusTooManyRequests:
		if wait := waitFromHeaders(r.header, now); wait != nil {
			return wait
		}
		switch {
		case r.status == http.StatusTooManyRequests, says("rate limit"), says("abuse"):
			return &Wait{For: secondaryWait, Reason: "GitHub's secondary rate limit"}
		case says("suspended"):
			return ErrSuspended
		case says("archived"):
			return ErrArchived
		case says("is locked"):
			return ErrLocked
		case says("not accessible by"):
			return missingPermission(r.header.Get("X-Accepted-Github-Permissions"))
		}
	}
	return &APIError{Status: r.status, Message: message}
}

func waitFromHeaders(h http.Header, now time.Time) *Wait {
	bound := func(d time.Duration) time.Duration { return min(max(d, time.Second), longestWait) }
	if seconds, err := strconv.Atoi(h.Get("Retry-After")); err == nil {
		return &Wait{For: bound(time.Duration(seconds) * time.Second), Reason: "GitHub's secondary rate limit"}
	}
	if q, ok := readQuota(h); ok && q.remaining == 0 {
		return &Wait{For: bound(q.reset.Sub(now)), Reason: "GitHub's hourly rate limit"}
	}
	return nil
}

// missingPermission reads the first of "issues=write; pull_requests=write".
func missingPermission(accepted string) *MissingPermission {
	if end := strings.IndexAny(accepted, ",;"); end >= 0 {
		accepted = accepted[:end]
	}
	name, level, _ := strings.Cut(strings.TrimSpace(accepted), "=")
	return &MissingPermission{Name: name, Level: level}
}

func errorMessage(body []byte) string {
	var e struct {
		Message string
		Errors  []struct{ Message, Field, Code string }
	}
	_ = json.Unmarshal(body, &e) // a proxy's HTML page has no message, and odd details are dropped
	parts := []string{e.Message}
	for _, detail := range e.Errors {
		if text := cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code)); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ": ")
}
