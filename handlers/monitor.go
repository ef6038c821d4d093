package handlers

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const (
	// readyTimeout is how long the database may take to answer /readyz.
	readyTimeout = 3 * time.Second
	// readyFor is how long an answer is used again. Anyone may ask, and each check is a write.
	readyFor = time.Second
)

// Monitor holds what the routes for probes and Prometheus need.
type Monitor struct {
	// Ready says why the server cannot take requests.
	Ready   func(context.Context) error
	Metrics *prometheus.Registry
	// MetricsToken, if set, guards /metrics.
	MetricsToken string
	Log          *slog.Logger
}

// Around adds /healthz, /readyz and /metrics to routes, and counts all other requests.
func (m Monitor) Around(routes http.Handler) http.Handler {
	probes := map[string]http.HandlerFunc{
		"/healthz": func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte("ok\n")) },
		"/readyz":  (&readiness{Monitor: m}).ServeHTTP,
		"/metrics": m.guard(promhttp.HandlerFor(m.Metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})),
	}
	requests := promauto.With(m.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "flaketender_http_requests_total", Help: "Requests answered, by route and status.",
	}, []string{"route", "code"})
	seconds := promauto.With(m.Metrics).NewHistogramVec(prometheus.HistogramOpts{
		Name: "flaketender_http_request_seconds", Help: "Time to answer, by route.",
	}, []string{"route"})

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if probe, ok := probes[r.URL.Path]; ok {
			probe(w, r)
			return
		}
		started, recorder := time.Now(), &statusRecorder{w, http.StatusOK}
		routes.ServeHTTP(recorder, r)
		// The pattern, unlike the path, has few values and names no repository.
		requests.WithLabelValues(r.Pattern, strconv.Itoa(recorder.status)).Inc()
		seconds.WithLabelValues(r.Pattern).Observe(time.Since(started).Seconds())
	})
}

// readiness shares one check among the requests that come together.
type readiness struct {
	Monitor
	mu        sync.Mutex
	checkedAt time.Time
	ready     bool
}

func (s *readiness) check(ctx context.Context) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.checkedAt) < readyFor {
		return s.ready
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readyTimeout)
	defer cancel()
	err := s.Ready(ctx)
	if err != nil {
		s.Log.WarnContext(ctx, "not ready", "error", err)
	}
	s.checkedAt, s.ready = time.Now(), err == nil
	return s.ready
}

func (s *readiness) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.check(r.Context()) {
		http.Error(w, "not ready; see the server's log", http.StatusServiceUnavailable)
		return
	}
	w.Write([]byte("ok\n"))
}

func (m Monitor) guard(metrics http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if m.MetricsToken != "" && !sameSecret(bearerToken(r), m.MetricsToken) {
			writeError(w, http.StatusUnauthorized, "send METRICS_TOKEN as a bearer token")
			return
		}
		metrics.ServeHTTP(w, r)
	}
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (s *statusRecorder) WriteHeader(status int) {
	s.status = status
	s.ResponseWriter.WriteHeader(status)
}

// Unwrap lets http.ResponseController reach the connection.
func (s *statusRecorder) Unwrap() http.ResponseWriter { return s.ResponseWriter }
