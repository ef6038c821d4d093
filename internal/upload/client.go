// Package upload is how a CI job outside Actions talks to the server: it sends
// results, and asks which sweeps to run.
package upload

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/sweep"
)

// The variables that name the server and hold a repository's upload token.
const (
	ServerVariable = "FLAKETENDER_URL"
	TokenVariable  = "FLAKETENDER_TOKEN"
)

const (
	// The pauses double from firstPause, so the attempts outlast a server's restart.
	attempts       = 6
	firstPause     = time.Second
	maxPause       = time.Minute
	requestTimeout = 10 * time.Minute
	maxReplyBytes  = 16 << 20
)

// Client calls one server for one repository.
type Client struct {
	server *url.URL
	token  string
	http   *http.Client
	pause  time.Duration
	// OnRetry, if set, is told of each failure that will be tried again.
	OnRetry func(err error, pause time.Duration)
}

// Receipt is the server's count of what an upload held.
type Receipt struct {
	Cases   int `json:"cases"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Flaky   int `json:"flaky"`
	// Uncounted is how many of the passes are no evidence, as their report is incomplete.
	Uncounted int `json:"uncounted"`
	// Duplicate is true when the server already had this upload, and counted nothing.
	Duplicate bool     `json:"duplicate"`
	Problems  []string `json:"problems"`
}

// NewClient checks a server's address and a token.
func NewClient(server, token string) (*Client, error) {
	server, token = strings.TrimSpace(server), strings.TrimSpace(token)
	if server == "" {
		return nil, fmt.Errorf("no server is named; set %s or pass --server", ServerVariable)
	}
	address, err := url.Parse(strings.TrimSuffix(strings.TrimRight(server, "/"), "/api/results"))
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the server's address is not a URL; write it as https://flaketender.example.com")
	}
	if token == "" {
		return nil, fmt.Errorf(
			"there is no upload token; make one with `flaketender token create OWNER/REPO` on the server, and set %s",
			TokenVariable)
	}
	// Go would follow a redirect with a GET, and the upload would be lost.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: stay}
	return &Client{server: address, token: token, http: client, pause: firstPause}, nil
}

// Send uploads one report or log, or a zip of several. Sending it again is harmless.
func (c *Client) Send(ctx context.Context, build Build, body *io.SectionReader) (receipt Receipt, err error) {
	err = c.post(ctx, "api/results", build.query(), body, &receipt)
	return receipt, err
}

// SendReport uploads the result of a sweep.
func (c *Client) SendReport(ctx context.Context, build Build, report sweep.Report) (Receipt, error) {
	data, err := json.Marshal(report)
	if err != nil {
		return Receipt{}, err
	}
	return c.Send(ctx, build, section(data))
}

// Plan asks what to sweep on a platform. A plan with no tasks means nothing.
func (c *Client) Plan(ctx context.Context, platform flake.Platform) (plan sweep.Plan, err error) {
	err = c.post(ctx, "api/sweeps/plan", url.Values{"platform": {string(platform)}}, section(nil), &plan)
	return plan, err
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// temporaryError may pass by itself. after is the server's own estimate, if it gave one.
type temporaryError struct {
	error
	after time.Duration
}

func (c *Client) post(ctx context.Context, path string, query url.Values, body *io.SectionReader, reply any) error {
	address := c.server.JoinPath(path)
	address.RawQuery = query.Encode()
	for attempt := 1; ; attempt++ {
		err := c.postOnce(ctx, address.String(), io.NewSectionReader(body, 0, body.Size()), reply)
		temporary, ok := errors.AsType[temporaryError](err)
		if !ok || ctx.Err() != nil {
			return err
		}
		if attempt == attempts {
			return fmt.Errorf("%w; gave up after %d attempts: check that the server at %s is up",
				err, attempts, c.server.Redacted())
		}
		pause := min(maxPause, max(temporary.after, c.pause<<(attempt-1)))
		if c.OnRetry != nil {
			c.OnRetry(err, pause)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Client) postOnce(ctx context.Context, address string, body *io.SectionReader, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		return err
	}
	request.ContentLength = body.Size()
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/octet-stream")
	if body.Size() == 0 {
		request.Body = http.NoBody
	} else {
		// A refusal then comes before a large body is sent, and is not lost in a broken pipe.
		request.Header.Set("Expect", "100-continue")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return temporaryError{error: cmp.Or(errors.Unwrap(err), err)}
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return temporaryError{error: fmt.Errorf("reading the server's reply: %w", err)}
	}
	if response.StatusCode != http.StatusOK {
		return refusal(response, data)
	}
	if json.Unmarshal(data, reply) != nil {
		return fmt.Errorf("the reply is not flaketender's; check %s", ServerVariable)
	}
	return nil
}

func refusal(response *http.Response, body []byte) error {
	var reply struct {
		Error string `json:"error"`
	}
	ours := json.Unmarshal(body, &reply) == nil && reply.Error != ""
	err := fmt.Errorf("the server answered %s", response.Status)
	if ours {
		err = fmt.Errorf("%w: %s", err, reply.Error)
	}
	switch status := response.StatusCode; {
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests,
		status == http.StatusRequestTimeout:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return temporaryError{err, time.Duration(seconds) * time.Second}
	case ours:
		return err
	case status == http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w; upload fewer files at once, or raise the limit of the proxy in front of it", err)
	case response.Header.Get("Location") != "":
		return fmt.Errorf("%w, pointing to %s; set %s to the server's own address",
			err, response.Header.Get("Location"), ServerVariable)
	}
	return fmt.Errorf("%w; check %s and %s", err, ServerVariable, TokenVariable)
}
