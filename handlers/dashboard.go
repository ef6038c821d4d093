package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/policy"
)

// mostUnsure is how many issues that may be about a flaky test are listed.
const mostUnsure = 20

var (
	errNoIssue = refusedPage{http.StatusNotFound, "This issue is not tracked",
		"If it is about a flaky test, comment /flaky on it."}
	errNoList = refusedPage{http.StatusForbidden, "No list for this token",
		"GitHub lists an App's repositories only after a sign-in. With a token, ask for /api/repos/OWNER/REPO."}
)

func describe(a github.Access) dashboard.Repository {
	return dashboard.Repository{
		FullName: a.FullName, URL: a.HTMLURL, Private: a.Private, Archived: a.Archived, Admin: a.Admin,
	}
}

// repository finds the one in the address. It goes by GitHub's id, as a name can pass to another repository.
func (d *site) repository(r *http.Request, v viewer) (github.Access, error) {
	name := r.PathValue("owner") + "/" + r.PathValue("repo")
	if v.visitor() {
		return d.public(r.Context(), name)
	}
	found, err := d.access.to(r.Context(), v, name)
	if err != nil {
		return github.Access{}, err
	}
	repo, known, err := d.Store.Repo(r.Context(), found.ID)
	if err == nil && (!known || !repo.RemovedAt.IsZero() || !d.allows(found.FullName)) {
		err = errNoRepository
	}
	return found, err
}

func (d *site) allows(fullName string) bool {
	account, _, _ := strings.Cut(fullName, "/")
	return d.Settings.Allows(account)
}

func (d *site) showHome(w http.ResponseWriter, r *http.Request, v viewer) error {
	// GitHub sends a person here with installation_id when they have just installed the App.
	if query := r.URL.Query(); query.Has("refresh") || query.Has("installation_id") {
		d.access.forget(v.Token)
	}
	readable, err := d.access.all(r.Context(), v)
	if v.script() && hidden(err) {
		return errNoList
	} else if err != nil {
		return err
	}
	stored, err := d.overviews(r.Context())
	if err != nil {
		return err
	}
	var overviews []dashboard.Overview
	for _, a := range readable {
		if d.allows(a.FullName) {
			overview := stored[a.ID]
			overview.Repository = describe(a)
			overviews = append(overviews, overview)
		}
	}
	home := dashboard.NewHome(overviews)
	page := dashboard.HomePage{Frame: d.frame(r, v), Home: home, GitHub: github.WebURL(d.Settings.GitHubAPIURL)}
	return d.show(w, r, home, page)
}

func (d *site) overviews(ctx context.Context) (map[int64]dashboard.Overview, error) {
	repos, err := d.Store.Repos(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := d.Store.IssueCounts(ctx)
	overviews := map[int64]dashboard.Overview{}
	for _, repo := range repos {
		overviews[repo.ID] = dashboard.Overview{Known: true}
	}
	for _, c := range counts {
		if overviews[c.Repo].Known {
			overviews[c.Repo] = dashboard.Overview{Known: true, Open: c.Open, Closed: c.Total - c.Open}
		}
	}
	return overviews, err
}

func (d *site) showRanking(w http.ResponseWriter, r *http.Request, v viewer) error {
	repo, err := d.repository(r, v)
	if err != nil {
		return err
	}
	query, err := dashboard.ParseQuery(r.URL.Query())
	if err != nil {
		return refusedPage{http.StatusBadRequest, "The address has a mistake", err.Error()}
	}
	entries, err := d.Store.Entries(r.Context(), repo.ID)
	if err != nil {
		return err
	}
	if v.visitor() {
		entries = issue.Public(entries)
	}
	frame := d.frame(r, v)
	ranking := dashboard.Rank(describe(repo), entries, query, frame.Now)
	if err := errors.Join(d.setTrends(r.Context(), v, repo.ID, ranking.Tests),
		d.setUnsure(r.Context(), v, repo.ID, &ranking)); err != nil {
		return err
	}
	return d.show(w, r, ranking, dashboard.RepoPage{Frame: frame, Ranking: ranking})
}

func (d *site) setUnsure(ctx context.Context, v viewer, repo int64, ranking *dashboard.Ranking) error {
	if v.visitor() {
		return nil
	}
	newest, all, err := d.Store.UnsureIssues(ctx, repo, mostUnsure)
	ranking.UnsureCount, ranking.Unsure = all, list.Map(newest, func(rec issue.Record) dashboard.Unsure {
		return dashboard.Unsure{Heading: rec.Heading(), Reason: rec.Thread.Report.Reason}
	})
	return err
}

// setTrends reads the records of only the rows on one page.
func (d *site) setTrends(ctx context.Context, v viewer, repo int64, rows []dashboard.Row) (err error) {
	records := map[int]issue.Record{}
	for n, row := range rows {
		if _, read := records[row.Issue]; !read {
			if records[row.Issue], _, err = d.Store.Issue(ctx, repo, row.Issue); err != nil {
				return err
			}
		}
		if err := d.setDays(ctx, v, repo, &rows[n], records[row.Issue]); err != nil {
			return err
		}
	}
	return nil
}

// setDays gives a row its trend. Passes do not wake a closed issue, so its record lacks the later ones.
// Those may be uploads, so a visitor goes without.
func (d *site) setDays(ctx context.Context, v viewer, repo int64, row *dashboard.Row, rec issue.Record) error {
	tests := rec.Status.Tests
	if row.Position == 0 || row.Position > len(tests) || v.visitor() && (row.Withheld || rec.Uploaded) {
		return nil
	}
	test, now := tests[row.Position-1], d.Clock()
	if row.State == policy.Closed && !v.visitor() {
		passes, err := d.Store.DailyPasses(ctx, repo, test.Test, rec.MatchFor(test.Test), issue.FirstRecentDay(now))
		if err != nil {
			return err
		}
		test.Days = issue.WithPasses(test.Days, passes)
	}
	row.SetDays(test.Days, now)
	return nil
}

func (d *site) showDetail(w http.ResponseWriter, r *http.Request, v viewer) error {
	repo, err := d.repository(r, v)
	if err != nil {
		return err
	}
	rec, entry, err := d.entry(r, v, repo.ID)
	if err != nil {
		return err
	}
	facts := dashboard.Facts{Repository: describe(repo), Issue: rec.Heading(), Status: rec.Status}
	var history issue.History
	if entry.Position > 0 {
		test := rec.Status.Tests[entry.Position-1].Test
		if history, err = d.Store.HistoryBy(r.Context(), repo.ID, test, rec.MatchFor(test)); err != nil {
			return err
		}
		facts.Index, facts.Runs = entry.Position-1, history.Runs
	}
	frame := d.frame(r, v)
	if !v.visitor() {
		facts.Actions, err = d.actions(r.Context(), repo.ID, rec.Number)
	} else if entry.Unsaid || entry.Uploaded || rec.HasUploads(history) {
		said := dashboard.SaidPage{Frame: frame, Repository: facts.Repository, Issue: facts.Issue, Entry: entry.SaidOnly()}
		writePage(w, d.Log, http.StatusOK, said)
		return nil
	}
	detail := dashboard.NewDetail(facts, frame.Now)
	if err := errors.Join(err, d.setDays(r.Context(), v, repo.ID, &detail.Summary, rec)); err != nil {
		return err
	}
	return d.show(w, r, detail, dashboard.TestPage{Frame: frame, Detail: detail})
}

// entry finds the issue and the test in the address. A visitor cannot tell one with no comment from one not tracked.
func (d *site) entry(r *http.Request, v viewer, repo int64) (rec issue.Record, e issue.Entry, err error) {
	if number, wrong := strconv.Atoi(r.PathValue("number")); wrong == nil {
		if rec, _, err = d.Store.Issue(r.Context(), repo, number); err != nil {
			return rec, e, err
		}
	}
	entries := rec.Status.Entries(rec.Heading())
	position, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("test"), "1"))
	switch exists := position >= 1 && position <= len(entries); {
	case v.visitor() && (!rec.Tracked() || !exists || !entries[position-1].Commented()):
		return rec, e, errSignedOut
	case !rec.Tracked():
		return rec, e, errNoIssue
	case !exists:
		mend := fmt.Sprintf("The parameter test must be a number from 1 to %d.", len(entries))
		return rec, e, refusedPage{http.StatusNotFound, "No such test on this issue", mend}
	}
	return rec, entries[position-1], nil
}

func (d *site) actions(ctx context.Context, repo int64, number int) ([]dashboard.Action, error) {
	actions, err := d.Store.Actions(ctx, repo, number)
	return list.Map(actions, func(a issue.Action) dashboard.Action {
		return dashboard.Action{At: a.At, Kind: a.Kind, State: string(a.State), Reason: a.Reason}
	}), err
}
