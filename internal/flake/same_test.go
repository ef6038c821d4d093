package flake_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	_ "github.com/flaketender/flaketender/internal/runner" // The runners declare their namings.
)

type Test = flake.Test

func in(suite ...string) []string { return suite }

func TestSame(t *testing.T) {
	method := Test{Runner: "pytest", File: "tests/test_io.py", Suite: in("TestDisk"), Name: "test_read", Resolved: true}
	function := Test{Runner: "pytest", File: "tests/test_io.py", Name: "test_read", Resolved: true}
	spec := Test{Runner: "jest", File: "a.test.js", Suite: in("cart", "when empty"), Name: "shows a hint", Resolved: true}
	for name, c := range map[string]struct {
		a, b Test
		want bool
	}{
		"bare name":   {method, Test{Name: "test_read"}, true},
		"longer name": {method, Test{Name: "test_read_all"}, false},
		"no name":     {Test{}, Test{}, false},
		"CI's path": {method,
			Test{File: `C:\ci\repo\tests\gpu\..\test_io.py`, Suite: in("TestDisk"), Name: "test_read"}, true},
		"another file":       {method, Test{File: "tests/my_test_io.py", Name: "test_read"}, false},
		"two checkouts":      {Test{File: "/a/tests/x.py", Name: "t"}, Test{File: "/b/c/tests/x.py", Name: "t"}, true},
		"two found files":    {function, Test{File: "old/tests/test_io.py", Name: "test_read", Resolved: true}, false},
		"another class":      {method, Test{Suite: in("TestNet"), Name: "test_read"}, false},
		"method or function": {method, Test{Runner: "pytest", File: "tests/test_io.py", Name: "test_read"}, false},
		"function or method": {function, Test{Suite: in("TestDisk"), Name: "test_read"}, false},
		"module as a class":  {function, Test{Suite: in("test_io"), Name: "test_read"}, true},
		"qualified class": {Test{Suite: in("org.a.CartTest"), Name: "adds()"},
			Test{Runner: "maven", Suite: in("CartTest"), Name: "adds"}, true},
		"kindred runners": {Test{Runner: "gradle", Name: "adds"}, Test{Runner: "junit", Name: "adds"}, true},
		"other languages": {Test{Runner: "cargo", Name: "adds"}, Test{Runner: "junit", Name: "adds"}, false},
		"missing params":  {Test{Name: "t", Params: "1"}, Test{Name: "t"}, true},
		"other params":    {Test{Name: "t", Params: "1"}, Test{Name: "t", Params: "2"}, false},
		"short package":   {Test{Package: "example.org/db/wal", Name: "TestA"}, Test{Package: "wal", Name: "TestA"}, true},
		"another package": {Test{Package: "example.org/db/wal", Name: "TestA"}, Test{Package: "al", Name: "TestA"}, false},
		"joined titles":   {spec, Test{Runner: "mocha", Name: "cart when empty shows a hint"}, true},
		"partly joined":   {spec, Test{Name: "when empty shows a hint"}, true},
		"end of a title":  {spec, Test{Name: "a hint"}, false},
		"other group":     {spec, Test{Name: "wishlist when empty shows a hint"}, false},
		"free text":       {Test{Runner: "catch2", Name: "never adds"}, Test{Name: "adds"}, false},
		"CTest's entry": {Test{Runner: "ctest", Name: "Kiln.Fires"},
			Test{Runner: "gtest", Suite: in("Kiln"), Name: "Fires"}, true},
	} {
		if flake.Same(c.a, c.b) != c.want || flake.Same(c.b, c.a) != c.want {
			t.Errorf("%s: want %v both ways", name, c.want)
		}
	}
}

func TestSameIsSymmetricAndSurvivesMerge(t *testing.T) {
	tests := rapid.Custom(func(t *rapid.T) Test {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "field") }
		return Test{
			Runner: pick("", "jest", "mocha", "go"), File: pick("", "a.js", "src/a.js", "/ci/src/a.js", "b.js"),
			Params: pick("", "1", "2"), Suite: rapid.SliceOfN(rapid.SampledFrom(in("a", "b")), 0, 2).Draw(t, "suite"),
			Name:     pick("c", "b c", "a b c", "d"),
			Resolved: rapid.Bool().Draw(t, "resolved"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := tests.Draw(t, "a"), tests.Draw(t, "b")
		if !flake.Same(a, a) || flake.Same(a, b) != flake.Same(b, a) {
			t.Fatal("not reflexive or not symmetric")
		}
		if m := flake.Merge(a, b); flake.Same(a, b) &&
			(!flake.Same(m, a) && !flake.Same(m, b) || flake.Key(m) != flake.Key(a) ||
				m.Resolved != (a.Resolved || b.Resolved)) {
			t.Fatalf("merged to %+v", m)
		}
	})
}

func TestMergeKeepsTheFullerOfEach(t *testing.T) {
	logged := Test{ID: "cart adds", File: "/ci/src/a.js", Name: "cart adds", Params: "1", Wrapper: "karma"}
	reported := Test{
		ID: "src/a.js > cart > adds", Runner: "jasmine", File: "src/a.js", Line: 4, Suite: in("cart"), Name: "adds",
	}
	want := reported
	want.Params, want.Wrapper = "1", "karma"
	for _, got := range []Test{flake.Merge(logged, reported), flake.Merge(reported, logged)} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestMergeTakesNoModuleForAClass(t *testing.T) {
	for name, c := range map[string]struct {
		typed []string
		known Test
		want  []string
	}{
		"file":      {in("test_io"), Test{Runner: "nose", File: "tests/test_io.py"}, nil},
		"module":    {in("tests", "test_io"), Test{Runner: "nose", Package: "test_io"}, nil},
		"no runner": {in("test_io"), Test{File: "tests/test_io.py"}, nil},
		"module and class": {in("test_io", "TestDisk"),
			Test{Runner: "pytest", File: "test_io.py", Suite: in("TestDisk")}, in("TestDisk")},
		"class so named": {in("test_io"), Test{Runner: "pytest", File: "test_io.py", Suite: in("test_io")}, in("test_io")},
		"Java's class":   {in("DiskTest"), Test{Runner: "junit", File: "DiskTest.java"}, in("DiskTest")},
	} {
		typed := Test{Suite: c.typed, Name: "test_read"}
		c.known.Name = typed.Name
		for _, got := range []Test{flake.Merge(typed, c.known), flake.Merge(c.known, typed)} {
			if !cmp.Equal(got.Suite, c.want) {
				t.Errorf("%s: got %q", name, got.Suite)
			}
		}
	}
}

func TestDetectPlatform(t *testing.T) {
	tags := map[string][]string{"gpu": {"cuda"}, "arm": {"aarch64"}}
	for text, want := range map[string]flake.Platform{
		"test (ubuntu-22.04, 3.12)":                 "linux",
		"http://ci/blue/nightly%2Fwindows-gpu/7":    "windows+gpu",
		"build macos14 aarch64":                     "macos+arm",
		"test_forward_gpu":                          "+gpu",
		"linux-CUDA12":                              "linux+gpu",
		"linux no-gpu, warm cache":                  "linux",
		`File "C:\Python27\lib\case.py"`:            "windows",
		"/home/runner/work/a, https://example.org/": "linux",
		"seen on Linux and Windows":                 "",
		"a winning machine":                         "",
	} {
		if got := flake.DetectPlatform(text, tags); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
