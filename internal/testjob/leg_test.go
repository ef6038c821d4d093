package testjob

import (
	"reflect"
	"testing"
	"time"
)

const legsWorkflow = `jobs:
  lint: {timeout-minutes: 5}
  test:
    timeout-minutes: ${{ matrix.limit }}
    strategy:
      matrix:
        python: ["3.10", "3.13"]
        db: [sqlite, mysql]
        include:
          - {db: mysql, limit: 45}
          - {python: pypy, db: none}
  browser:
    name: In ${{ matrix.browser.name }}
    strategy:
      matrix:
        browser: [{name: Firefox, key: "${{ secrets.KEY }}"}, {name: Chrome}]
`

func TestALegIsFoundByTheNameThatActionsShows(t *testing.T) {
	for name, want := range map[string]Leg{
		"lint":                {ID: "lint", Limit: 5 * time.Minute},
		"test (3.10, sqlite)": {"test", []byte(`{"python": "3.10", "db": "sqlite"}`), defaultLimit},
		"test (3.13, mysql)":  {"test", []byte(`{"python": "3.13", "db": "mysql", "limit": 45}`), 45 * time.Minute},
		"test (pypy, none)":   {"test", []byte(`{"python": "pypy", "db": "none"}`), defaultLimit},
		"In Chrome":           {"browser", []byte(`{"browser": {"name": "Chrome"}}`), defaultLimit},
		"In Firefox":          {ID: "browser", Limit: defaultLimit},
		"test (3.9, sqlite)":  {},
	} {
		got, found := LegNamed([]byte(legsWorkflow), name)
		if !reflect.DeepEqual(got, want) || found != (want.ID != "") {
			t.Errorf("%s: %s with %s, for %s", name, got.ID, got.Matrix, got.Limit)
		}
	}
}

func TestAJobThatSomebodyCancelledDidNotRunOut(t *testing.T) {
	known := Leg{ID: "test", Limit: 12 * time.Minute}
	if !known.RanOut(12*time.Minute) || known.RanOut(10*time.Minute) ||
		!(Leg{}).RanOut(30*time.Minute+time.Second) || (Leg{}).RanOut(32*time.Minute) {
		t.Error("only a job that reached its limit, or a round number, ran out")
	}
}
