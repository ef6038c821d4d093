package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/store"
)

const (
	// longestPause bounds the wait before a kill at no particular moment, and the time down after any.
	longestPause = 200 * time.Millisecond
	// trapPatience is how long a kill waits for the write that it is aimed at.
	trapPatience = time.Minute
	pollInterval = 100 * time.Millisecond
)

type options struct {
	dir, program, database      string
	env                         []string
	deliveries, kills, replicas int
	faults                      sandbox.Faults
	seed                        uint64
	patience                    time.Duration
	// toGitHub and toServer carry the traffic. The checker's own tests tamper with it.
	toGitHub, toServer http.RoundTripper
}

// soak plays one stretch of the repositories before each kill, lets the servers finish, and checks the outcome.
func soak(ctx context.Context, o options) (*result, error) {
	started := time.Now()
	sb, err := rig.Sandbox(sandbox.Options{Seed: o.seed})
	if err != nil {
		return nil, err
	}
	defer sb.Close()
	f, err := startFleet(ctx, sb, o)
	defer f.close()
	if err != nil {
		return nil, err
	}
	db, err := store.Open(ctx, o.database, store.Options{})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	sb.SetWebhookURL(f.balancer.URL + rig.WebhookPath)
	sb.SetDisorder(sandbox.Disorder{Duplicate: 0.2, Reorder: 0.3})
	sb.SetFaults(o.faults)
	sb.OnDispatch(passEverySweep)

	r, dice := &result{tallies: map[string]*tally{}}, rand.New(rand.NewPCG(o.seed, 0))
	var stories []*story
	stretches := max(1, o.kills)
	for stretch := range stretches {
		trap := f.aim(stretch, o.kills)
		stories = append(stories, play(sb, len(stories)))
		for len(stories)*deliveriesPerStory*stretches < o.deliveries*(stretch+1) {
			stories = append(stories, play(sb, len(stories)))
		}
		if o.kills > 0 {
			if err := f.killAndRestart(ctx, trap, dice, r); err != nil {
				return nil, err
			}
			log.Printf("kill %d of %d, after %d repositories", stretch+1, o.kills, len(stories))
		}
		if err := sb.Settle(ctx); err != nil {
			return nil, err
		}
	}
	if err := finish(ctx, sb, db, f, o.patience); errors.Is(err, context.DeadlineExceeded) {
		r.problems = append(r.problems, err.Error())
	} else if err != nil {
		return nil, err
	}
	r.took = time.Since(started)
	return r, r.check(ctx, sb, db, stories)
}

// finish waits, with the faults still on, until every webhook is taken and no job is left.
func finish(ctx context.Context, sb *sandbox.Sandbox, db *store.Store, f *fleet, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var depth store.Depth
	var missing int
	told := time.Now()
	err := rig.Await(ctx, pollInterval, func() (done bool, err error) {
		if err := errors.Join(f.alive(), sb.Settle(ctx)); err != nil {
			return false, err
		}
		sent := sb.Deliveries()
		if depth, err = db.QueueDepth(ctx); err != nil {
			return false, err
		}
		if missing, err = neverTaken(ctx, db, sent); err != nil {
			return false, err
		}
		if time.Since(told) > 30*time.Second {
			told = time.Now()
			log.Printf("jobs: %+v; webhooks not yet taken: %d", depth, missing)
		}
		return depth.Ready+depth.Running+depth.Waiting+missing == 0 && sb.Idle() && len(sb.Deliveries()) == len(sent), nil
	})
	if err != nil {
		return fmt.Errorf("unfinished, with jobs %+v and %d webhooks never taken: %w", depth, missing, err)
	}
	return nil
}

// acknowledged says of each webhook whether it ever got a 202.
func acknowledged(log []sandbox.Delivery) map[string]bool {
	accepted := map[string]bool{}
	for _, d := range log {
		accepted[d.GUID] = accepted[d.GUID] || d.Status == http.StatusAccepted
	}
	return accepted
}

// neverTaken counts the webhooks that the App has yet to ask for. It does not
// ask for one that a server stored and died before it could acknowledge.
func neverTaken(ctx context.Context, db *store.Store, log []sandbox.Delivery) (missing int, err error) {
	for guid, taken := range acknowledged(log) {
		if !taken {
			if taken, err = db.HasDelivery(ctx, guid); err != nil {
				return 0, err
			}
		}
		missing += one(!taken)
	}
	return missing, nil
}
