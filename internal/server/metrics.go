package server

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/store"
)

// scrapeTimeout bounds the query behind the queue's gauge.
const scrapeTimeout = 3 * time.Second

type metrics struct {
	registry  *prometheus.Registry
	calls     *prometheus.CounterVec
	seconds   prometheus.Histogram
	remaining *prometheus.GaugeVec
}

func newMetrics(s *store.Store) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collectors.NewBuildInfoCollector(),
		queueCollector{
			s, prometheus.NewDesc("flaketender_queue_jobs", "Jobs of all replicas, by state.", []string{"state"}, nil),
		},
	)
	with := promauto.With(registry)
	return &metrics{
		registry: registry,
		calls: with.NewCounterVec(prometheus.CounterOpts{
			Name: "flaketender_github_requests_total", Help: "Requests to GitHub, by method and status; 0 is no reply.",
		}, []string{"method", "code"}),
		seconds: with.NewHistogram(prometheus.HistogramOpts{
			Name: "flaketender_github_request_seconds", Help: "Time that GitHub takes to answer.",
		}),
		remaining: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "flaketender_github_rate_limit_remaining", Help: "Requests left of the hourly limit, by installation.",
		}, []string{"installation"}),
	}
}

func (m *metrics) observeGitHub(call github.Call) {
	m.calls.WithLabelValues(call.Method, strconv.Itoa(call.Status)).Inc()
	m.seconds.Observe(call.Duration.Seconds())
	if call.Installation != 0 && call.Remaining >= 0 {
		m.remaining.WithLabelValues(strconv.FormatInt(call.Installation, 10)).Set(float64(call.Remaining))
	}
}

// queueCollector counts jobs at each scrape.
type queueCollector struct {
	store *store.Store
	desc  *prometheus.Desc
}

func (c queueCollector) Describe(out chan<- *prometheus.Desc) { out <- c.desc }

func (c queueCollector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	depth, err := c.store.QueueDepth(ctx)
	if err != nil {
		out <- prometheus.NewInvalidMetric(c.desc, err)
		return
	}
	states := map[string]int{
		"ready": depth.Ready, "running": depth.Running, "waiting": depth.Waiting, "failed": depth.Failed,
	}
	for state, n := range states {
		out <- prometheus.MustNewConstMetric(c.desc, prometheus.GaugeValue, float64(n), state)
	}
}
