package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/bot"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/input"
	"github.com/flaketender/flaketender/internal/store"
	"github.com/flaketender/flaketender/internal/upload"
)

const (
	maxUploadBytes = 256 << 20
	// uploadTimeout takes the place of the server's time-outs, which suit
	// small requests.
	uploadTimeout = 10 * time.Minute
)

// uploads serves CI systems, which hold a repository's token.
type uploads struct{ Options }

func (h uploads) results(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > maxUploadBytes {
		h.answer(w, r, nil, &http.MaxBytesError{Limit: maxUploadBytes})
		return
	}
	build, err := parseBuild(r.URL.Query())
	if err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	control, deadline := http.NewResponseController(w), time.Now().Add(uploadTimeout)
	err = errors.Join(control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline.Add(time.Minute)))
	if err != nil {
		h.Log.DebugContext(r.Context(), "an upload keeps the usual time-out", "error", err)
	}
	receipt, err := h.Bot.TakeResults(r.Context(), bearerToken(r), build, http.MaxBytesReader(w, r.Body, maxUploadBytes))
	h.answer(w, r, receipt, err)
}

func (h uploads) plan(w http.ResponseWriter, r *http.Request) {
	plan, err := h.Bot.PlanSweep(r.Context(), bearerToken(r), r.URL.Query().Get("platform"))
	h.answer(w, r, plan, err)
}

func parseBuild(query url.Values) (build upload.Build, err error) {
	get := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	build = upload.Build{
		Commit: get("commit"), Branch: get("branch"), URL: get("build_url"),
		Platform: flake.Platform(get("platform")), Job: get("job"),
	}
	// Several CI systems set their pull request variable to false on a branch.
	if pr := strings.TrimPrefix(get("pr"), "#"); pr != "" && !strings.EqualFold(pr, "false") {
		if build.PR, err = strconv.Atoi(pr); err != nil || build.PR < 0 {
			return upload.Build{}, fmt.Errorf("pr is %.40q; give the pull request's number, or leave it out", pr)
		}
	}
	if build.Fork, err = strconv.ParseBool(cmp.Or(get("fork"), "false")); err != nil {
		return upload.Build{}, fmt.Errorf("fork is %.40q; give true or false", get("fork"))
	}
	return build, nil
}

// answer is the one place where the bot's errors become statuses.
func (h uploads) answer(w http.ResponseWriter, r *http.Request, value any, err error) {
	if err == nil {
		writeJSON(w, http.StatusOK, value)
		return
	}
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	_, busy := errors.AsType[*store.SnoozeError](err)
	var refused refusal
	switch {
	case errors.Is(err, bot.ErrBadToken):
		w.Header().Set("WWW-Authenticate", "Bearer")
		refused = refusal{http.StatusUnauthorized, err.Error()}
	case overLimit:
		refused = refusal{http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the upload is over %d MB; zip it, or send its reports one by one", maxUploadBytes>>20)}
	case errors.Is(err, input.ErrTooLarge):
		refused = refusal{http.StatusRequestEntityTooLarge, err.Error()}
	case errors.Is(err, input.ErrBad):
		refused = refusal{http.StatusBadRequest, err.Error()}
	case busy:
		refused = refusal{http.StatusServiceUnavailable, "the server is busy with this repository; send the request again"}
	default:
		// The cause may name the database, so it stays in the log.
		refused = refusal{http.StatusServiceUnavailable, "the server could not finish the request; send it again"}
	}
	h.Log.WarnContext(r.Context(), "request refused", "path", r.URL.Path, "status", refused.status, "error", err)
	writeError(w, refused.status, refused.reason)
}
