package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/sandbox"
)

const (
	payloadBytes = 12_000
	// warmUpRounds is how many reports each installation sends before the clock
	// starts, so that tokens are fetched and JavaScript is compiled.
	warmUpRounds = 10
	// patience bounds the wait for a server to answer the next report.
	patience = time.Minute
)

type figures struct {
	perSecond     float64
	p50, p99      time.Duration
	payload       int
	peakBytes     int
	finished, cpu time.Duration
	callsPerIssue float64
}

// scene is a sandbox whose webhooks are captured, so that making them is not measured.
type scene struct {
	*sandbox.Sandbox
	repos   []*sandbox.Repo
	issues  []*sandbox.Issue
	padding string
}

// report opens more issues, in each repository in turn, and returns their webhooks.
func (s *scene) report(count int) []sandbox.Webhook {
	return s.Capture(func() {
		for range count {
			n := len(s.issues)
			title, body := rig.Report(n / len(s.repos))
			s.issues = append(s.issues, s.repos[n%len(s.repos)].OpenIssue("reporter", title, body+s.padding))
		}
	})
}

// padTo lengthens later reports with lines of a build's log, until their payloads have the size.
func (s *scene) padTo(size int, sample sandbox.Webhook) {
	const line = "Collecting package metadata and installing build dependencies ... done\n"
	s.padding = "\n```\n" + strings.Repeat(line, max(0, size-len(sample.Body))/len(line)) + "```\n"
}

// awaitAnswers returns once each issue has a label and exactly one comment.
func (s *scene) awaitAnswers(ctx context.Context, server *rig.Process) error {
	left, moved := s.issues, time.Now()
	if err := rig.Await(ctx, 20*time.Millisecond, func() (bool, error) {
		for len(left) > 0 && len(left[0].AppComments()) > 0 {
			left, moved = left[1:], time.Now()
		}
		if server.Ended() {
			return false, errors.New("the server ended")
		}
		if time.Since(moved) > patience {
			return false, fmt.Errorf("none came for %s in %s", left[0].State().URL, patience)
		}
		return len(left) == 0, nil
	}); err != nil {
		return fmt.Errorf("up to %d issues have no answer: %w", len(left), err)
	}
	for _, issue := range s.issues {
		if state := issue.State(); len(state.Comments) != 1 || len(state.Labels) == 0 {
			return fmt.Errorf("%s has %d comments and %d labels", state.URL, len(state.Comments), len(state.Labels))
		}
	}
	return nil
}

// measure gives a new server, with an empty database, a warm-up and then the burst.
func measure(ctx context.Context, dir string, c contender, o options) (f figures, err error) {
	sb, err := rig.Sandbox(sandbox.Options{})
	if err != nil {
		return f, err
	}
	defer sb.Close()
	database, drop, err := rig.Database(ctx, dir, c.postgres)
	if err != nil {
		return f, err
	}
	defer drop()
	env := slices.Concat(rig.Env(sb), c.env, []string{"DATABASE_URL=" + database, "PATH=" + os.Getenv("PATH")})
	server, err := rig.Start(ctx, dir, env, c.command[0], c.command[1:]...)
	if err != nil {
		return f, err
	}
	defer server.Kill()

	s := &scene{Sandbox: sb}
	project := rig.Project(warmUpRounds + o.deliveries/o.installations + 1)
	for n := range o.installations {
		s.repos = append(s.repos, sb.Install(fmt.Sprint("org", n)).CreateRepo("shop", project))
	}
	warmUp := s.report(1)
	s.padTo(payloadBytes, warmUp[0])
	warmUp = append(warmUp, s.report(warmUpRounds*o.installations-1)...)
	if _, err := send(ctx, server.URL, warmUp, o.connections); err != nil {
		return f, err
	}
	if err := s.awaitAnswers(ctx, server); err != nil {
		return f, err
	}

	burst := s.report(o.deliveries)
	sb.ResetCalls()
	started := time.Now()
	waits, err := send(ctx, server.URL, burst, o.connections)
	if err != nil {
		return f, err
	}
	f.perSecond, f.payload = float64(len(burst))/time.Since(started).Seconds(), len(burst[0].Body)
	if err := s.awaitAnswers(ctx, server); err != nil {
		return f, err
	}
	f.finished, f.callsPerIssue = time.Since(started), float64(len(sb.Calls()))/float64(len(burst))
	slices.Sort(waits)
	f.p50, f.p99 = waits[len(waits)/2], waits[len(waits)*99/100]
	f.peakBytes, err = server.PeakBytes()
	server.Kill()
	f.cpu = server.CPU()
	return f, err
}

// send posts every webhook, each connection one after another, and returns how long each waited for its 2xx.
func send(ctx context.Context, server string, webhooks []sandbox.Webhook, connections int) ([]time.Duration, error) {
	transport := &http.Transport{MaxIdleConnsPerHost: connections, WriteBufferSize: 2 * payloadBytes}
	defer transport.CloseIdleConnections()
	waits := make([]time.Duration, len(webhooks))
	senders, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range connections {
		senders.Go(func() error {
			for n := taken.Add(1) - 1; n < int64(len(webhooks)); n = taken.Add(1) - 1 {
				sent := time.Now()
				if err := post(ctx, transport, server, webhooks[n]); err != nil {
					return err
				}
				waits[n] = time.Since(sent)
			}
			return nil
		})
	}
	return waits, senders.Wait()
}

func post(ctx context.Context, transport http.RoundTripper, server string, webhook sandbox.Webhook) error {
	request, err := webhook.Request(ctx, server+rig.WebhookPath)
	if err != nil {
		return err
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("a webhook got %s: %s", reply.Status, body)
	}
	return err
}
