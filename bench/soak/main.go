// Command soak kills real servers at work, against a GitHub that repeats and
// reorders webhooks and fails calls, and then counts what was lost or doubled.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/flaketender/flaketender/bench/internal/rig"
)

func main() {
	o := options{replicas: 1}
	flag.IntVar(&o.deliveries, "deliveries", 2000,
		"webhooks that people and CI cause; repeats and the App's own come on top")
	flag.IntVar(&o.kills, "kills", 20, "times that a server gets kill -9")
	flag.Float64Var(&o.faults.Rate, "faults", 0.1, "share of GitHub's API calls that fail")
	flag.Uint64Var(&o.seed, "seed", 1, "seed of the faults, the disorder and the kills")
	flag.DurationVar(&o.patience, "patience", 30*time.Minute,
		"how long the servers may take to finish after the last kill")
	flag.StringVar(&o.program, "program", "", "flaketender binary; by default one is built")
	postgres := flag.String("postgres", "", "URL of a Postgres server, to use in place of SQLite")
	replicas := flag.Int("replicas", 3, "servers that share the Postgres database")
	flag.Parse()
	if *postgres != "" {
		o.replicas = max(1, *replicas)
	}
	rig.Main(func(ctx context.Context, dir string) (err error) {
		if o.dir = dir; o.program == "" {
			if o.program, err = rig.Build(ctx, dir); err != nil {
				return err
			}
		}
		location, drop, err := rig.Database(ctx, dir, *postgres)
		if err != nil {
			return err
		}
		defer drop()
		o.database = location
		result, err := soak(ctx, o)
		if err != nil {
			return err
		}
		if fmt.Print(result); len(result.problems) > 0 {
			return errors.New("the soak failed")
		}
		return nil
	})
}
