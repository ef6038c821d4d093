package rust_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/runner/rust"
)

func TestLogs(t *testing.T) { runnertest.Golden(t, "testdata/*.log", rust.Cargo()) }
