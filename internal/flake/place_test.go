package flake

import "testing"

func TestAFailureIsPlacedInTheTestsOwnFile(t *testing.T) {
	for output, want := range map[string]string{
		"a_test.go:5: starting\na_test.go:9: got 1, want 2\n":                                      "a_test.go:9",
		"a_test.go:7: \nError Trace:\t/w/a_test.go:7\n/w/a_test.go:20\nError:  \tShould be true\n": "a_test.go:7",
		"panic: boom\n/go/src/testing/testing.go:17 +0x1\n/w/a.go:3 +0x1\n/w/a_test.go:12 +0x2\n":  "a_test.go:12",
		"> assert f()\nE   assert 1 == 2\n\ntests/test_a.py:4: AssertionError\n":                   "test_a.py:4",
		"Traceback (most recent call last):\n  File \"/w/test_a.py\", line 8, in test_a\n    f()\n" +
			"  File \"/usr/lib/python3/unittest/case.py\", line 9, in x\n    g()\nAssertionError: no\n": "test_a.py:8",
		"Error: late\n at f (/w/node_modules/x/test.js:1:2)\n at C:\\w\\test\\cookie.js:94:16\n": "cookie.js:94",
		"dial tcp test.example.com:443: refused":                                                 "",
	} {
		if got := Describe(output).Place; got != want {
			t.Errorf("%q is at %q, want %q", output, got, want)
		}
	}
}

func TestAlike(t *testing.T) {
	hang := Failure{Kind: Timeout, Signature: Hang, Generic: true}
	for _, c := range []struct {
		a, b Failure
		want bool
	}{
		{Describe("a_test.go:5: the ledger has 3 rows"), Describe("a_test.go:9: the ledger has 4 rows"), true},
		{Describe("a_test.go:5: got apples"), Describe("a_test.go:5: got pears"), true},
		{Describe("a_test.go:5: Should be true"), Describe("a_test.go:9: Should be true"), false},
		{Describe("a_test.go:5: Should be true"), Describe("Should be true"), true},
		{Describe("a_test.go:5: no leader"), Describe("a_test.go:9: the ledger has 4 rows"), false},
		{hang, Describe("panic: test timed out after 10m0s"), true},
		{hang, Describe("a_test.go:9: timed out waiting for a leader"), false},
	} {
		if got := Alike(c.a, c.b); got != c.want {
			t.Errorf("%+v and %+v: %v", c.a, c.b, got)
		}
	}
}
