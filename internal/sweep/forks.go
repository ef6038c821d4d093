package sweep

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/flaketender/flaketender/internal/process"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// startUpPerFork is how much start-up each fork pays for. What is drawn at start-up, such as a hash seed, is then
	// drawn nearly as often as without forks where that is cheap.
	startUpPerFork = 100 * time.Millisecond
	// A search goes by time alone. Its forks run for so many times as long as their start-up, and longer still when
	// timing is what varies.
	searchShare, timingShare = 3, 10
	// Forks are believed once trustAfter of one parent's have passed. Until then one that does not pass is run
	// again as a process, and after maxDoubts of those there are no more.
	trustAfter, maxDoubts = 2, 3
	// doubtfulLimit is how long such a fork may take beyond a whole process.
	doubtfulLimit = 10 * time.Second
)

// forks are a stage's trials that skip the runner's start-up.
type forks struct {
	// taking is held while a parent starts, so that trials wait for one and do not each start their own.
	taking sync.Mutex

	mu           sync.Mutex
	current      map[kind]*parent
	trusted, off bool
	doubts       int
	starts       int
}

// kind is what the forks of one parent must have in common.
type kind struct {
	strain           kit.Strain
	seeded, confined bool
}

// parent is one start-up.
type parent struct {
	*process.Parent
	kind   kind
	output string
	// startUp is how long it took to be ready, and used how long its forks have run.
	startUp, used          time.Duration
	given, running, passes int
	// failed is true once a fork of it, or of its rival, has.
	failed bool
}

// mayFork leaves out a plan's plain trials. Their passes are counted as that many separate chances to fail, and
// forks of one parent are not quite so.
func (j *job) mayFork(u setup) bool {
	_, measured := u.stage.costs[u.level]
	counted := !u.aside && !j.forPerson && !u.under.Provokes()
	fresh := u.level == alone && !u.replay && u.repeat == 0 && u.under.Conditions().Clock == ""
	return measured && fresh && !counted
}

// settled is true once forks are believed, or are not to be had.
func (f *forks) settled() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.trusted || f.off
}

// take returns what runs an observation as a fork.
func (f *forks) take(
	ctx context.Context, s *stage, o *observation, how launch, output string,
) (func(context.Context) (process.Exit, error), error) {
	f.taking.Lock()
	defer f.taking.Unlock()
	p, trusted, err := f.parentFor(s, o, how)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	starting, cancel := context.WithTimeout(ctx, how.limit)
	defer cancel()
	offer, err := p.Await(starting)
	if err == nil {
		// The runner's report opens with what the parent has printed.
		header, _ := os.ReadFile(p.output) // Without it, the fork is not believed.
		err = os.WriteFile(output, header, 0o644)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.given++; p.given == 1 {
		p.startUp = time.Since(began)
	}
	if err != nil {
		f.off = f.off || ctx.Err() == nil
		delete(f.current, p.kind)
		f.release(p)
		return nil, err
	}
	o.parent = p
	return func(ctx context.Context) (process.Exit, error) {
		if !trusted {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, doubtfulLimit+p.startUp+how.usual)
			defer cancel()
		}
		how.pauses.After = 0
		return offer.Run(ctx, process.Fork{Output: output, Env: how.env, Seed: o.seed.Value, Pauses: how.pauses})
	}, nil
}

// parentFor returns a parent that counts one more fork as running.
func (f *forks) parentFor(s *stage, o *observation, how launch) (p *parent, trusted bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.off {
		return nil, false, process.ErrNoFork
	}
	confined := how.confined && process.FewProcessors() < runtime.NumCPU()
	k := kind{strain: o.under.Conditions().Strain, seeded: o.seed.Value != "", confined: confined}
	if p = f.current[k]; p == nil || f.trusted && !p.serves(o) {
		f.drop(k)
		if p, err = s.startParent(o, k); err != nil {
			f.off = true
			return nil, false, err
		}
		f.current[k], f.starts = p, f.starts+1
	}
	p.running++
	return p, f.trusted, nil
}

// serves reports whether a parent may make another fork.
func (p *parent) serves(o *observation) bool {
	// Once the forks have taken as long as the start-up, another start-up costs little.
	switch {
	case o.under.Conditions().Timing():
		return p.used < timingShare*p.startUp
	case o.aside:
		return p.used < searchShare*p.startUp
	default:
		return p.used < p.startUp && p.given < int(p.startUp/startUpPerFork)*o.copies
	}
}

func (s *stage) startParent(o *observation, k kind) (*parent, error) {
	c := o.command
	c.Include(*c.Forks)
	if err := writeFiles(o.scratch, c.Files); err != nil {
		return nil, err
	}
	p := &parent{kind: k}
	file, err := os.CreateTemp(o.scratch, "parent")
	if err != nil {
		return nil, err
	}
	p.output = file.Name()
	command := writingTo(s.process(c, c.Args), file)
	command.Confined = k.confined
	socket := filepath.Join(s.temp, filepath.Base(p.output))
	p.Parent, err = process.StartParent(command, socket, func() { file.Close(); os.Remove(p.output) })
	return p, err
}

// done is told of each trial's end, and reports whether its outcome is to be believed. A failure ends its parent,
// and the rival's: had the start-up caused it, each later fork would fail too, and count as news.
func (f *forks) done(o *observation, rival *stage) bool {
	if failed(o.run) && (rival != nil || o.mayBeTheStartUp()) {
		defer f.retire(true)
		if rival != nil {
			defer rival.forks.retire(true)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	p := o.parent
	if p == nil {
		f.off = f.off || o.err == nil && o.command.Forks == nil && !o.under.Provokes() && !o.replay
		return true
	}
	defer f.release(p)
	o.stale, p.used = p.failed, p.used+o.took/time.Duration(o.copies)
	switch {
	case passed(o.run):
		p.passes++
		f.trusted = f.trusted || p.passes >= trustAfter
	case !f.trusted || o.err != nil:
		f.doubts++
		f.off = f.doubts >= maxDoubts
		return false
	}
	return true
}

// mayBeTheStartUp is false only where timing is what varies, and the same start-up has also given a pass.
func (o *observation) mayBeTheStartUp() bool {
	return !o.under.Conditions().Timing() || o.parent != nil && o.parent.passes == 0
}

// retire has the next fork come from a new start-up.
func (f *forks) retire(failed bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for k, p := range f.current {
		p.failed = failed
		f.drop(k)
	}
}

func (f *forks) drop(k kind) {
	p := f.current[k]
	if delete(f.current, k); p != nil && p.running == 0 {
		p.Close()
	}
}

func (f *forks) release(p *parent) {
	if p.running--; p.running == 0 && p != f.current[p.kind] {
		p.Close()
	}
}
