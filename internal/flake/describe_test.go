package flake

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
	"unicode/utf8"
)

var described = []struct {
	output  string
	kind    Kind
	message string
}{
	{"", Assertion, ""},
	{"### Error message\n\nthe cart is empty\n\n### Expected behaviour\n\n_No response_", Assertion, "the cart is empty"},
	{"-------------------- >> begin captured logging << --------------------\nthe cart is empty", Assertion,
		"the cart is empty"},
	{"------ Captured stderr on failure ------\nthe cart is empty", Assertion, "the cart is empty"},
	{"the cart is empty\n\nDONE 2 runs, 3 tests, 1 failure in 0.395s", Assertion, "the cart is empty"},
	{"    a_test.go:9: dialling\n    a_test.go:12: got 3 rows, want 4\n    a_test.go:20: closing", Assertion,
		"got 3 rows, want 4"},
	{"a_test.go:3:\n\tError Trace:\t/src/a_test.go:3\n\tError:      \tNot equal:\n" +
		"\t\texpected: 1\n\t\tactual  : 2\n\tTest:       \tTestTimeout",
		Assertion, "Not equal: expected: 1 actual : 2"},
	{"def test_a(timeout):\n    # connection refused is fine\n>   assert n == 2\nE   assert 1 == 2",
		Assertion, "assert 1 == 2"},
	{"Traceback (most recent call last):\n  File \"a.py\", line 3, in t\n    wait(timeout=3)  # timed out\nKeyError: 'x'",
		Assertion, "KeyError: 'x'"},
	{"java.lang.AssertionError: expected:<0> but was:<3>\n" +
		"\tat org.junit.internal.FailOnTimeout.run(TimeoutException.java:1)",
		Assertion, "java.lang.AssertionError: expected:<0> but was:<3>"},
	{"thread 'a' panicked at src/a.rs:1:2:\nno rows\nstack backtrace:\n   0: tokio::time::timeout::Timeout::poll",
		Assertion, "no rows"},
	{"Failure/Error: expect(list.size).to eq(0)\n\n  expected: 0\n       got: 1", Assertion, "expected: 0 got: 1"},
	{"    a_test.go:5: waiting: connection refused, will retry\n    a_test.go:9:\n    Error:      \tShould be true",
		Assertion, "Should be true"},
	{"panic: test timed out after 1m0s\ngoroutine 1 [running]:", Timeout, "panic: test timed out after 1m0s"},
	{"thrown: \"Exceeded timeout of 5000 ms for a test.", Timeout, "thrown: \"Exceeded timeout of 5000 ms for a test."},
	{"org.awaitility.core.ConditionTimeoutException: never true", Timeout,
		"org.awaitility.core.ConditionTimeoutException: never true"},
	{"a_test.go:4: Get \"http://a\": dial tcp 10.0.0.1:80: i/o timeout", Network,
		"Get \"http://a\": dial tcp 10.0.0.1:80: i/o timeout"},
	{"java.lang.IllegalStateException: no start\n" +
		strings.Repeat("x\n", 20) + "Caused by: java.net.BindException: Address already in use",
		Resource, "java.lang.IllegalStateException: no start"},
	{"E   RuntimeError: CUDA out of memory.", Resource, "RuntimeError: CUDA out of memory."},
	{"panic: runtime error: nil pointer\n[signal SIGSEGV: segmentation violation]", Crash,
		"panic: runtime error: nil pointer"},
	{"==7==ERROR: AddressSanitizer: heap-use-after-free", Crash, "==7==ERROR: AddressSanitizer: heap-use-after-free"},
	{"a_test.go:1: got 1, want 2\nWARNING: DATA RACE\nWrite at 0x1", Race, "WARNING: DATA RACE"},
	{"java.util.ConcurrentModificationException\n\tat a.B.c(B.java:1)", Race, "java.util.ConcurrentModificationException"},
	{"ValueError: plugin 'a' is already registered", Order, "ValueError: plugin 'a' is already registered"},
	{"E   AssertionError:\nE   Not equal to tolerance rtol=1e-05, atol=0", Tolerance,
		"AssertionError: Not equal to tolerance rtol=1e-05, atol=0"},
	{"AssertionError: 0.74 not greater than 0.75", Tolerance, "AssertionError: 0.74 not greater than 0.75"},
	{"E   assert 1.5 == 2.5", Assertion, "assert 1.5 == 2.5"},
}

func TestDescribe(t *testing.T) {
	for _, c := range described {
		if got := Describe(c.output); got.Kind != c.kind || got.Message != c.message {
			t.Errorf("%q:\ngot  %s %q\nwant %s %q", c.output, got.Kind, got.Message, c.kind, c.message)
		}
	}
}

func TestSignature(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"a_test.go:4: listen localhost:8080 at 0xc0001 failed after 1.2s",
			"b_test.go:90: listen 127.0.0.1:41 at 0xc0ffe3 failed after 30ms", true},
		{`OSError: no file /tmp/x1/a.db`, `OSError: no file C:\Temp\b.db`, true},
		{"E   assert rows == 3", "AssertionError: assert rows == 17", true},
		{"lost job 0f8fad5b-d9cb-469f-a165-70867728950e", "lost job 7c9e6679-7425-40de-abcd-e07fc1f90ae7", true},
		{"Expected 3.07 to be close to 5.37.", "Expected -1e-3 to be close to 5.37.", true},
		{"unexpected status 500", "unexpected status 404", false},
		{"KeyError: 'price'", "KeyError: 'owner'", false},
	} {
		if a, b := Describe(c.a), Describe(c.b); SameFailure(&a, &b) != c.same {
			t.Errorf("%q and %q: same should be %v", c.a, c.b, c.same)
		}
	}
	if SameFailure(nil, nil) || SameFailure(&Failure{}, &Failure{}) {
		t.Error("unknown failures are not the same")
	}
	for message, generic := range map[string]bool{
		"exit status 1": true, "AssertionError: expected true to be false": true,
		"panic: test timed out after 10m0s": true, "": true,
		"the ledger is out of balance": false,
	} {
		if Describe(message).Generic != generic {
			t.Errorf("%q: generic should be %v", message, generic)
		}
	}
}

var misses = map[string]Miss{
	"Error 2.0 exceeds tolerance rtol=0.010000, atol=0.000000.  Location of maximum error:(0,), " +
		"a=1.02, b=1.0": {"rtol",
		0.01, 0.02, 1.02, 1},
	"Not equal to tolerance rtol=1e-05, atol=0\nMax absolute difference: 2e-08\n" +
		"Max relative difference: 1.5e-05": {"rtol",
		1e-5, 1.5e-5, 0, 0},
	"Not equal to tolerance rtol=1e-07, atol=0\nMax absolute difference among violations: 3e-09\n" +
		"Max relative difference among violations: inf": {"atol",
		0, 3e-9, 0, 0},
	"Arrays are not almost equal to 3 decimals\n ACTUAL: 1.002\n" +
		" DESIRED: 1.0": {"atol",
		0.0015, 0.002, 1.002, 1},
	"Tensor-likes are not close!\nGreatest absolute difference: 2e-05 at index (0,) (up to 1e-05 allowed)\n" +
		"Greatest relative difference: 0.1 at (0,) (up to 1e-06 allowed)": {"atol",
		1e-5, 2e-5, 0, 0},
	"E   assert 0.31 == 0.3 ± 1.0e-03":                              {"abs", 0.001, 0.01, 0.31, 0.3},
	"AssertionError: 0.52 != 0.5 within 2 places (0.02 difference)": {"delta", 0.005, 0.02, 0.52, 0.5},
	"Expected: (fabs(d)) <= (epsilon), actual: 0.8 vs 0.02":         {"tolerance", 0.02, 0.8, 0, 0},
	"a.cc:1: Failure\nThe difference between a and b is 0.6, which exceeds e, where\n" +
		"a evaluates to 1.6,\nb evaluates to 1, and\ne evaluates to 0.5.": {"abs_error",
		0.5, 0.6, 1.6, 1},
	"Expected: 0.3\nReceived: 0.31\n\nExpected precision: 2\n" +
		"Expected difference: < 0.005": {"tolerance",
		0.005, 0.01, 0.31, 0.3},
	"Expected 3.07 to be close to 5.37.": {"tolerance", 0, 2.3, 3.07,
		5.37},
	"Error:      \tMax difference between 1 and 1.2 allowed is 0.1, but difference was -0.2": {"delta", 0.1, 0.2, 1.2, 1},
	"java.lang.AssertionError: expected:<1.0> but was:<1.002>": {"delta", 0, 0.002, 1.002,
		1},
	"expected 0.26 to be within 0.005 of 0.25": {"margin",
		0.005, 0.01, 0.26, 0.25},
	"Expected |1.0 - 1.1| (0.1) to be <= 0.001.": {"delta", 0.001, 0.1, 1.1,
		1},
}

func TestMiss(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }
	for output, want := range misses {
		got := Describe(output)
		if m := got.Miss; got.Kind != Tolerance || m == nil || m.Setting != want.Setting ||
			!near(m.Allowed, want.Allowed) || !near(m.Needed, want.Needed) || m.Actual != want.Actual ||
			m.Expected != want.Expected {
			t.Errorf("%q: got %s %+v, want %+v", output, got.Kind, m, want)
		}
	}
}

func TestAdvise(t *testing.T) {
	small := []Miss{
		{"rtol", 0.001, 0.0012, 11.327, 11.341}, {"rtol", 0.001, 0.0017, 11.32, 11.339}, {"atol", 0, 0.002, 0, 0},
	}
	if got, ok := Advise(small); !ok || got.Needed != 0.0017 || got.Suggested != 0.003 || got.LooksLikeBug {
		t.Errorf("small misses: %+v", got)
	}
	if got, _ := Advise([]Miss{{"rtol", 1e-7, 4e-6, 0, 0}}); got.Suggested != 6e-6 {
		t.Errorf("many times a tiny tolerance is still rounding: %+v", got)
	}
	if got, _ := Advise(append(small, Miss{"tolerance", 0, 2.3, 3.07, 5.37})); !got.LooksLikeBug || got.Suggested != 0 ||
		got.Actual != 3.07 {
		t.Errorf("a large miss: %+v", got)
	}
	if got, ok := Advise([]Miss{{"rtol", 1, math.Inf(1), 0, 0}}); ok {
		t.Errorf("no usable miss: %+v", got)
	}
}

func TestExcerptKeepsBothEnds(t *testing.T) {
	var e Excerpt
	e.Add("first")
	for range 10_000 {
		e.Add(strings.Repeat("x", 100))
	}
	e.Add("last")
	text := e.String()
	if !strings.HasPrefix(text, "first\n") || !strings.HasSuffix(text, "\nlast\n") || e.Len() > 4*excerptEnd {
		t.Errorf("kept %d bytes", e.Len())
	}
}

func FuzzDescribe(f *testing.F) {
	for _, c := range described {
		f.Add(c.output)
	}
	for output := range misses {
		f.Add(output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		got := Describe(output)
		var advice Advice
		if got.Miss != nil {
			advice, _ = Advise([]Miss{*got.Miss})
		}
		_, err := json.Marshal([]any{got, advice})
		if err != nil || got.Kind == "" || got.Signature == "" || !utf8.ValidString(got.Message) ||
			strings.Contains(got.Message, "\n") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestNoCutLetsPartOfASecretThrough(t *testing.T) {
	const body = "Zq7Lm2Xv9Rt4Kw8Np3Hs6Jd1Fg5Bc0YaUe7T"
	for _, secret := range []string{"ghp" + "_" + body, "postgres://ci:" + body + "@db"} {
		for shift := range len(secret) {
			for _, output := range []string{
				strings.Repeat("x", maxMessage-shift) + " " + secret,
				strings.Repeat("at x\n", excerptEnd/2) + secret + " refused" +
					strings.Repeat("\n", excerptEnd-len(" refused")-shift),
			} {
				var excerpt Excerpt
				excerpt.Add(output)
				for _, message := range []string{Describe(output).Message, Describe(excerpt.String()).Message} {
					if strings.Contains(message, body[:3]) || strings.Contains(message, body[len(body)-3:]) {
						t.Fatalf("shifted by %d: %s", shift, message)
					}
				}
			}
		}
	}
}

func TestAccentsSignAlikeHoweverTheyAreComposed(t *testing.T) {
	whole, apart := Describe("no price for caf\u00e9"), Describe("no price for cafe\u0301")
	if !SameFailure(&whole, &apart) {
		t.Errorf("%+v and %+v", whole, apart)
	}
}
