// Command probot measures how flaketender and an equivalent Probot app take
// the same burst of webhooks from the same sandbox. It needs Linux and npm.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
	"github.com/flaketender/flaketender/internal/testenv"
)

type options struct {
	deliveries, installations, connections, rounds int
	only, program, postgres                        string
}

// contender is a server to measure.
type contender struct {
	name     string
	command  []string
	env      []string
	postgres string
}

func main() {
	var o options
	flag.IntVar(&o.deliveries, "deliveries", 5000, "webhooks in the burst, each a new report of a flaky test")
	flag.IntVar(&o.installations, "installations", 100, "installations that they are spread over")
	flag.IntVar(&o.connections, "connections", 32, "webhooks in flight at once")
	flag.IntVar(&o.rounds, "rounds", 3, "bursts for each server, of which each column's median is shown")
	flag.StringVar(&o.only, "only", "", "measure only the servers whose names hold this")
	flag.StringVar(&o.program, "program", "", "flaketender binary; by default one is built")
	flag.StringVar(&o.postgres, "postgres", "", "URL of a Postgres server, to measure flaketender on it as well")
	flag.Parse()
	if min(o.deliveries, o.installations, o.connections, o.rounds) < 1 {
		log.Fatal("-deliveries, -installations, -connections and -rounds must each be at least 1")
	}
	rig.Main(func(ctx context.Context, dir string) error { return compare(ctx, dir, o) })
}

func contenders(ctx context.Context, dir string, o options) (all []contender, err error) {
	if o.program == "" {
		if o.program, err = rig.Build(ctx, dir); err != nil {
			return nil, err
		}
	}
	app := filepath.Join(testenv.Root(), "bench", "probot", "app")
	if _, err := os.Stat(filepath.Join(app, "node_modules", "probot")); err != nil {
		install := exec.CommandContext(ctx, "npm", "install")
		install.Dir, install.Stderr = app, os.Stderr
		if err := install.Run(); err != nil {
			return nil, fmt.Errorf("npm install in %s: %w", app, err)
		}
	}
	node, serve := []string{"node", filepath.Join(app, "app.js")}, []string{o.program, "serve"}
	all = []contender{
		{name: "Probot", command: node, env: []string{"NODE_ENV=production"}},
		{name: "Probot, answering first", command: node, env: []string{"NODE_ENV=production", "ANSWER_FIRST=1"}},
		{name: "flaketender, SQLite", command: serve},
	}
	if o.postgres != "" {
		all = append(all, contender{name: "flaketender, Postgres", command: serve, postgres: o.postgres})
	}
	return slices.DeleteFunc(all, func(c contender) bool { return !strings.Contains(c.name, o.only) }), nil
}

// compare has the servers take turns in each round, so that a noisy spell falls on all alike.
func compare(ctx context.Context, dir string, o options) error {
	all, err := contenders(ctx, dir, o)
	if err != nil {
		return err
	}
	rounds := make([][]figures, len(all))
	for range o.rounds {
		for n, c := range all {
			f, err := measure(ctx, dir, c, o)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			log.Printf("%s: %+v", c.name, f)
			rounds[n] = append(rounds[n], f)
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tacknowledged/s\tp50 ms\tp99 ms\tpeak MB\tall answered s\tCPU s\tcalls/issue")
	for n, c := range all {
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.0f\t%.0f\t%.1f\t%.1f\t%.1f\n", c.name,
			median(rounds[n], func(f figures) float64 { return f.perSecond }),
			median(rounds[n], func(f figures) float64 { return milliseconds(f.p50) }),
			median(rounds[n], func(f figures) float64 { return milliseconds(f.p99) }),
			median(rounds[n], func(f figures) float64 { return float64(f.peakBytes) / 1e6 }),
			median(rounds[n], func(f figures) float64 { return f.finished.Seconds() }),
			median(rounds[n], func(f figures) float64 { return f.cpu.Seconds() }),
			median(rounds[n], func(f figures) float64 { return f.callsPerIssue }))
	}
	return table.Flush()
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(rounds []figures, of func(figures) float64) float64 {
	sorted := slices.SortedFunc(slices.Values(rounds), func(a, b figures) int { return cmp.Compare(of(a), of(b)) })
	return of(sorted[len(sorted)/2])
}
