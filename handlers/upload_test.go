package handlers_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/store"
)

func uploadRequest(target string, body io.Reader) *http.Request {
	r := httptest.NewRequest(http.MethodPost, target, body)
	r.Header.Set("Authorization", "bearer the-token")
	// What curl --data-binary sends: the body must not be read as a form.
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func TestUploadReachesTheBot(t *testing.T) {
	for target, want := range map[string]struct{ call, reply string }{
		"/api/results?commit=abc&branch=a%2Fb&build_url=https://ci.example/1&platform=linux&job=unit&pr=12&fork=true": {
			"the-token abc a/b https://ci.example/1 linux unit pr=12 fork=true size=5", `"cases":3`},
		"/api/results?commit=abc&pr=false&fork=": {"the-token abc     pr=0 fork=false size=5", `"cases":3`},
		"/api/sweeps/plan?platform=linux%2Bgpu":  {"the-token linux+gpu", `"id":"p1"`},
	} {
		b := new(recorder)
		w := answer(routes(b, secret, io.Discard), uploadRequest(target, strings.NewReader("a=b&c")))
		if w.Code != http.StatusOK || !strings.Contains(w.Body.String(), want.reply) ||
			strings.Join(b.calls, ";") != want.call {
			t.Errorf("%s: %d %s; the bot got %q", target, w.Code, w.Body, b.calls)
		}
	}
}

func TestUploadErrorsAreJSONWithTheRightStatus(t *testing.T) {
	for _, c := range []struct {
		target string
		body   io.Reader
		err    error
		status int
		says   string
	}{
		{"/api/results?pr=soon", nil, nil, 400, "pull request's number"},
		{"/api/results?fork=maybe", nil, nil, 400, "true or false"},
		{"/api/results", endless{}, nil, 413, "256 MB"},
		{"/api/results", nil, fmt.Errorf("%w: too many entries", input.ErrTooLarge), 413, "too many entries"},
		{"/api/results", nil, fmt.Errorf("%w: no commit", input.ErrBad), 400, "no commit"},
		{"/api/results", nil, errors.New("db.internal is down"), 503, "send it again"},
		{"/api/sweeps/plan", nil, bot.ErrBadToken, 401, "token"},
		{"/api/sweeps/plan", nil, store.Snooze(0), 503, "busy"},
	} {
		var log bytes.Buffer
		w := answer(routes(&recorder{err: c.err}, secret, &log), uploadRequest(c.target, c.body))
		var reply struct{ Error string }
		err := json.Unmarshal(w.Body.Bytes(), &reply)
		if err != nil || w.Code != c.status || !strings.Contains(reply.Error, c.says) {
			t.Errorf("%s, %v: %d %s", c.target, c.err, w.Code, w.Body)
		}
		if strings.Contains(log.String(), "the-token") || strings.Contains(reply.Error, "db.internal") {
			t.Errorf("%s, %v: too much is told:\n%s\n%s", c.target, c.err, reply.Error, &log)
		}
	}
}
