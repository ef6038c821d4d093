package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

// These keep a slow or silent client from holding a connection. Uploads set
// longer ones for themselves.
const (
	headerTimeout = 10 * time.Second
	readTimeout   = 30 * time.Second
	writeTimeout  = 90 * time.Second
	// idleTimeout outlasts that of common proxies, so that they close first.
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
)

type httpServer struct {
	http.Server
	failed chan error
	// unused holds connections that have sent nothing yet. Browsers keep some,
	// and Shutdown would wait 5 s for them.
	unused sync.Map
}

func serveHTTP(listener net.Listener, log *slog.Logger, handler http.Handler) *httpServer {
	s := &httpServer{failed: make(chan error, 1), Server: http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}}
	s.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.unused.Store(conn, nil)
		} else {
			s.unused.Delete(conn)
		}
	}
	s.RegisterOnShutdown(s.closeUnused)
	go func() {
		if err := s.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.failed <- err
		}
	}()
	return s
}

func (s *httpServer) closeUnused() {
	for key := range s.unused.Range {
		if conn, ok := key.(net.Conn); ok {
			conn.Close()
		}
	}
}

// drain cuts off the requests that outlast ctx. None of them was acknowledged.
func (s *httpServer) drain(ctx context.Context) error {
	if s.Shutdown(ctx) == nil {
		return nil
	}
	return s.Close()
}
