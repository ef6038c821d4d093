package triage

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
)

// eachCase runs lines of the form "thread => answer".
func eachCase(t *testing.T, table string, answer func(Report) []string) {
	t.Helper()
	options := Options{PlatformTags: map[string][]string{"gpu": {"cuda"}}}
	for _, line := range lines(table) {
		text, want, _ := strings.Cut(line, " =>")
		thread := threadOf(strings.NewReplacer("LOG", goLog, "LINK", buildLink).Replace(text))
		if got := strings.Join(answer(Read(thread, options)), "; "); got != strings.TrimSpace(want) {
			t.Errorf("%s\n\tgot %s", line, got)
		}
	}
}

func eachTest(describe func(Named) string) func(Report) []string {
	return func(r Report) (found []string) {
		for _, n := range r.Tests {
			found = append(found, describe(n))
		}
		return found
	}
}

func TestNames(t *testing.T) {
	eachCase(t, `
Flaky: test_refund, test_charge => test_refund; test_charge
Flaky test: tests/test_pay.py::TestCard::test_refund[eur-5] => test_refund
flaky:TestRefund/partial_amount => partial_amount
LedgerTest#refundsTwice is flaky => refundsTwice
[CI] LedgerIT refundsTwice failing now and then => refundsTwice
Flaky LedgerTest.RefundsTwice => RefundsTwice
Flaky test Shop.Tests.Ledger.Refund_Twice_Throws => Refund_Twice_Throws
ledger::tests::refunds_twice is flaky => refunds_twice
´refunds_twice´ is flaky => refunds_twice
refunds_twice fails intermittently on CI => refunds_twice
Flaky test: refundsTwice => refundsTwice
Flaky test ´Ledger.RefundsTwice´ => RefundsTwice
Flaky test: Ledger.Refunds => Refunds
Investigate flaky parallel/test-ledger-refund => parallel/test-ledger-refund
Flaky test-order-dependent failures =>
Flaky test "refunds the whole order" => refunds the whole order
The spec 'refunds the whole order' is flaky => refunds the whole order
"refunds the whole order" fails at random in CI => refunds the whole order
Flaky test: Cart › refunds the whole order => refunds the whole order
Flaky test: Cart should refund the order => Cart should refund the order
Flaky test: timeouts on Windows =>
Flaky tests with TestNG and Testcontainers on macOS =>
Flaky test: NullPointerException in PaymentService =>
Flaky test: "connection reset by peer" =>
Tests fail at random with "address already in use" =>
LedgerTest is flaky => LedgerTest
LedgerTest is flaky // ´testRefund´ is the one that fails. => testRefund
TestLedger is flaky // It is the subtest ´TestLedger/refund´ that fails. => refund
test_pay.py is flaky // test_refund fails about once a day. => test_refund
Flaky ledger tests // These fail now and then:¶- test_refund¶- test_charge => test_refund; test_charge
Flaky ledger tests // - [ ] ´TestRefund´¶- [x] ´TestCharge´ => TestRefund; TestCharge
Flaky ledger tests // ### Which test is flaking?¶¶refunds_twice => refunds_twice
Flaky ledger tests // test_refund fails when it runs after test_charge. => test_refund
Flaky ledger tests // test_refund fails now and then, but test_charge always passes. => test_refund
Flaky ledger tests // When test_charge runs first, test_refund fails. => test_refund
Flaky ledger tests // test_refund fails in the helper test_setup_db. => test_refund
Flaky ledger tests // Run ´go test ./ledger -run '^TestRefund$' -count=100´. => TestRefund
Flaky ledger tests // ´´´¶$ mvn test -Dtest=LedgerTest#refundsTwice¶´´´ => refundsTwice
Flaky ledger tests // ´´´¶npx jest cart.test.ts -t "refunds the order"¶´´´ => refunds the order
Flaky ledger tests // ´´´¶./ledger_test --gtest_filter=Ledger.Refunds --gtest_repeat=100¶´´´ => Refunds
Flaky ledger tests // ´´´¶  File "t/test_pay.py", line 3, in test_refund¶
	  File "t/test_pay.py", line 9, in test_inner¶KeyError: 1¶´´´ => test_refund
Flaky ledger tests // ´´´¶=== RUN   TestRefund¶signal: killed¶´´´ => TestRefund
Flaky ledger tests // ´´´¶not ok 7 ledger/test-refund-twice¶´´´ => ledger/test-refund-twice
Flaky ledger tests // ´´´¶Test Case '-[ShopTests.LedgerTests testRefund]' failed (0.2 seconds).¶´´´ => testRefund
Flaky test_refund // It is like test_charge, which we fixed last week. => test_refund
Flaky test_refund // LINK // test_charge fails the same way too. => test_refund; test_charge
Flaky TestRefund // ´´´¶--- FAIL: TestRefund (0.01s)¶--- FAIL: TestOther (0.01s)¶´´´ => TestRefund
Flaky TestCharge // LINK // Another one:¶LOG => TestCharge; TestRefund
Flaky ledger.TestRefund // LOG // ´TestRefund´ again¶LOG => TestRefund
Flaky ledger tests // > --- FAIL: TestRefund (0.01s)¶>     a_test.go:1: no => TestRefund
Flaky ledger tests // <pre>FAIL a.test.ts &gt; cart &gt; refunds¶AssertionError: no</pre> => refunds
Flaky ledger tests // <!-- such as TestExample --> =>
退款用例test_refund偶发失败 => test_refund
`, eachTest(func(n Named) string { return n.Test.Name }))
}

func TestRunnerAndFile(t *testing.T) {
	eachCase(t, `
Flaky test_refund // Under pytest only. => pytest
Flaky test_refund // https://github.com/acme/shop/blob/main/t/test_pay.py#L9 => t/test_pay.py
Flaky test_refund // https://github.com/other/lib/blob/main/t/test_pay.py#L9 =>
Flaky test // https://github.com/acme/shop/blob/main/spec/pay_spec.rb#L9-L12 => rspec spec/pay_spec.rb
Flaky TestRefund =>
Flaky TestRefund // It is in ´pay_test.go´. => go pay_test.go
Flaky TestRefund // Seen with NUnit. => dotnet
Flaky LedgerTest.refunds // ´./gradlew :ledger:test´ shows it. => gradle
Flaky LedgerTest.Refunds // ´bazel test //ledger:all_test --runs_per_test=50´ => bazel //ledger:all_test
Flaky test: refunds_twice // ´cargo nextest run refunds_twice´ => cargo
Flaky test "refunds an order" // It is in ´cart.spec.ts´, which vitest runs. => vitest cart.spec.ts
`, eachTest(func(n Named) string {
		return strings.Join(strings.Fields(n.Test.Runner+" "+n.Test.File+" "+n.Test.Wrapper+" "+n.Test.Target), " ")
	}))
}

func TestProseDoesNotRespellALoggedTest(t *testing.T) {
	eachCase(t, `
test_pay.test_refund is flaky // FAIL: test_pay.test_refund¶Traceback (most recent call last):¶
	  File "/lib/nose/case.py", line 1, in runTest¶  File "t/test_pay.py", line 9, in test_refund¶KeyError: 1
	 => t/test_pay.py:test_refund
`, eachTest(func(n Named) string { return n.Test.ID }))
}

func TestAPackageIsNoClass(t *testing.T) {
	eachCase(t, `
Flaky // ´./gradlew test --tests org.shop.TestCart.testAdd´ => org.shop.TestCart.testAdd
Flaky // ´´´¶org.shop.TestCart > testAdd FAILED¶´´´¶´./gradlew test --tests org.shop.TestCart.testAdd´
	 => org.shop.TestCart.testAdd
`, eachTest(func(n Named) string { return n.Test.ID }))
}

func TestSeeds(t *testing.T) {
	eachCase(t, `
Flaky test_a // It fails with seed 0071. => 0071 /
Flaky test_a // Failing seeds: 11, 12 and 13. Passing seeds: 14, 15. => 11 12 13 / 14 15
Flaky test_a // It fails with seed 101 and passes with seed 102. => 101 / 102
Flaky test_a // Seed 101 passes and seed 102 fails. => 102 / 101
Flaky test_a // It passes with seed 101 but not with 102. => 102 / 101
Flaky test_a // It fails with seed 101, while 102 is fine. => 101 / 102
Flaky test_a // Seed 101 fails; seed 102 doesn't. => 101 / 102
Flaky test_a // I can't reproduce it with seed 101. => / 101
Flaky test_a // Seed 101 does not fail. => / 101
Flaky test_a // Good seed: 101¶Bad seed: 102 => 102 / 101
Flaky test_a // The seed was ´0xBEEF´. => 0xBEEF /
Flaky test_a // The seed of the failing run was 31337, on port 8080 in build 4512. => 31337 /
Flaky test_a // It fails for seed 31337 and 200 other inputs. => 31337 /
Flaky test_a // I tried seeds 1 to 500 and 3 seeds fail. => /
Flaky test_a // I ran the same seed 20 times. PID 4411 crashed. => /
Flaky test_a // Did you try seed 5? => /
Flaky test_a // We could pin the seed to 42. => /
Flaky test_a // The test calls ´np.random.seed(0)´ first. => /
Flaky test_a // These seeds pass:¶- 101¶- 102¶¶These seeds fail:¶- 103 => 103 / 101 102
Flaky test_a // Failing seeds:¶´´´¶101¶102¶´´´ => 101 102 /
Flaky test_a // | run | seed | result |¶|--|--|--|¶| 900 | 101 | fail |¶| 901 | 102 | pass | => 101 / 102
Flaky test_a // This fails:¶´´´¶SHOP_SEED=101 pytest¶´´´¶This passes:¶´´´¶SHOP_SEED=102 pytest¶´´´
	 => SHOP_SEED=101 / SHOP_SEED=102
Flaky test_a // ´´´¶pytest -p randomly --randomly-seed=101  # fails¶pytest -p randomly --randomly-seed=102  # passes¶
	´´´ => randomly=101 / randomly=102
Flaky test_a // ´´´¶$ mix test --seed 101¶3 tests, 1 failure¶$ mix test --seed 102¶3 tests, 0 failures¶´´´ => 101 / 102
Flaky test_a // SHOP_SEED=101 fails, SHOP_SEED=102 passes. => SHOP_SEED=101 / SHOP_SEED=102
Flaky test_a // ´´´¶KeyError: 1´´´¶It needs seed 101. => 101 /
Flaky test_a // ´SHOP_SEED=101´ fails. // So does seed 102. => SHOP_SEED=101 SHOP_SEED=102 /
Flaky test_a // ´´´¶rng = Random(seed=7)¶seed = 8¶INFO random seed: 90210¶´´´ => 90210 /
Flaky test_a // ´rspec --order rand:101´ is red. => 101 /
Flaky test_a // ´go test -shuffle=101 ./...´ shows it. => 101 /
Flaky test_a // ´LD_PRELOAD_SEED=$(id)´ and seed ´$(id)´ => /
Flaky test_a // Seed 101 fails. // > Seed 101 fails.¶¶Seed 101 passes for me. => 101 /
Flaky test_a // シード 101 で失敗し、シード 102 では成功します。 => 101 / 102
Flaky test_a and test_b // test_a fails with seed 101. test_b fails with seed 102. => 101 /; 102 /
Flaky test_a and test_b // Seed 101 breaks test_b, and seed 102 breaks test_a. => 102 /; 101 /
`, eachTest(func(n Named) string {
		var words []string
		add := func(seeds []flake.Seed) {
			for _, seed := range seeds {
				words = append(words, strings.TrimPrefix(seed.By+"="+seed.Value, "="))
			}
		}
		for _, s := range n.Sightings {
			add(s.Seeds)
		}
		words = append(words, "/")
		add(n.GoodSeeds)
		return strings.Join(words, " ")
	}))
}

func TestKinds(t *testing.T) {
	eachCase(t, `
test_a times out now and then => [timeout]
test_a segfaults at random => [crash]
Flaky test_a // The tolerance is too tight. => [tolerance]
Flaky test_a // It dies with ´OSError: [Errno 98] Address already in use´. => [resource]
Flaky test_a // ´´´¶ConnectionResetError: [Errno 104]¶´´´ => [network]
Flaky test_a // It is not a timeout. Is it a race? => []
Flaky TestRefund // LOG It passes on its own. => [assertion order]
Flaky TestRefund // LOG Another test leaves a row behind. => [assertion order]
Flaky TestRefund // LOG The fix for the old crash did not help. => [assertion]
`, eachTest(func(n Named) string { return fmt.Sprint(n.Kinds) }))
}

func TestSightings(t *testing.T) {
	eachCase(t, `
Flaky test_a => 0
Flaky test_a on Windows => 0 windows
Flaky test_a_cuda // It fails on macOS but passes on Linux. => 0 macos+gpu
Flaky test_a // OS (e.g. Linux, Ubuntu): Windows 11 => 0 windows
Flaky test_a // It fails only when run alone. => 0 alone
Flaky test_a // It depends on the test order. => 0 suite
Flaky test_a // LINK // Thanks. // Again: https://ci.example.org/job/linux-gpu/5/ // See LINK
	 => 0 link; 2 linux+gpu link
Flaky test_a // It failed in LINK and passed in https://ci.example.org/job/a/5/ => 0 link
Flaky test_a // LINK // Happened again today. // It has not happened again. => 0 link; 1
Flaky TestRefund // LOG LINK // LOG // > --- FAIL: TestRefund (0.01s)¶¶Looking. => 0 failure link
Flaky TestRefund // LOG And in full:¶LOG => 0 failure
`, func(r Report) (found []string) {
		for _, s := range r.Tests[0].Sightings {
			text := fmt.Sprintln(s.Post, s.Platform, s.Scope)
			if s.Failure != nil {
				text += " failure"
			}
			found = append(found, strings.Join(strings.Fields(text+strings.Repeat(" link", len(s.Links))), " "))
		}
		return found
	})
}

func TestStatements(t *testing.T) {
	eachCase(t, `
T // Fixed by #5 and #6. => fix 5; fix 6
T // #5 should fix this. => fix 5
T // Fix: https://github.com/acme/shop/pull/5/files => fix 5
T // Resolved in 1a2b3c4d. => fix 1a2b3c4d
T // Fixed in https://github.com/other/lib/pull/5 or other/lib#5 =>
T // The fix has landed. => fix
T // Was this fixed by #5? =>
T // It was not fixed by #5. =>
T // #5 did not fix it. =>
T // I will close this once the fix is merged. =>
T // This will be fixed soon. =>
T // Maybe caused by #5? => suspect 5
T // It is not caused by #5. =>
T // Introduced in #5, fixed in #6. => suspect 5; fix 6
T // I bisected it to 1a2b3c4d. => suspect 1a2b3c4d
T // Skipped in #5 for now. => mitigation 5 quarantine
T // Fixed by #5, which pins the seed. => mitigation 5 pin
T // #5 works around it. => mitigation 5
T // Fixed in #5, which also re-enables the skipped test. => fix 5
T // Please don't disable this test. => keep_enabled
T // Let's keep it enabled. => keep_enabled
T // Should we not just disable it? =>
T // We won't fix this. => wont_fix
T // A longer timeout won't fix it. =>
T // The test was removed last week. => gone
T // Was the test removed? =>
T // The test should be removed. =>
T // /flaky fixed-by #5 =>
T // > Fixed by #5 =>
`, func(r Report) (found []string) {
		for _, s := range r.Statements {
			text := strings.Replace(fmt.Sprintln(s.Claim, s.Number, s.Commit, s.Remedy), " 0 ", " ", 1)
			found = append(found, strings.Join(strings.Fields(text), " "))
		}
		return found
	})
}

func TestPostedCommands(t *testing.T) {
	eachCase(t, `
T // ´´´¶$ cd shop¶$ pip install pytest¶$ pytest t/test_a.py::test_a \¶   --count 50¶´´´
	 => pytest t/test_a.py::test_a --count 50
T // Try while go test -run TestA .; do :; done or so => while go test -run TestA .; do :; done
T // I ran ctest -R ledger_test. It failed. => ctest -R ledger_test
T // pytest fails on test_a =>
T // ´rspec --seed 1´ passes and ´rspec --seed 2´ fails. => rspec --seed 2
`, func(r Report) (found []string) {
		for _, p := range r.Posted {
			found = append(found, p.Command)
		}
		return found
	})
}

func TestLinks(t *testing.T) {
	const jenkins = "https://ci.example.org/j"
	for address, want := range map[string]Link{
		"https://github.com/a/b/actions/runs/1/attempts/2": {Kind: ActionsLink, Repo: "a/b",
			Run: 1, Attempt: 2},
		"https://github.com/a/b/actions/runs/1/job/3?pr=4#step:5:6": {Kind: ActionsLink,
			Repo: "a/b", Run: 1, Job: 3},
		"https://github.com/a/b/runs/3": {Kind: ActionsLink, Repo: "a/b", Job: 3},
		"https://github.com/user-attachments/files/1/out.txt": {Kind: AttachmentLink,
			LogURL: "https://github.com/user-attachments/files/1/out.txt"},
		"https://logs.example.org/1/build.log": {Kind: RawLogLink,
			LogURL: "https://logs.example.org/1/build.log"},
		"https://app.circleci.com/pipelines/github/a/b/1": {Kind: OtherCILink},
		"https://github.com/a/b/issues/1":                 {},
		"https://docs.example.org/jobs/v1/intro":          {},
		"https://user:secret@ci.example.org/job/a/1/":     {},
		jenkins + "/job/a/7/artifact/out.log":             {Kind: RawLogLink, LogURL: jenkins + "/job/a/7/artifact/out.log"},
		jenkins + "/job/a/7/os=linux/console": {Kind: JenkinsLink,
			LogURL: jenkins + "/job/a/7/os=linux/consoleText"},
		jenkins + "/job/a/job/b/7/testReport/x/": {Kind: JenkinsLink,
			LogURL: jenkins + "/job/a/job/b/7/consoleText"},
		jenkins + "/blue/organizations/jenkins/a%2Fb/detail/PR-1/7/pipeline": {Kind: JenkinsLink,
			LogURL: jenkins + "/job/a/job/b/job/PR-1/7/consoleText"},
		jenkins + "/blue/organizations/jenkins/a/detail/a/7/tests": {Kind: JenkinsLink,
			LogURL: jenkins + "/job/a/7/consoleText"},
		jenkins + "/blue/rest/organizations/jenkins/pipelines/logs/runs/7/nodes/2/log/": {
			Kind: JenkinsLink, LogURL: jenkins + "/blue/rest/organizations/jenkins/pipelines/logs/runs/7/nodes/2/log/?start=0",
		},
	} {
		var wanted []Link
		if want.URL = address; want.Kind != "" {
			wanted = []Link{want}
		}
		diff := cmp.Diff(wanted, Read(threadOf("T // See [this]("+address+") and "+address+"."), Options{}).Links)
		if diff != "" {
			t.Errorf("%s (-want +got):\n%s", address, diff)
		}
	}
}

func TestLinkedLogsNameTheTest(t *testing.T) {
	failure := flake.Describe("read: connection reset by peer")
	failed := func(name string) flake.Run {
		return flake.Run{
			Test: flake.Test{Runner: "go", Name: name}, Outcome: flake.Failed, Failure: &failure, Seed: flake.Seed{Value: "7"},
		}
	}
	options := Options{Linked: map[string][]flake.Run{buildLink: {failed("TestRefund"), failed("TestOther")}}}
	if r := Read(threadOf("Flaky test // "+buildLink), options); len(r.Tests) != 2 {
		t.Errorf("a bare link gave %+v", r.Tests)
	}
	r := Read(threadOf("Flaky TestRefund // "+buildLink), options)
	want := []Sighting{{Failure: &failure, Seeds: []flake.Seed{{Value: "7"}}, Links: []string{buildLink}}}
	if len(r.Tests) != 1 || !cmp.Equal(r.Tests[0].Sightings, want) {
		t.Errorf("a link under a named test gave %+v", r.Tests)
	}
}

func TestOtherBotsAddOnlyLogs(t *testing.T) {
	thread := threadOf("Refunds // They fail. // This flaky test was fixed in #5.¶https://ci.example.org/docs/1 // " +
		goLog)
	thread.Posts[1].Author, thread.Posts[2].Author = "labeller[bot]", "github-actions"
	if r := Read(thread, Options{}); r.Flaky || r.Statements != nil || len(r.Tests) != 1 {
		t.Errorf("got %+v", r)
	}
}
