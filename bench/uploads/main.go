// Command uploads measures the real server's peak memory while it takes the
// largest uploads and webhooks of several shapes, and fails if any is over the
// limit. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/flaketender/flaketender/bench/internal/rig"
)

// limitBytes is what the server may have resident.
const limitBytes = 200_000_000

type options struct {
	program, postgres, only string
	megabytes               int
}

func main() {
	var o options
	flag.StringVar(&o.program, "program", "", "a flaketender binary to measure (default: build this one)")
	flag.StringVar(&o.postgres, "postgres", "", "URL of a Postgres server, to use in place of SQLite")
	flag.StringVar(&o.only, "only", "", "measure only the shapes whose names hold this")
	flag.IntVar(&o.megabytes, "mb", 256, "size of a large upload; each of the twenty has 10/256 of it")
	flag.Parse()
	if o.megabytes < 1 || o.megabytes > 256 {
		log.Fatal("give -mb 1 to 256")
	}
	rig.Main(func(ctx context.Context, dir string) error { return run(ctx, dir, o) })
}

// A load is a row of the table.
type load struct {
	name     string
	requests int
	measure  func(context.Context, string, options) (figures, error)
}

func loads() (all []load) {
	for _, s := range shapes {
		all = append(all, load{s.name, s.uploads, s.measure})
	}
	for _, b := range bursts {
		all = append(all, load{b.name, b.webhooks, b.measure})
	}
	return all
}

func run(ctx context.Context, dir string, o options) (err error) {
	if o.program == "" {
		if o.program, err = rig.Build(ctx, dir); err != nil {
			return err
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "shape\trequests\tMiB each\tcases\tCPU s\tpeak MB")
	var faults []error
	measured := 0
	for _, s := range loads() {
		if !strings.Contains(s.name, o.only) {
			continue
		}
		measured++
		f, err := s.measure(ctx, dir, o)
		log.Printf("%s: %d MB", s.name, f.peak/1e6)
		if err == nil && f.peak > limitBytes {
			err = fmt.Errorf("the server took over %d MB", int(limitBytes/1e6))
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", s.name, err))
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%.1f\t%d\n",
			s.name, s.requests, (f.bytes+1<<19)>>20, f.cases, f.cpu.Seconds(), f.peak/1e6)
	}
	if measured == 0 {
		return fmt.Errorf("no shape's name holds %q", o.only)
	}
	return errors.Join(append(faults, table.Flush())...)
}
