// Package doctor checks a server's settings, its App and its repositories, and
// gives the mend for each fault. It writes nothing to GitHub.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/store"
)

// status is how a check came out.
type status string

// A warning leaves the App working, with less.
const (
	statusOK   status = "ok"
	statusWarn status = "warn"
	statusFail status = "fail"
)

// Finding is the result of one check.
type Finding struct {
	Check string `json:"check"`
	// Subject is the account or repository, if the check is of one.
	Subject string `json:"subject,omitempty"`
	Status  status `json:"status"`
	Detail  string `json:"detail"`
	Mend    string `json:"mend,omitempty"`
}

// Report is what the doctor found, in the order of the checks.
type Report struct {
	Findings []Finding `json:"findings"`
	Failed   int       `json:"failed"`
	Warned   int       `json:"warned"`
}

// Options say what to check.
type Options struct {
	// Getenv gives the server's environment.
	Getenv   func(string) string
	Manifest config.Manifest
	// Repos holds OWNER/NAME. Without any, the first few installed are checked.
	Repos []string
	// Checkout, if set, is a folder whose own files are checked as well.
	Checkout string
	Now      time.Time
}

// Run makes every check that the faults found so far allow.
func Run(ctx context.Context, o Options) Report {
	var r Report
	switch settings, err := config.LoadServer(o.Getenv); {
	case err != nil:
		r.on("settings", "").fail(strings.ReplaceAll(err.Error(), "\n", "; "), "Correct the server's environment.")
	case !settings.Registered():
		r.on("credentials", "").fail(
			fmt.Sprintf("APP_ID is not set, and there is no %s", settings.CredentialsPath),
			"Run doctor in the server's folder and environment. "+
				"With no App yet, run `flaketender serve` and open its setup link.")
	default:
		r.checkDatabase(ctx, settings.DatabaseURL)
		r.checkApp(ctx, o, settings)
	}
	if o.Checkout != "" {
		r.checkCheckout(o.Checkout)
	}
	return r
}

func (r *Report) checkDatabase(ctx context.Context, url string) {
	check := r.on("database", "")
	if err := store.Exists(url); err != nil {
		check.warn(err.Error(), "If the server has never run, start it: it makes the file.")
		return
	}
	s, err := store.Open(ctx, url, store.Options{})
	var depth store.Depth
	if err == nil {
		depth, err = s.QueueDepth(ctx)
		err = errors.Join(err, s.Close())
	}
	switch {
	case err != nil:
		check.fail(err.Error(), "Make the database at DATABASE_URL usable; the server answers 503 until it is.")
	case depth.Failed > 0:
		check.warn(fmt.Sprintf("jobs set aside: %d", depth.Failed),
			"See why with `flaketender db jobs`, then run `flaketender db retry --all`.")
	default:
		check.ok(fmt.Sprintf("jobs ready: %d, running: %d, waiting: %d", depth.Ready, depth.Running, depth.Waiting))
	}
}

// check adds the findings of one check to a report.
type check struct {
	report        *Report
	name, subject string
}

func (r *Report) on(name, subject string) check { return check{r, name, subject} }

func (c check) add(status status, detail, mend string) {
	c.report.Findings = append(c.report.Findings, Finding{c.name, c.subject, status, detail, mend})
}

func (c check) ok(detail string) { c.add(statusOK, detail, "") }

func (c check) warn(detail, mend string) {
	c.report.Warned++
	c.add(statusWarn, detail, mend)
}

func (c check) fail(detail, mend string) {
	c.report.Failed++
	c.add(statusFail, detail, mend)
}

// unknown records a look-up that failed, which shows neither fault nor health.
func (c check) unknown(err error) {
	c.fail("could not be checked: "+err.Error(),
		"Mend any fault above, check GITHUB_API_URL and the network, and run doctor again.")
}

// String lays the report out for a terminal.
func (r Report) String() string {
	var text strings.Builder
	for _, f := range r.Findings {
		if f.Subject != "" {
			f.Detail = f.Subject + ": " + f.Detail
		}
		fmt.Fprintf(&text, "%-4s  %-12s  %s\n", f.Status, f.Check, f.Detail)
		if f.Mend != "" {
			fmt.Fprintf(&text, "%18s  %s\n", "mend:", f.Mend)
		}
	}
	return text.String()
}
