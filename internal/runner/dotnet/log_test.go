package dotnet_test

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner/dotnet"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

var pastes = []struct{ name, log, want string }{
	{"xunit names it twice", `[xUnit.net 00:00:01.20]     Shop.Tests.CartTests.Adds(n: 1.5) [FAIL]
  Failed Shop.Tests.CartTests.Adds(n: 1.5) [1 m 4 s]
  Error Message:
   System.TimeoutException : The operation has timed out.
  Stack Trace:
     at Shop.Tests.CartTests.Adds(Double n) in D:\a\shop\shop\test\CartTests.cs:line 7
Failed!  - Failed:     1, Passed:   2`,
		"failed Shop.Tests.CartTests.Adds(n: 1.5) kind=timeout /a/shop/shop/test/CartTests.cs"},
	{"nunit names only the method",
		"  Passed Empties [< 1 ms]\n  Failed Adds(1) [5 ms]\n  Error Message:\n  Expected: 1\n" +
			" at Shop.CartTests.Fill() in /s/C.cs:line 1\n at Shop.CartTests.<Adds>d__3.MoveNext() in /s/C.cs:line 9",
		"passed Empties\nfailed Shop.CartTests.Adds(1) kind=assertion /s/C.cs"},
	{"old vstest", "Failed   Adds\nError Message:\n boom", "failed Adds kind=assertion"},
	{"nunit console", "1) Failed : Shop.Tests.Outer+Inner.Adds\n  Expected: 1",
		"failed Shop.Tests.Outer+Inner.Adds kind=assertion"},
	{"testing platform", "failed Shop.Tests.CartTests.Adds (1s 20ms)\n  boom",
		"failed Shop.Tests.CartTests.Adds kind=assertion"},
	{"bare trace",
		"Assert.True() Failure\n at Xunit.Assert.True(Boolean b)\n at Shop.CartTests.Fill() in /_/t/C.cs:line 1\n" +
			" at Shop.CartTests.<>c.<Adds>b__1_0() in /_/t/C.cs:line 9", "failed Shop.CartTests.Adds kind=assertion t/C.cs"},
	{"trace of a product", "System.IO.IOException: no\n at Shop.Cart.Add() in /s/Cart.cs:line 1", ""},
	{"other tools", "Starting nginx [FAIL]\nFailed again\nand again\nfailed login (3 s)", ""},
}

func TestPastes(t *testing.T) {
	for _, c := range pastes {
		result := runnertest.Read(c.log, dotnet.Runner())
		lines := result.Lines()
		for i, run := range result.Runs {
			lines[i] = strings.TrimSpace(lines[i] + " " + run.Test.File)
		}
		if got := strings.Join(lines, "\n"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestNoMatchIsAProblem(t *testing.T) {
	result := runnertest.Read("No test matches the given testcase filter `FullyQualifiedName=X` in a.dll", dotnet.Runner())
	if len(result.Problems) != 1 || result.Cases != 0 {
		t.Errorf("got %+v", result)
	}
}

func FuzzLog(f *testing.F) {
	for _, c := range pastes {
		f.Add(c.log)
	}
	runnertest.Fuzz(f, dotnet.Runner())
}
