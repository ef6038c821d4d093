package python_test

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/python"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

var pytestLogs = []runnertest.Log{
	{Name: "verbose with retry, teardown error and subtest", Text: `
============================= test session starts ==============================
Using --randomly-seed=7
collecting ... collected 7 items

tests/test_a.py::U::test_sub
tests/test_a.py::U::test_sub PASSED                                      [  8%]
tests/test_a.py::test_skip SKIPPED (why)                                 [ 25%]
tests/test_a.py::test_td PASSED                                          [ 33%]
tests/test_a.py::test_td ERROR                                           [ 33%]
tests/test_a.py::test_xf XFAIL                                           [ 50%]
tests/test_a.py::test_rerun RERUN                                        [ 75%]
tests/test_a.py::test_rerun PASSED                                       [ 75%]
tests/test_a.py::TestC::test_p[c::d]] PASSED                             [ 91%]
tests/test_a.py::TestC::test_p[a - b] FAILED                             [100%]

==================================== ERRORS ====================================
_________________________ ERROR at teardown of test_td _________________________
E       ConnectionRefusedError: [Errno 111] Connection refused

tests/test_a.py:16: ConnectionRefusedError
=================================== FAILURES ===================================
_______________________________ U.test_sub (i=1) _______________________________
E           AssertionError: 1 != 0

tests/test_a.py:35: AssertionError
_____________________________ TestC.test_p[a - b] ______________________________
E   AssertionError: assert 'a - b' == 'c::d]'

tests/test_a.py:31: AssertionError
==================================== PASSES ====================================
__________________________________ test_rerun __________________________________
=========================== short test summary info ============================
PASSED tests/test_a.py::test_td
ERROR tests/test_a.py::test_td - ConnectionRefusedError
SUBFAILED(i=1) tests/test_a.py::U::test_sub - AssertionError: 1 != 0
FAILED tests/test_a.py::TestC::test_p[a - b] - AssertionError: assert 'a - b'...
= 2 failed, 4 passed, 1 skipped, 1 xfailed, 1 error, 1 subtests passed, 1 rerun in 0.81s =`, Want: []string{
		"failed tests/test_a.py::U::test_sub kind=assertion seed=randomly:7",
		"skipped tests/test_a.py::test_skip seed=randomly:7",
		"failed tests/test_a.py::test_td kind=network seed=randomly:7",
		"skipped tests/test_a.py::test_xf seed=randomly:7",
		"passed tests/test_a.py::test_rerun flaky kind=assertion seed=randomly:7",
		"passed tests/test_a.py::TestC::test_p[c::d]] seed=randomly:7",
		"failed tests/test_a.py::TestC::test_p[a - b] kind=assertion seed=randomly:7",
	}},
	{Name: "each seed stays with its session", Text: `
Using --randomly-seed=1
5 passed in 0.10s
Using --randomly-seed=2
FAILED tests\unit\test_a.py::test_x - assert 1 == 2
1 failed, 4 passed in 0.10s
FAILED [0.2012s] tests/test_b.py::TestB::()::test_y`, Want: []string{
		"failed tests/unit/test_a.py::test_x kind=assertion seed=randomly:2",
		"failed tests/test_b.py::TestB::test_y kind=assertion",
	}},
	{Name: "namesakes in two files", Text: `
=================================== FAILURES ===================================
____________________________________ test_x ____________________________________
a/test_one.py:3: in test_x
E   TimeoutError: timed out
____________________________________ test_x ____________________________________
b/test_two.py:3: in test_x
E   assert 0
=========================== short test summary info ============================
FAILED b/test_two.py::test_x - assert 0
FAILED a/test_one.py::test_x - TimeoutError: timed out`, Want: []string{
		"failed a/test_one.py::test_x kind=timeout", "failed b/test_two.py::test_x kind=assertion",
	}},
	{Name: "a helper is not the test", Text: `
_______________________________ TestA.test_grad ________________________________
    def test_grad(self):
>       self.test_helper(0)

/home/runner/work/lib/lib/tests/test_grad.py:15:
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _
/home/runner/work/lib/lib/tests/test_base.py:41: in test_helper
E   Not equal to tolerance rtol=1e-05, atol=0`, Want: []string{
		"failed tests/test_grad.py::TestA::test_grad kind=tolerance",
	}},
	{Name: "run from the root of a container", Text: `
___________________________________ test_gpu ___________________________________
lib/tests/test_links.py:9: in test_gpu
usr/local/lib/python3.5/dist-packages/cupy/testing/array.py:26: in check
E   AssertionError`, Want: []string{"failed tests/test_links.py::test_gpu kind=assertion"}},
	{Name: "a block without its title", Text: `
self = <tests.test_cart.TestCart object at 0x7f>

    def test_total(self):
>       assert total() == 3
E       assert 2 == 3

tests/test_cart.py:8: AssertionError`, Want: []string{
		"failed tests/test_cart.py::TestCart::test_total kind=assertion",
	}},
	{Name: "a wrapper is not the test", Text: `
    def test_new(*args):
>       orig_test(*args)

tests/common.py:20:
_ _ _ _ _ _ _ _ _ _
    def test_dot():
E       assert 2 == 3

tests/test_ops.py:8: AssertionError`, Want: []string{"failed tests/test_ops.py::test_dot kind=assertion"}},
	{
		Name: "source code is not a failure",
		Text: "def test_total():\n    assert total() == 3\n\ntests/test_a.py::test_total",
	},
	{Name: "Hypothesis' seed belongs to one test", Text: `
=================================== FAILURES ===================================
____________________________________ test_h ____________________________________
tests/test_h.py:3: in test_h
E   assert 5 < 5
---------------------------------- Hypothesis ----------------------------------
You can add @seed(99) to this test or run pytest with --hypothesis-seed=99 to reproduce this failure.
____________________________________ test_i ____________________________________
tests/test_h.py:9: in test_i
E   assert 0`, Want: []string{
		"failed tests/test_h.py::test_h kind=assertion seed=hypothesis:99", "failed tests/test_h.py::test_i kind=assertion",
	}},
	{
		Name: "a seed in prose is not the run's", Text: "It passes with --randomly-seed=5.\nFAILED t/test_a.py::test_x",
		Want: []string{"failed t/test_a.py::test_x kind=assertion"},
	},
	{Name: "a crashed worker", Text: `
tests/test_c.py::test_a
[gw0] [ 25%] PASSED tests/test_c.py::test_a
tests/test_c.py::test_segv Fatal Python error: Segmentation fault

Current thread 0x00007f (most recent call first):
  File "/app/tests/test_c.py", line 3 in test_segv

[gw0] node down: Not properly terminated
[gw0] [ 50%] FAILED tests/test_c.py::test_segv
=================================== FAILURES ===================================
_______________________________ tests/test_c.py ________________________________
[gw0] linux -- Python 3.12.15 /usr/bin/python
worker 'gw0' crashed while running 'tests/test_c.py::test_segv'
=========================== short test summary info ============================
FAILED tests/test_c.py::test_segv - worker 'gw0' crashed while running 'tests...
========================= 1 failed, 1 passed in 1.2s ==========================`, Want: []string{
		"passed tests/test_c.py::test_a", "failed tests/test_c.py::test_segv kind=crash",
	}},
	{Name: "pytest-timeout ends the process", Text: `
============================= test session starts ==============================
tests/test_c.py .+++++++++++++++++++++++++++++++++++ Timeout ++++++++++++++++++++++++++++++++++++
~~~~~~~~~~~~~~~~~~~~ Stack of MainThread (140) ~~~~~~~~~~~~~~~~~~~~~
  File "/venv/lib/site-packages/_pytest/python.py", line 166, in pytest_pyfunc_call
  File "/app/tests/test_c.py", line 7, in test_hang
+++++++++++++++++++++++++++++++++++ Timeout ++++++++++++++++++++++++++++++++++++`,
		Want: []string{"failed tests/test_c.py::test_hang kind=timeout"}, Problem: "cut off"},
	{Name: "output before the outcome", Text: `
tests/test_a.py::test_loud ERROR while dialling, retrying
connected
PASSED
tests/test_a.py::test_next SKIPPED`, Want: []string{
		"passed tests/test_a.py::test_loud", "skipped tests/test_a.py::test_next",
	}},
	{Name: "a pytest inside a test", Text: `
============================= test session starts ==============================
=================================== FAILURES ===================================
__________________________________ test_outer __________________________________
tests/test_plugin.py:3: in test_outer
E   assert 1 == 0
----------------------------- Captured stdout call -----------------------------
============================= test session starts ==============================
FAILED test_inner.py::test_inner
============================== 1 failed in 0.01s ===============================
============================== 1 failed in 0.50s ===============================`,
		Want: []string{"failed tests/test_plugin.py::test_outer kind=assertion"}},
	{
		Name: "ends inside a test", Text: "=== test session starts ===\nt/test_a.py::test_a PASSED\nt/test_a.py::test_b",
		Want: []string{"passed t/test_a.py::test_a", "not_run t/test_a.py::test_b"}, Problem: "cut off",
	},
	{
		Name: "failures without names", Text: "=== test session starts ===\n=== 2 failed in 0.1s ===",
		Problem: "counts more failures than its output names (2 against 0)",
	},
	{Name: "a plugin's item", Text: "=== short test summary info ===\nFAILED docs/a.rst::a.rst", Problem: "docs/a.rst"},
	{
		Name:    "collection error",
		Text:    "=== ERRORS ===\n_____ ERROR collecting tests/test_a.py _____\nE   ImportError\nERROR tests/test_a.py",
		Problem: "collecting",
	},
	{Name: "nothing selected", Text: "============ no tests ran in 0.01s ============", Problem: "no tests"},
}

const rule = "======================================================================\n"

const importedByGPU = rule + `FAIL: test_operator_gpu.test_resize
----------------------------------------------------------------------
Traceback (most recent call last):
  File "C:\Python27\lib\site-packages\nose\case.py", line 197, in runTest
  File "C:\jenkins\workspace\ut\tests\gpu\../unittest\common.py", line 177, in test_new
  File "C:\jenkins\workspace\ut\tests\gpu\../unittest\test_operator.py", line 74, in test_resize
AssertionError: 1 != 2
-------------------- >> begin captured logging << --------------------
common: INFO: Setting test np/mx/python random seeds, use MXNET_TEST_SEED=16 to reproduce.`

var textLogs = []runnertest.Log{
	{
		Name: "Django, after a migration", Want: []string{"passed tests.test_u.U.test_ok"},
		Text: "  Applying auth.0012_name...test_ok (tests.test_u.U.test_ok) ... ok\n\nRan 1 test in 0.1s\n\nOK\n OK",
	},
	{Name: "unittest, verbose", Text: `
test_doc (tests.test_u.U.test_doc)
Does a thing. ... FAIL
test_loud (tests.test_u.U.test_loud) ... no newlineok
test_ok (tests.test_u.U) ... ok
test_skip (tests.test_u.U.test_skip) ... skipped 'why'
test_sub (tests.test_u.U.test_sub) ...
  test_sub (tests.test_u.U.test_sub) (i=1) ... FAIL

` + rule + `FAIL: test_doc (tests.test_u.U.test_doc)
Does a thing.
AssertionError: 1 != 2

` + rule + `FAIL: test_sub (tests.test_u.U.test_sub) (i=1)
AssertionError: 1 != 0

----------------------------------------------------------------------
Ran 5 tests in 0.001s

FAILED (failures=2, skipped=1)`, Want: []string{
		"failed tests.test_u.U.test_doc kind=assertion", "passed tests.test_u.U.test_loud", "passed tests.test_u.U.test_ok",
		"skipped tests.test_u.U.test_skip", "failed tests.test_u.U.test_sub kind=assertion",
	}},
	{
		Name: "a hidden outcome may be a skip",
		Text: "test_a (m.C) ... noiseskipped 'x'\nRan 1 test in 0.1s\n\nOK (skipped=1)",
	},
	{Name: "run as a script", Text: `FAIL [0.12s]: test_add (__main__.TestMath)
Traceback (most recent call last):
  File "/var/lib/jenkins/workspace/x/test/test_math.py", line 6, in test_add
AssertionError: 1 != 2`, Want: []string{"failed test.test_math.TestMath.test_add kind=assertion"}},
	{Name: "only a traceback", Text: `Traceback (most recent call last):
  File "/src/tests/test_math.py", line 6, in test_add
    self.assertEqual(1, 2)
AssertionError: 1 != 2`, Want: []string{"failed tests.test_math.test_add kind=assertion"}},
	{Name: "a traceback that a passing test logged", Text: `Traceback (most recent call last):
  File "/src/tests/test_math.py", line 6, in test_add
    self.assertEqual(1, 2)
Ran 1 test in 0.1s

OK`},
	{
		Name:    "no such test",
		Text:    rule + "ERROR: nope (unittest.loader._FailedTest.nope)\nRan 1 test in 0.0s\n\nFAILED (errors=1)",
		Problem: "unittest: nope",
	},
	{
		Name: "nose finds no such test", Text: rule + "ERROR: Failure: ValueError (No such test nope)\nRan 1 test in 0.0s",
		Problem: "nose: Failure",
	},
	{
		Name: "nose, imported test", Text: importedByGPU, Want: []string{
			"failed tests/gpu/test_operator_gpu.py:test_resize kind=assertion seed=MXNET_TEST_SEED:16",
		},
	},
	{Name: "nose, a passing pinned test's seed", Text: `
test_op.test_pinned ... [INFO] Setting test np/mx/python random seeds, use MXNET_TEST_SEED=1234 to reproduce.
ok
test_op.test_gen(1, 2) ... FAIL
test_op.test_dies ... [INFO] Setting module np/mx/python random seeds, use MXNET_MODULE_SEED=5 to reproduce.
Segmentation fault: 11`, Want: []string{
		"passed test_op:test_pinned", "failed test_op:test_gen(1, 2) kind=assertion",
		"failed test_op:test_dies kind=crash seed=MXNET_MODULE_SEED:5",
	}},
	{Name: "nose, titled with a docstring", Text: rule + `FAIL: Does a thing.
Traceback (most recent call last):
  File "/app/tests/test_u.py", line 6, in test_doc
AssertionError: 1 != 2`, Want: []string{"failed tests/test_u.py:test_doc kind=assertion"}},
	{
		Name: "nose, known by its totals",
		Text: "FAIL: test_a (m.C)\nAssertionError\nRan 2 tests in 1s\n\nFAILED (SKIP=1, failures=1)",
		Want: []string{"failed m:C.test_a kind=assertion"},
	},
	{
		Name: "ends inside a test", Text: "test_a (m.C) ... ok\ntest_b (m.C) ...",
		Want: []string{"passed m.C.test_a", "not_run m.C.test_b"}, Problem: "cut off",
	},
	{Name: "a name in prose", Text: "test_a (m.C)\nis it\nok"},
	{
		Name: "other tools",
		Text: rule + "FAIL: check.test\nERROR: setup.py failed\nERROR: install (exit.code)\nFAIL: test-suite.sh",
	},
}

func TestPytestLogs(t *testing.T) { runnertest.Logs(t, pytestLogs) }

func TestUnittestAndNoseLogs(t *testing.T) { runnertest.Logs(t, textLogs) }

func FuzzLogs(f *testing.F) {
	runnertest.FuzzLogs(f, slices.Concat(pytestLogs, textLogs), python.Pytest(), python.Unittest(), python.Nose())
}

func TestAReportNamesATestAsItsLogDoes(t *testing.T) {
	for _, c := range []struct {
		runner kit.Runner
		in     junit.Case
		want   string
	}{
		{python.Pytest(),
			junit.Case{ClassName: "tests.test_a.TestA.TestB", Name: "test_p[a.b[0]]", Suites: []string{"pytest"}},
			"tests/test_a.py::TestA::TestB::test_p[a.b[0]]"},
		{python.Pytest(),
			junit.Case{ClassName: "v1.2.test_a.odd", File: `v1.2\test_a.py`, Name: "test_x@db", Root: "pytest tests"},
			"v1.2/test_a.py::odd::test_x"},
		{python.Nose(), junit.Case{ClassName: "test_u", Name: "test_gen(1.5, 2)", Suites: []string{"nosetests"}},
			"test_u:test_gen(1.5, 2)"},
		{python.Unittest(),
			junit.Case{ClassName: "t.test_u.U", Name: "test_a (i=1)", File: "t/test_u.py", Suites: []string{"t.test_u.U-2025"}},
			"t.test_u.U.test_a"},
	} {
		test, signed := c.runner.FromCase(c.in)
		parsed, ok := c.runner.Parse(c.want)
		if got := c.runner.ID(test); got != c.want || !signed || !ok || !flake.Same(test, parsed) {
			t.Errorf("got %s (signed %v), want %s, which parses as %+v", got, signed, c.want, parsed)
		}
	}
	if _, signed := python.Pytest().FromCase(junit.Case{ClassName: "com.example.ATest", Name: "test_x"}); signed {
		t.Error("pytest claims a Java report")
	}
}
