package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox"
)

func serve(t *testing.T, h http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return server.URL
}

func read(ctx context.Context, c *Client, link string) (string, error) {
	var text []byte
	var readErr error
	err := c.Read(ctx, link, func(log io.Reader) error {
		text, readErr = io.ReadAll(log)
		return readErr
	})
	return string(text), errors.Join(err, readErr)
}

func zipped(text string) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
}

func TestOpen(t *testing.T) {
	var strayed atomic.Bool
	unlisted := serve(t, func(http.ResponseWriter, *http.Request) { strayed.Store(true) })
	mirror := serve(t, func(w http.ResponseWriter, req *http.Request) { _, _ = io.WriteString(w, "mirror"+req.Referer()) })
	ci := serve(t, func(w http.ResponseWriter, req *http.Request) {
		switch query := req.URL.Query(); {
		case query.Has("to"):
			http.Redirect(w, req, query.Get("to"), http.StatusFound)
		case query.Has("text"):
			_, _ = io.WriteString(w, query.Get("text"))
		case query.Has("gzip"):
			_, _ = w.Write(zipped(query.Get("gzip")))
		case req.URL.Path == "/job/app/7/consoleText":
			_, _ = io.WriteString(w, "console")
		case req.URL.Path == "/private":
			w.WriteHeader(http.StatusForbidden)
		default:
			http.NotFound(w, req)
		}
	})
	client := New(Options{Hosts: []string{ci, strings.TrimPrefix(mirror, "http://")}, WebURL: ci, MaxBytes: 10})

	for _, c := range []struct {
		link, want string
		err        error
	}{
		{ci + "?text=0123456789", "0123456789", nil},
		{ci + "?text=", "", nil},
		{ci + "?text=0123456789x", "0123456789", ErrTooLarge},
		{ci + "?gzip=packed", "packed", nil},
		{ci + "?gzip=" + strings.Repeat("0", 5000), "0000000000", ErrTooLarge},
		{ci + "/job/app/7/consoleText", "console", nil},
		{ci + "/job/app/6/consoleText", "", ErrExpired},
		{ci + "/private", "", ErrPrivate},
		{ci + "?to=/login", "", ErrPrivate},
		{ci + "?text=<html>", "", ErrNotLog},
		{ci + "?to=" + mirror, "mirror", nil},
		{ci + "?to=" + unlisted, "", ErrNotAllowed},
		{ci + "/user-attachments/files/1/a.log?to=" + unlisted, "", ErrNotAllowed},
		{unlisted, "", ErrNotAllowed},
	} {
		if got, err := read(t.Context(), client, c.link); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%.80s: got %q, %v; want %q, %v", c.link, got, err, c.want, c.err)
		}
	}
	if strayed.Load() {
		t.Error("a host that is not listed was reached")
	}
}

func TestRedirectLoop(t *testing.T) {
	ci := serve(t, func(w http.ResponseWriter, req *http.Request) { http.Redirect(w, req, "/again", http.StatusFound) })
	_, err := read(t.Context(), New(Options{Hosts: []string{ci}}), ci)
	if err == nil || !strings.Contains(err.Error(), "redirects") {
		t.Errorf("got %v", err)
	}
}

func TestALogThatNeverEndsIsCut(t *testing.T) {
	ci := serve(t, func(w http.ResponseWriter, req *http.Request) {
		_, _ = io.WriteString(w, "so far")
		_ = http.NewResponseController(w).Flush()
		<-req.Context().Done()
	})
	// On a slow machine the time can run out before the first byte, so it grows.
	for limit := 20 * time.Millisecond; limit < time.Minute; limit *= 2 {
		got, err := read(t.Context(), New(Options{Hosts: []string{ci}, Timeout: limit}), ci)
		if got == "" {
			continue
		}
		if got != "so far" || !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %q, %v", got, err)
		}
		return
	}
	t.Error("nothing was ever read")
}

func TestAttachment(t *testing.T) {
	sb, err := sandbox.New(sandbox.Options{Unregistered: true})
	if err != nil {
		t.Fatal(err)
	}
	defer sb.Close()
	client := New(Options{WebURL: sb.WebURL()})
	if got, err := read(t.Context(), client, sb.Attach("test log.txt", "FAIL")); got != "FAIL" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := read(t.Context(), client, sb.WebURL()+"/user-attachments/files/1/hidden.txt"); !errors.Is(err,
		ErrPrivate) {
		t.Errorf("got %v", err)
	}
}

// Allowed makes no request, so these addresses are only text.
func TestAllowed(t *testing.T) {
	client := New(Options{
		Hosts: []string{" CI.example.org ", "*.builds.example", "https://old.example:8443/jenkins/", ""},
	})
	for link, want := range map[string]bool{
		"https://ci.example.org/log":                        true,
		"http://CI.Example.org:80/log":                      true,
		"https://eu.builds.example/log":                     true,
		"https://old.example:8443/log":                      true,
		"https://github.com/user-attachments/files/1/a.log": true,
		"https://github.com/acme/widgets/files/1/a.log":     true,

		"https://ci.example.org:8080/log":                 false,
		"https://ci.example.org.other.example/log":        false,
		"https://ci.example.org@other.example/log":        false,
		"https://name:word@ci.example.org/log":            false,
		"https://otherbuilds.example/log":                 false,
		"https://old.example/log":                         false,
		"ftp://ci.example.org/log":                        false,
		"https://github.com/acme/widgets/pull/1/files":    false,
		"https://github.com/../widgets/files/1/a.log":     false,
		"http://github.com/user-attachments/files/1/a.gz": false,
		"https://github.com":                              false,
		"ci.example.org/log":                              false,
		"%":                                               false,
	} {
		if got := client.Allowed(link); got != want {
			t.Errorf("%s: got %v", link, got)
		}
	}
}

func FuzzResolveStaysOnAllowedHosts(f *testing.F) {
	f.Add("https://ci.example/blue/organizations/j/a%2Fb/detail/c/1/pipeline/2")
	f.Add("https://ci.example/job/a/x=y/1/console")
	f.Add("https://github.com/user-attachments/files/1/a")
	client := New(Options{Hosts: []string{"ci.example"}})
	f.Fuzz(func(t *testing.T, link string) {
		u, err := client.resolve(link)
		if err != nil {
			return
		}
		sent, err := url.Parse(u.String())
		if err != nil ||
			!strings.EqualFold(sent.Hostname(), "ci.example") && !strings.EqualFold(sent.Hostname(), "github.com") {
			t.Errorf("%q would be read from %s (%v)", link, u, err)
		}
	})
}
