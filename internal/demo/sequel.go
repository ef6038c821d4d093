package demo

import (
	"context"
	"fmt"

	"github.com/flaketender/flaketender/internal/sandbox"
)

const (
	sequelDays   = 4
	buildsPerDay = 15
)

// Sequel follows Story with some days in which two more flaky tests are reported and not
// fixed, so that the dashboard has open issues too. Its events are kept, and not told.
func (d *Demo) Sequel(ctx context.Context) error {
	defer func(onEvent func(Event)) { d.onEvent = onEvent }(d.onEvent)
	d.onEvent = nil
	if err := d.sequel(ctx, d.repos[0]); err != nil {
		return fmt.Errorf("the demo stopped in the days after: %w", err)
	}
	return nil
}

func (d *Demo) sequel(ctx context.Context, repo *sandbox.Repo) error {
	files, err := sourceFiles("_later")
	if err != nil {
		return err
	}
	push := sandbox.Push{By: maintainer, Message: "Add tax and payment", Files: files}
	if err := d.act(ctx, func() { repo.Push(push) }); err != nil {
		return err
	}
	tax, err := d.report(ctx, repo, "TestTax", "Flaky test: TestTax", "It misses by a hair, on some runs.")
	if err != nil {
		return err
	}
	if err := d.act(ctx, func() { tax.Assign(maintainer, maintainer) }); err != nil {
		return err
	}
	_, err = d.report(ctx, repo, "TestCharge", "TestCharge times out intermittently", "It passes when it is run again.")
	if err != nil {
		return err
	}
	for range sequelDays {
		if err := d.workingDay(ctx, repo); err != nil {
			return err
		}
	}
	return nil
}

// workingDay has some builds, after which the maintainer merges any quarantine that they called for.
func (d *Demo) workingDay(ctx context.Context, repo *sandbox.Repo) error {
	tomorrow := d.clock.Now().Add(day)
	for range buildsPerDay {
		if _, err := d.build(ctx, repo); err != nil {
			return err
		}
	}
	if err := d.settle(ctx); err != nil {
		return err
	}
	if pull := d.botPull(repo, "quarantine"); pull != nil {
		if err := d.merge(ctx, pull); err != nil {
			return err
		}
	}
	return d.wait(ctx, tomorrow.Sub(d.clock.Now()))
}
