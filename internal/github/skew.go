package github

import (
	"net/http"
	"time"
)

// skewOf is how far GitHub's clock must at least be ahead of ours, by the Date of a reply to a call that
// we timed. It is 0 when the two may agree, so that a slow reply or a Date cut to the second shows nothing.
func skewOf(date, sent, received time.Time) time.Duration {
	switch {
	case date.After(received):
		return date.Sub(received)
	case date.Add(time.Second).Before(sent):
		return date.Add(time.Second).Sub(sent)
	}
	return 0
}

// noteDate goes only by successes, since an error may come from a proxy with a clock of its own.
func (s *server) noteDate(resp *http.Response, sent time.Time) {
	if date, err := http.ParseTime(resp.Header.Get("Date")); err == nil && resp.StatusCode < http.StatusBadRequest {
		s.skew.Store(int64(skewOf(date, sent, s.Clock())))
	}
}

// TheirTime turns a time by our clock into one by GitHub's, which can be compared with those that it gives.
func (a *App) TheirTime(ours time.Time) time.Time { return ours.Add(time.Duration(a.self.skew.Load())) }
