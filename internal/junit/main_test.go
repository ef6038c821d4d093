package junit_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner"
)

func TestMain(m *testing.M) {
	for r := range runner.All() {
		if r.Dialect != nil {
			junit.Known = append(junit.Known, r.Dialect)
		}
	}
	m.Run()
}
