package bot

import (
	"context"
	"log/slog"
	"time"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/fetch"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/triage"
)

// PreviewLinked is Preview for a thread on GitHub. It follows the links of a
// flaky-test report by the server's own rules, once each, and writes nothing.
func PreviewLinked(ctx context.Context, thread triage.Thread, project kit.Project, cfg config.Repo, gh *github.Repo, logs *fetch.Client) Triage {
	i := issue{repository: &repository{
		Bot: &Bot{now: time.Now, fetch: logs}, Repo: store.Repo{FullName: thread.Repo}, gh: gh, cfg: cfg, log: slog.New(slog.DiscardHandler),
	}}
	if i.rec.Thread.Report = triage.Read(thread, triageOptions(cfg)); i.rec.Thread.Report.Flaky {
		i.followLinks(ctx)
	}
	return preview(thread, i.rec.Links, project, cfg)
}
