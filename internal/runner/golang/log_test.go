package golang_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/runner/golang"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

func TestLogs(t *testing.T) { runnertest.Golden(t, "testdata/*.log", golang.Go(), golang.Ginkgo()) }
