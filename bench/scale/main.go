// Command scale measures a scheduled pass and an upload on a repository with
// very many flaky issues and runs, and on one a tenth of its size.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"text/tabwriter"

	"github.com/flaketender/flaketender/bench/internal/rig"
)

// size is how much a repository holds.
type size struct{ issues, runsEach, cases int }

func main() {
	var full size
	flag.IntVar(&full.issues, "issues", 10_000, "open flaky issues, each about one test")
	flag.IntVar(&full.runsEach, "runs", 1000, "stored runs of each test")
	flag.IntVar(&full.cases, "cases", 100_000, "cases in the uploaded report, which lists every tracked test")
	tenthOnly := flag.Bool("tenth", false, "measure only a tenth of the issues and cases")
	postgres := flag.String("postgres", "", "URL of a Postgres server, to use in place of SQLite")
	profile := flag.String("cpuprofile", "", "file for a profile of the last size's measured steps")
	flag.Parse()
	if full.issues < 10 || full.runsEach < 1 || full.cases < full.issues {
		log.Fatal("give at least 10 issues, 1 run, and as many cases as issues")
	}
	sizes := []size{{full.issues / 10, full.runsEach, full.cases / 10}, full}
	if *tenthOnly {
		sizes = sizes[:1]
	}
	rig.Main(func(ctx context.Context, dir string) error {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "issues\truns\tpass, none due\tall due: enqueued\tdecided\tAPI calls\tcases\tupload")
		for _, s := range sizes {
			f, err := run(ctx, dir, *postgres, s, *profile)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%d\t%d\t%.3f s\t%.2f s\t%.1f s\t%d\t%d\t%.2f s\n", s.issues, s.issues*s.runsEach,
				f.idlePass.Seconds(), f.enqueued.Seconds(), f.decided.Seconds(), f.calls, s.cases, f.upload.Seconds())
		}
		return table.Flush()
	})
}

func run(ctx context.Context, dir, postgres string, s size, profile string) (figures, error) {
	database, drop, err := rig.Database(ctx, dir, postgres)
	if err != nil {
		return figures{}, err
	}
	defer drop()
	w, err := newWorld(ctx, database, s)
	if err != nil {
		return figures{}, err
	}
	defer w.close()
	if err := w.fill(ctx); err != nil {
		return figures{}, err
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return figures{}, err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return figures{}, err
		}
		defer pprof.StopCPUProfile()
	}
	return w.measure(ctx)
}
