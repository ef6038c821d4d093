package handlers

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/dashboard"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/issue"
	"github.com/flaketender/flaketender/internal/policy"
)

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
	found, err := d.access.to(r.Context(), v, r.PathValue("owner")+"/"+r.PathValue("repo"))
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
	frame := d.frame(r, v)
	ranking := dashboard.Rank(describe(repo), entries, query, frame.Now)
	// Only the rows on this page need their trends, which are in the records.
	records := map[int]issue.Record{}
	for n, row := range ranking.Tests {
		if _, read := records[row.Issue]; !read {
			if records[row.Issue], _, err = d.Store.Issue(r.Context(), repo.ID, row.Issue); err != nil {
				return err
			}
		}
		if err := d.setDays(r.Context(), repo.ID, &ranking.Tests[n], records[row.Issue]); err != nil {
			return err
		}
	}
	return d.show(w, r, ranking, dashboard.RepoPage{Frame: frame, Ranking: ranking})
}

// setDays gives a row its trend. Passes do not wake a closed issue, so its record lacks the later ones.
func (d *site) setDays(ctx context.Context, repo int64, row *dashboard.Row, rec issue.Record) error {
	tests := rec.Status.Tests
	if row.Position == 0 || row.Position > len(tests) {
		return nil
	}
	test, now := tests[row.Position-1], d.Clock()
	if row.State == policy.Closed {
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
	number, err := strconv.Atoi(r.PathValue("number"))
	if err != nil {
		return errNoIssue
	}
	rec, _, err := d.Store.Issue(r.Context(), repo.ID, number)
	if err != nil {
		return err
	}
	if !rec.Tracked() {
		return errNoIssue
	}
	tests := max(1, len(rec.Status.Tests))
	position, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("test"), "1"))
	if err != nil || position < 1 || position > tests {
		mend := fmt.Sprintf("The parameter test must be a number from 1 to %d.", tests)
		return refusedPage{http.StatusNotFound, "No such test on this issue", mend}
	}
	facts, err := d.gather(r.Context(), repo, rec, position-1)
	if err != nil {
		return err
	}
	frame := d.frame(r, v)
	detail := dashboard.NewDetail(facts, frame.Now)
	if err := d.setDays(r.Context(), repo.ID, &detail.Summary, rec); err != nil {
		return err
	}
	return d.show(w, r, detail, dashboard.TestPage{Frame: frame, Detail: detail})
}

func (d *site) gather(ctx context.Context, repo github.Access, rec issue.Record, index int) (dashboard.Facts, error) {
	facts := dashboard.Facts{Repository: describe(repo), Issue: rec.Heading(), Status: rec.Status, Index: index}
	if index < len(rec.Status.Tests) {
		test := rec.Status.Tests[index].Test
		history, err := d.Store.HistoryBy(ctx, repo.ID, test, rec.MatchFor(test))
		if err != nil {
			return facts, err
		}
		facts.Runs = history.Runs
	}
	actions, err := d.Store.Actions(ctx, repo.ID, rec.Number)
	for _, a := range actions {
		action := dashboard.Action{At: a.At, Kind: a.Kind, State: string(a.State), Reason: a.Reason}
		facts.Actions = append(facts.Actions, action)
	}
	return facts, err
}
