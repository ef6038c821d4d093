package triage

import (
	"strings"
	"testing"
)

// threadOf reads "title // body // comment // ...". The mark ¶ is a line break, and ´ a backtick.
func threadOf(text string) Thread {
	parts := strings.Split(strings.NewReplacer("¶", "\n", "´", "`").Replace(text), " // ")
	thread := Thread{Title: parts[0], Repo: "acme/shop"}
	for _, body := range parts[1:] {
		thread.Posts = append(thread.Posts, Post{Author: "someone", Body: body})
	}
	return thread
}

const (
	goLog     = "´´´¶--- FAIL: TestRefund (0.01s)¶    refund_test.go:9: got 1, want 2¶FAIL¶´´´¶"
	buildLink = "https://github.com/acme/shop/actions/runs/41/job/7"
)

// lines splits a list of samples. A line that starts with a tab continues the one before.
func lines(text string) []string {
	return strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "\n\t", ""), "\n")
}

var reports = lines(strings.NewReplacer("LOG", goLog, "LINK", buildLink).Replace(`
Flakey spec in checkout
[flake] TestRefund
Deflake test_refund
falky test: refunds
TestRefund is unreliable on Windows
Refund tests are non-deterministic
test_refund isn't deterministic
RefundIT is racy
Flapping test in the ledger suite
Heisenbug in test_refund
test_refund fails 3 times in 100
test_refund fails ~5% of the time
test_refund fails about 1/20 runs
test_refund fails one run out of ten
test_refund doesn't always pass
test_refund only passes sometimes
test_refund passes most of the time
TestRefund times out from time to time
TestRefund hangs every other run
Ledger tests go red now and again
Transient failure in TestRefund
Rare panic in TestRefund
The retry tests are flaky
Flaky retry test
Flaky test: docs sidebar opens
Docs tests fail intermittently
Mark test_refund as flaky
Add a wait to flaky TestRefund
Disable flaky ledger tests
Track down flaky ledger tests
Nightly is flaky
Flaky CI
test_refund fails when run after test_charge
test_refund fails with seed 4411
Specs break in random order
Test pollution in the ledger specs
TestRefund failed on main // LOG Re-running the job made it green.
TestRefund failed on main // LOG A retry passed.
TestRefund failed on main // LOG It went away on the next run.
TestRefund failed on main // LOG I kicked the job and it was fine.
TestRefund failed on main // LOG Second attempt was green.
TestRefund failed on main // LOG Ran it again without changes and it passed.
TestRefund failed on main // LOG Failed 4 of 200 local runs.
TestRefund failed on main // LOG With -count=500 I get 3 failures.
TestRefund failed on main // LOG Out of 50 runs, 2 failed.
TestRefund failed on main // LOG It passed 97 times and failed 3 times.
TestRefund failed on main // LOG The same commit passed an hour earlier.
TestRefund failed on main // LOG It passes in isolation.
TestRefund failed on main // LOG It fails on some runs and not on others.
TestRefund failed on main // LOG Not every time, maybe weekly.
TestRefund failed on main // LOG Whether it passes is down to luck.
TestRefund failed on main // LOG Red, green, red on three runs of one commit.
TestRefund failed on main // LOG // Looks like a flake to me.
TestRefund failed on main // LOG // /kind flake
TestRefund failed on main // LOG // I hit re-run and it went through.
TestRefund failed on main // ### Is it flaky?¶¶Yes¶¶### Log¶LOG
TestRefund failed on main // ### How often does it happen?¶¶Occasionally¶¶### Log¶LOG
TestRefund failed on main // - [x] Flaky test¶- [ ] Broken build¶LOG
TestRefund failed on main // LOG It usually passes, and I can't make it fail again.
TestRefund failed on main // LOG It only fails when the machine is under load, and passes otherwise.
test_refund fails around midnight // It passes at any other time of day.
Red main // LOG Nothing changed between the green run and the red one.
TestRefund failed // It needs a second go about once a week.
TestRefund failed // LOG It passes about 5 times in 6.
Main is red half the time // The tests that fail are different on each run.
TestRefund failed // LOG It happens on roughly a fifth of the builds.
TestRefund failed // LOG The following build was fine.
TestRefund failed // LOG Green yesterday, red this morning, green again now.
TestRefund failed // LOG I could not get it to happen again.
TestRefund failed // LOG That was on an unrelated PR, and it passes locally.
Ledger tests fail when seeded with 4411
Ledger race // ´TestRefund´ occasionally fails because the writer is not closed.
Timeout in the scheduler // The integration tests sometimes hang on CI.
Sporadic deadlock // LOG
Flaky: refund dialog // Seen in LINK
Flaky test_refund // It is not flaky on Linux.
Flaky test_refund // LINK // With seed 7 it fails every time.
Flaky test_refund // LINK // Not flaky anymore after #12.
Flaky test_refund // LINK // Is it really not flaky?
Flaky test_refund // LINK // Today it fails on every run.
Flaky test_refund // LINK // This is not flaky. // It passed on a re-run, so it is flaky after all.
Flaky test_refund // LINK // It's not just flaky, it also takes ten minutes.
Flaky test_refund // The failures are not random: they come when the port is taken.
Flaky tests on our new runners // After upgrading our images the tests fail at random. It would be nice to fix that.
Ledger tests fail at random // They use a flaky network mock.
Ledger suite needs several attempts to pass
Have to re-run the e2e job constantly // The tests fail, then pass with no changes.
退款测试随机失败
test_refund 不稳定
test_refund 有概率挂掉
CI 上 test_refund 失败 // 重新运行后就通过了
返金のテストがたまに落ちる
test_refund が不安定
test_refund が CI で失敗することがある
テストが失敗する // LOG 再実行すると通ります。
환불 테스트가 간헐적으로 실패합니다
Тест возврата иногда падает
Der Test schlägt sporadisch fehl
El test de reembolso falla a veces
Le test échoue parfois
`))

var others = lines(strings.NewReplacer("LOG", goLog, "LINK", buildLink).Replace(`
TestRefund fails on main // LOG
TestRefund fails on main // LOG It fails every time, and a re-run does not help.
TestRefund fails on main // LOG I re-ran it twice and it still fails.
TestRefund fails on main // LOG Restarting the job didn't fix it.
TestRefund fails on main // LOG It's not flaky, 20 out of 20 runs fail.
TestRefund fails on main // LOG It failed 10 out of 10 times.
TestRefund fails on main // LOG It fails 100% of the time.
TestRefund fails on main // LOG 3 of 120 tests fail.
TestRefund fails on main // LOG 2 out of 40 tests failed.
TestRefund fails on main // LOG It is neither intermittent nor order dependent.
TestRefund fails on main // LOG It fails with any seed.
TestRefund fails on main // LOG It fails regardless of the seed or the order.
TestRefund fails on main // LOG I thought it was flaky at first, but it fails every time.
TestRefund fails on main // LOG At first I took it for a flake. It isn't: it fails on every run since #4.
TestRefund fails on main // LOG After reverting #4 and re-running, it passes.
TestRefund fails on main // LOG // Is it flaky?
TestRefund fails on main // LOG // Could you re-run it and see if it passes?
TestRefund fails on main // LOG // Fixed in #5. I restarted the build and it is green now.
TestRefund fails on main // LOG // > TestRefund is flaky¶¶Which do you mean?
TestRefund fails on main // LOG // <!-- flaketender:status v1 -->¶TestRefund is flaky.
TestRefund fails on main // ### Is this test flaky?¶¶No¶¶### Log¶LOG
TestRefund fails on main // **Is this test flaky?** No¶LOG
TestRefund fails on main // Flaky: no¶LOG
TestRefund fails on main // ### Flaky test link¶¶_No response_¶¶### Log¶LOG
TestRefund fails on main // If the test is flaky, use the other form.¶LOG
TestRefund fails on main // For flaky tests, please use the flake template.¶LOG
TestRefund fails on main // - [x] I checked that this is not a known flaky test¶LOG
TestRefund fails on main // - [x] I searched the flaky test issues¶LOG
TestRefund fails on main // ~~It is flaky.~~ The fixture is missing.¶LOG
TestRefund fails on main // LOG It passes locally.
TestRefund fails on main // LOG My PR is unrelated.
TestRefund fails on main // LOG Go back to version 2 and it passes again.
TestRefund fails on main // LOG // #5 fixes it. The next build was green.
TestRefund fails on main // LOG // Sometimes we forget 32-bit, and then it breaks.
TestRefund fails on main // LOG The client should retry intermittent failures.
TestRefund fails on main // LOG Unlike last month's flaky failures, it is real.
TestRefund fails on main // **Flaky?**¶- [ ] Yes¶- [x] No¶LOG
TestRefund fails on main // LOG Run it with -update and then it passes.
TestRefund is slow // It usually passes in a minute.
CI plans // Flaky tests often go unnoticed for months.
Coverage varies // All tests pass, but the coverage check is flaky.
TestRefund fails on 32-bit // LOG We often run on such machines, and it fails there.
TestRefund is flaky // LOG // Correction: it actually fails on every run.
TestRefund is flaky // LOG // Not a flake, this is a real regression from #8.
TestRefund is flaky // LOG // Turns out it is deterministic: the fixture expired.
TestRefund flaky? // LOG // No, it has been broken since #8 and fails every time.
test_flaky_marker fails on Python 3.13 // ModuleNotFoundError
test_random_order fails on Windows // The path has backslashes.
Random number test fails on big-endian machines
Test for random sampling fails to compile
Tests fail with the unstable toolchain
Tests fail on nightly Rust // LINK
TestSortIsStable fails // The sort is not stable for equal keys.¶LOG
test_export fails // The order of the keys is wrong, so the test fails.
Bump flaky from 3.7.0 to 3.8.1 // Bumps the flaky test plugin.
Remove the flaky dependency // No test uses it.
Tests fail without flaky installed // ModuleNotFoundError: No module named 'flaky'
Add a flake.nix // So that the tests run with ´nix flake check´.
Flake build fails in CI // The nix derivation lacks openssl. LINK
flake8 fails in CI // LINK
Snowflake tests need credentials
Flaky wifi drops uploads // I ran a speed test and it sometimes fails too.
Login sometimes fails // I tested in Firefox. Steps to test: log in twice.
Login sometimes fails // We should add a test for it.
Login sometimes fails // No test covers this, and all tests pass.
Login sometimes fails // LINK is the build that I deployed.
Export job randomly crashes // The nightly export dies about once a week.
Intermittent crash in test mode
Intermittent 500 on the test server
Connection test sometimes fails in the settings page
A/B test assignment is non-deterministic
Build output is not deterministic // Two builds differ. LINK
Docker pull fails intermittently in CI // We hit the rate limit. LINK
Flaky deploy job // The upload to the bucket times out. LINK
Dark mode // Please add it. // The PR is up. CI failed on a flaky test, so I re-ran it.
Crash when saving // It dies on start. // Unrelated, but TestRefund is flaky too.
Support quarantining flaky tests
Option to retry flaky tests
Flaky test detection
Flaky tests dashboard
Automatic retries for flaky tests
RFC: a policy for flaky tests
How do you deal with flaky tests?
What is a flaky test?
Blog post about flaky tests
Typo in the flaky tests guide
Flaky tests are counted twice in the summary
Flaky tests should not fail the build // An option for that would help.
Wrong colour for flaky tests in the HTML report
--rerun-fails exits 1 when a flaky test passes
Run the tests in random order // That would show tests that depend on order.
Print the seed when a test fails // Otherwise random failures cannot be replayed.
Replace sleeps in tests // They could make tests flaky one day.
Avoid real clocks in new tests to prevent flakiness
No flaky tests this month
My tests randomly fail after upgrading to v5 // In my project, half the runs crash.
Runner hangs intermittently // We use it in our monorepo, where the tests sometimes never finish.
Add tests for intermittent network failures
Simulate random failures in tests
Test the retry path for transient errors
Write a stress test for the occasional crash
Tests are slow // Sometimes they take ten minutes.
登录偶尔失败 // 在测试环境和生产环境都出现过。
test_refund 失败 // 不是偶发，每次都失败。
希望支持自动重试不稳定的测试
アプリがたまに落ちる // 起動直後にクラッシュします。
`))

func TestReportsAreRecognised(t *testing.T) {
	for _, text := range reports {
		if r := Read(threadOf(text), Options{}); !r.Flaky {
			t.Errorf("%s\n\t%s", strings.Replace(text, goLog, "LOG", 1), r.Reason)
		}
	}
}

func TestOtherIssuesAreLeftAlone(t *testing.T) {
	for _, text := range others {
		if r := Read(threadOf(text), Options{}); r.Flaky {
			t.Errorf("%s\n\t%s", strings.Replace(text, goLog, "LOG", 1), r.Reason)
		}
	}
}

// The bot fetches a thread only when Mentions says so, so it must not miss the post that tips one.
func TestMentionsSeesEveryPostThatMakesAThreadFlaky(t *testing.T) {
	for _, text := range reports {
		whole := threadOf(text)
		whole.Posts = append(whole.Posts, Post{})
		was := false
		for i, post := range whole.Posts {
			part := whole
			part.Posts = whole.Posts[:i+1]
			is := Read(part, Options{}).Flaky
			if is && !was && !Mentions(whole.Title, post.Body, nil, Options{}) {
				t.Errorf("post %d of %s", i, text)
			}
			was = is
		}
	}
	for _, body := range []string{"Please add dark mode.", Marker + "status --> flaky test", "> the test is flaky"} {
		if Mentions("Dark mode", body, []string{"bug"}, Options{}) {
			t.Errorf("%q mentions nothing", body)
		}
	}
}

func TestLabels(t *testing.T) {
	for name, want := range map[string]bool{
		"flaky": true, "Flaky-Test": true, "kind/flake": true, "T: Flaky Tests": true, "ci_flake": true,
		"sporadic test failure": true, "own label": true,
		"flake8": false, "nix flake": false, "flakes": false, "not-flaky": false, "unstable": false,
		"intermittent": false, "test": false,
	} {
		got := Read(Thread{Title: "Refunds", Labels: []string{name}}, Options{FlakyLabels: []string{"Own Label"}}).Flaky
		if got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}
