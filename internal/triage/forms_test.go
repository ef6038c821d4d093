package triage

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestOtherBotsIssues(t *testing.T) {
	const flakybot = "This test failed!¶¶To silence me, add the ´flakybot: quiet´ label.¶¶status: failed // " +
		"Looks like this issue is flaky."
	for _, c := range []struct {
		bot, thread, command string
		disables             bool
	}{
		{
			"watchflakes",
			"net/pool: idle failures // ´´´¶#!watchflakes¶default <- pkg == \"net/pool\" && test == \"TestIdle\"¶´´´",
			"-run '^TestIdle$'", false,
		},
		{
			"PyTorch", "DISABLED test_fold_cuda (__main__.TestFoldCUDA) // Platforms: linux¶¶This test was disabled because " +
				"it is failing in CI.¶¶It has been determined flaky in 4 workflow(s).¶¶Test file path: ´nn/test_fold.py´",
			"pytest test/nn/test_fold.py::TestFoldCUDA::test_fold_cuda", true,
		},
		{
			".NET", "Drain times out // ## Build Information¶Build error leg or test failing: Shop.Tests.DrainTests.Stops¶",
			"FullyQualifiedName='Shop.Tests.DrainTests.Stops|", true,
		},
		{
			"Kibana", "Failing test: Jest Tests.x-pack/plugins/cart/public - Cart shows the total // " +
				"A test failed on a tracked branch¶´´´¶Error: expected 2¶´´´",
			"npx jest -t '(^| )Cart shows the total$'", false,
		},
		{
			"Elasticsearch", "[CI] RingTests testRejoins failing // **Reproduction Line:**¶´´´¶./gradlew \":server:test\" " +
				"--tests \"org.shop.RingTests.testRejoins\" -Dtests.seed=7C1D09E44AB2F630¶´´´",
			"--tests org.shop.RingTests.testRejoins --no-build-cache -Dtests.seed=7C1D09E44AB2F630", false,
		},
		{
			"CockroachDB", "kv/split: TestMerge failed // kv/split.TestMerge failed on master:¶´´´¶=== RUN   TestMerge¶" +
				"    merge_test.go:9: random seed: 48151623¶    merge_test.go:12: got 1, want 2¶--- FAIL: TestMerge (0.1s)¶´´´¶" +
				"[This test on roachdash](https://roachdash.example.org)",
			"COCKROACH_RANDOM_SEED=48151623 go test ./... -run '^TestMerge$'", false,
		},
		{"flakybot on Go", "spanner: TestIntegration_Batch failed // " + flakybot, "-run '^TestIntegration_Batch$'", false},
		{
			"flakybot on Python", "tests.system.test_blob: test_upload failed // " + flakybot,
			"pytest tests/system/test_blob.py::test_upload", false,
		},
	} {
		r := Read(threadOf(c.thread), Options{})
		if !r.Flaky || len(r.Tests) != 1 || r.Disables != c.disables {
			t.Errorf("%s: got %+v", c.bot, r)
			continue
		}
		repro := runner.Reproduce(kit.Project{}, r.Tests[0].Test, runner.Failing{Seeds: r.Tests[0].Sightings[0].Seeds})
		if got := append(repro.Replay, repro.Repeat)[0]; !strings.Contains(got, c.command) {
			t.Errorf("%s: got %q, want %q in it", c.bot, got, c.command)
		}
	}
}

// flakybot files every failure, and says later whether it is a flake.
func TestABotsFirstFailureIsNoReport(t *testing.T) {
	r := Read(threadOf("Storage: should list the files failed // Add the ´flakybot: quiet´ label."), Options{})
	if r.Flaky || !r.Failing && !r.Unsure || len(r.Tests) != 1 || r.Tests[0].Test.Name != "should list the files" {
		t.Errorf("got %+v", r)
	}
}

func TestBotsLabels(t *testing.T) {
	for name, want := range map[string]bool{"flakybot: flaky": true, "module: flaky-tests": true, "type: flaky": false} {
		if BotsLabel(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}
