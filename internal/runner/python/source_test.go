package python_test

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/python"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

const cart = `"""Mentions def test_total(): in a docstring."""
from __future__ import annotations
import random

TEXT = """
def test_total():
"""
# def test_total():

def test_total_more(): pass

@patch(
    "a.b",
)
async def test_total(
    a: dict = {"k": (1, 2)},
) -> None:
    """Adds up."""
    def test_inner(): pass
    assert random.random()

class TestA:
    def test_total(self):
        pass

class Base:
    def test_shared(self): pass

class TestB(Base):
    @parameterized.expand([1, 2])
    def test_many(self, n): pass

@mark.parametrize("n", [1, 2])
def test_case(n):
    pass

if OLD:
    def test_twice(): pass
else:
    def test_twice(): pass
`

const skip = `@pytest.mark.skip(reason="Flaky: https://example.org/1")`

func file(source string) kit.MapTree { return kit.MapTree{"tests/test_cart.py": source} }

func with(tree kit.MapTree, name, text string) kit.MapTree {
	tree[name] = text
	return tree
}

func TestQuarantine(t *testing.T) {
	const in = "tests/test_cart.py::"
	runnertest.Edits(t, "pytest", file(cart), []runnertest.Edit{
		{Name: "decorated function", Test: in + "test_total", Want: "pass\n\n" + skip + "\n@patch(\n"},
		{Name: "import", Test: in + "test_total", Want: "import random\n\nimport pytest\n"},
		{Name: "method", Test: "TestA.test_total", Want: "class TestA:\n    " + skip + "\n    def test_total"},
		{Name: "one case", Test: in + `test_case[a"b]`, Want: `    flaky_id = '.py::test_case[a"b]'`},
		{
			Name: "a round of a repeated test", Test: in + "test_a[3-100]", Files: file("def test_a(): pass"),
			Want: skip + "\ndef",
		},
		{
			Name: "renamed import", Test: "test_a", Files: file("import pytest as pt\ndef test_a(): pass"),
			Want: "as pt\n@pt.mark.skip(",
		},
		{Name: "first line", Test: "test_a", Files: file("def test_a(): pass"), Want: "pytest\n\n\n" + skip + "\ndef"},
		{Name: "namesakes", Test: "test_total", Refused: "fits 2 tests"},
		{Name: "inner function", Test: "test_inner", Refused: "no such test"},
		{Name: "inherited", Test: "test_shared", Want: `flaky_id = ".py::TestB::test_shared"`},
		{Name: "a mixin", Test: in + "Base::test_shared", Refused: "name the class that runs it"},
		{Name: "generated", Test: in + "TestB::test_many_0", Want: `flaky_id = ".py::TestB::test_many_0"`},
		{Name: "defined twice", Test: "test_twice", Want: `flaky_id = ".py::test_twice"`},
		{
			Name: "with heirs", Test: "TestA.test_a",
			Files: file("class TestA:\n  def test_a(s): pass\nclass TestB(TestA): pass"), Want: "::TestA::test_a",
		},
		{
			Name: "a TestCase needs no pytest", Test: in + "A::test_a", Want: "@unittest.skip(",
			Files: with(file("import app.base\nclass A(app.base.Case):\n  def test_a(s): pass"),
				"app/base.py", "from django import test\nclass Case(test.TestCase): pass"),
		},
		{
			Name: "a TestCase in name only", Test: in + "TestA::test_a", Want: "@pytest.mark.skip(",
			Files: with(file("from ..base import TestCase\nclass TestA(TestCase):\n  def test_a(s): pass"),
				"base.py", "class TestCase: pass"),
		},
		{Name: "its file is gone", Test: "tests/test_old.py::test_case", Refused: "no such test"},
	})
	testCase := file("from unittest import TestCase\nclass A(TestCase):\n    def test_a(self): pass\n")
	runnertest.Edits(t, "unittest", testCase, []runnertest.Edit{
		{
			Name: "unittest", Test: "test_cart.A.test_a",
			Want: "import unittest\nfrom unittest import TestCase\nclass A(TestCase):\n    @unittest.skip(\"Flaky",
		},
	})
}

// Users' files hold the skip of one case as it was first written.
func TestASkipInTheBodyIsLiftedForItsCaseAlone(t *testing.T) {
	const head, tail = "import os, pytest\ndef test_n(n):\n", "    assert n\n"
	const line = `if "::test_n[2]" in os.environ.get("PYTEST_CURRENT_TEST", ""): pytest.skip("Flaky")`
	mark := "# flaketender:v1 quarantine sum=" + kit.Digest("ifinosenvirongetpytestskip")
	source := head + "    " + mark + "\n    " + line + "\n"
	p := runnertest.Project(kit.Settings{}, file(source+tail))
	if changes, err := runner.Lift(p, runner.Parse("tests/test_cart.py::test_n[1]", ""), flake.Quarantine); err == nil {
		t.Errorf("another case's skip was lifted: %s", changes)
	}
	changes, err := runner.Lift(p, runner.Parse("tests/test_cart.py::test_n[2]", ""), flake.Quarantine)
	if err != nil || string(changes[0].Content) != head+tail {
		t.Errorf("got %s, %v", changes, err)
	}
}

func TestPin(t *testing.T) {
	seed := func(by string) flake.Seed { return flake.Seed{Value: "7", By: by} }
	const draws = "import random\ndef test_a():\n    assert random.random()\n"
	config := func(name, text string) kit.MapTree { return kit.MapTree{name: text} }
	runnertest.Edits(t, "pytest", file("def test_a():\n    pass\n"), []runnertest.Edit{
		{
			Name: "below the docstring", Test: "tests/test_cart.py::test_total", Files: file(cart),
			Seed: flake.Seed{Value: "007"}, Want: "up.\"\"\"\n    random.seed(7)\n",
		},
		{
			Name: "NumPy and Torch", Test: "test_a", Seed: flake.Seed{Value: "4294967297"},
			Files: file("import numpy as np, torch\ndef test_a():\n    torch.tensor(np.random.rand())\n"),
			Want:  "    np.random.seed(1)\n    torch.manual_seed(4294967297)\n",
		},
		{
			Name: "Hypothesis", Test: "test_a", Seed: seed(""), Files: file("@given(x)\ndef test_a(x): pass\n"),
			Want: "import hypothesis\n\n\n@hypothesis.seed(7)\n@given",
		},
		{
			Name: "MXNet 1", Test: "test_a", Seed: seed(""), Files: file("@with_seed()\ndef test_a(): pass\n"),
			Want: "@with_seed(7)\n",
		},
		{Name: "MXNet 2", Test: "test_a", Seed: seed("MXNET_TEST_SEED"), Want: "@pytest.mark.seed(7)\n"},
		{
			Name: "pattern", Test: "test_a", Seed: seed(""), Settings: kit.Settings{PinPattern: "fix({seed})"},
			Want: ":\n    fix(7)\n",
		},
		{
			Name: "variable read by the test", Test: "test_a", Seed: seed(""),
			Files: file("def test_a():\n    os.getenv('MY_SEED')\n"),
			Want:  `@mock.patch.dict("os.environ", {"MY_SEED": "7"})`,
		},
		{
			Name: "variable read at import", Test: "test_a", Seed: seed(""),
			Files: config("conftest.py", "import os\nS = os.environ['MY_SEED']\n"),
			Want:  "import os\nos.environ.setdefault(\"MY_SEED\", \"7\")\nS",
		},
		{Name: "pytest-randomly, values", Test: "test_a", Seed: seed("randomly"), Files: file(draws), Want: "random.seed(7)"},
		{
			Name: "pytest-randomly 4 adds the id's checksum", Test: "test_a", Seed: seed(""),
			Files: with(file(draws), "requirements.txt", "pytest-randomly==4.0.1"), Want: "random.seed(1382589456)",
		},
		{Name: "order, no config", Test: "test_a", Seed: seed("randomly"), Want: "[pytest]\naddopts = --randomly-seed=7"},
		{
			Name: "order, ini", Test: "test_a", Seed: seed("randomly"),
			Files: config("tox.ini", "[pytest]\naddopts =\n    -q\n"), Want: "addopts = --randomly-seed=7\n    -q",
		},
		{
			Name: "order, another tool's addopts", Test: "test_a", Seed: seed("random-order"),
			Files: config("setup.cfg", "[tool:pytest]\n[other]\naddopts = x\n"),
			Want:  "[tool:pytest]\naddopts = --random-order-seed=7\n[other]",
		},
		{
			Name: "order, TOML string", Test: "test_a", Seed: seed("randomly"),
			Files: config("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q'\n"), Want: "'--randomly-seed=7 -q'",
		},
		{
			Name: "order, TOML list", Test: "test_a", Seed: seed("randomly"),
			Files: config("pyproject.toml", "[tool.pytest]\naddopts = [\n  \"-q\",\n]\n"), Want: `["--randomly-seed=7", `,
		},
		{
			Name: "order, over a person's", Test: "test_a", Seed: seed("randomly"),
			Files: config("pytest.ini", "[pytest]\naddopts = --randomly-seed=1 -q\n"), Want: "= --randomly-seed=7 -q",
		},
		{
			Name: "a helper draws", Test: "test_a", Seed: seed("randomly"),
			Files: file("import random\ndef roll():\n    return random.random()\ndef test_a():\n    roll()\n"),
			Want:  "    random.seed(7)\n    roll()",
		},
		{
			Name: "the code under test draws", Test: "test_a", Seed: seed(""),
			Files: with(file("from dice import roll\ndef test_a():\n    roll()\n"), "src/dice.py",
				"import numpy as np\ndef roll(): return np.random.rand()\n"),
			Want: "import numpy\n\nfrom dice import roll\ndef test_a():\n    numpy.random.seed(7)\n",
		},
		{
			Name: "the module's name is taken", Test: "test_a", Seed: seed(""),
			Files: file("from random import random\ndef test_a():\n    random()\n"),
			Want:  "import random\ndef test_a():\n    __import__(\"random\").seed(7)\n",
		},
		{
			Name: "a generator of its own", Test: "test_a", Seed: seed(""),
			Files: file("import random\ndef test_a():\n    random.Random().random()\n"), Refused: "nothing to seed",
		},
		{Name: "nothing to seed", Test: "test_a", Seed: seed(""), Refused: "nothing to seed"},
		{Name: "hash seed", Test: "test_a", Seed: seed("PYTHONHASHSEED"), Refused: "read before"},
	})
}

func TestPeoplesMarks(t *testing.T) {
	one := func(name, source, undone string, want ...string) runnertest.Theirs {
		return runnertest.Theirs{Name: name, Test: "test_a", Files: file(source), Undone: undone, Want: want}
	}
	runnertest.Marks(t, "pytest", []runnertest.Theirs{
		one("skip", "@a\n@unittest.skip(\n  'x')\ndef test_a(): pass", "@a\ndef", "quarantine"),
		one("xfail", "@pytest.mark.xfail(strict=False)\ndef test_a(): pass", "", "quarantine"),
		one("skip on a platform", "@pytest.mark.skipif(WIN, reason='no fork')\ndef test_a(): pass", ""),
		one("skip where flaky", "@pytest.mark.skipif(WIN, reason='Flaky')\ndef test_a(): pass", "", "quarantine"),
		one("call", "def test_a():\n  pytest.skip('x')\n  go()", ":\n  go()", "quarantine"),
		one("conditional call", "def test_a():\n  if x:\n    pytest.skip('x')\n  go()", ""),
		one("class", "@skip('x')\nclass TestA:\n  def test_a(s): pass", "", "quarantine stays"),
		one("neighbour", "@skip('x')\ndef test_ab(): pass\ndef test_a(): pass", ""),
		one("with_seed", "@with_seed(1234)\ndef test_a(): pass", "@with_seed()\n", "pin 1234"),
		one("unpinned with_seed", "@with_seed()\ndef test_a(): pass", ""),
		one("seed line", "def test_a():\n  np.random.seed(0)\n  go()", ":\n  go()", "pin 0"),
		one("test of seeding", "def test_a():\n  random.seed(0)\n  go()\n  random.seed(0)\n  go()", ""),
		{
			Name: "config", Test: "test_a", Want: []string{"pin 3 suite-wide"}, Undone: "addopts = -q\n",
			Files: with(file("def test_a(): pass"), "pytest.ini", "[pytest]\naddopts = -q --randomly-seed=3\n"),
		},
	})
}

func TestCommands(t *testing.T) {
	const plain, class = "def test_a(): pass", "class A(TestCase):\n  def test_a(s): pass"
	suite := kit.Spec{Scope: flake.Suite}
	runnertest.Commands(t, "pytest", []runnertest.Command{
		{
			Name: "no tree", Test: `D:\a\lib\lib\tests\test_a.py::T::test_p[a b]`,
			Want: `pytest 'tests/test_a.py::T::test_p[a b]'`,
		},
		{Name: "no file", Test: "TestA.test_a", Want: `pytest -k 'TestA and test_a'`},
		{Name: "a module for a class", Test: "tests.test_io.test_a", Want: `pytest tests/test_io.py::test_a`},
		{
			Name: "monorepo with uv", Test: "tests/test_a.py::test_a", Spec: kit.Spec{
				Scope: flake.Suite, Seed: flake.Seed{Value: "3"},
			},
			Files: kit.MapTree{"uv.lock": "", "api/pyproject.toml": "", "api/tests/test_a.py": plain},
			Want:  "(cd api && uv run pytest tests/test_a.py --randomly-seed=3)",
		},
		{
			Name: "configured", Test: "test_a", Files: file(plain), Spec: kit.Spec{Seed: flake.Seed{Value: "3"}},
			Settings: kit.Settings{Command: []string{"tox", "--"}, SeedVariable: "MY_SEED"},
			Want:     "MY_SEED=3 TOX_OVERRIDE=testenv.pass_env+=MY_SEED tox -- tests/test_cart.py::test_a",
		},
	})
	runnertest.Commands(t, "nose", []runnertest.Command{
		{Name: "what nose logs does not select", Test: "test_io.test_a", Want: "nosetests test_io.py:test_a"},
		{
			Name: "imported, no tree", Log: importedByGPU,
			Want: "MXNET_TEST_SEED=16 nosetests tests/gpu/test_operator_gpu.py:test_resize",
		},
		{
			Name: "imported", Log: importedByGPU, Want: "MXNET_TEST_SEED=16 nosetests py/gpu/test_operator_gpu.py:test_resize",
			Files: kit.MapTree{
				"py/gpu/test_operator_gpu.py":  "from test_operator import *",
				"py/unittest/test_operator.py": "def test_resize(): pass",
			},
		},
	})
	runnertest.Commands(t, "unittest", []runnertest.Command{
		{Name: "no tree", Test: "test_a (tests.test_u.A.test_a)", Want: "python3 -m unittest tests.test_u.A.test_a"},
		{Name: "module", Test: "test_a", Files: file(class), Spec: suite, Want: "python3 -m unittest tests.test_cart"},
		{
			Name: "imports its neighbour", Test: "test_a", Files: with(file("import helper\n"+class), "tests/helper.py", ""),
			Want: "python3 -m unittest discover -s tests --pattern=test_cart.py -k '*.A.test_a'",
		},
		{
			Name: "Django", Test: "test_a", Files: with(file(class), "manage.py", ""),
			Want: "python3 manage.py test tests.test_cart.A.test_a",
		},
		{
			Name: "a Django app", Test: "test_a",
			Files: with(file(class), "tox.ini", "commands = coverage run -m django test --settings=tests.settings"),
			Want:  "python3 -m django test --settings=tests.settings tests.test_cart.A.test_a",
		},
		{
			Name: "only its settings", Test: "test_a",
			Files: with(file(class), "tests/settings.py", "A = 1\nINSTALLED_APPS = []"),
			Want:  "python3 -m django test --settings=tests.settings tests.test_cart.A.test_a",
		},
		{
			Name: "settings in its script", Test: "test_a",
			Files: with(file(class), "runtests.py", `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "demo.conf")`),
			Want:  "python3 -m django test --settings=demo.conf tests.test_cart.A.test_a",
		},
		{
			Name: "only its script", Test: "test_a",
			Files: with(file(class), "runtests.py", "from django.test import utils\nrun(sys.argv)"),
			Want:  "python3 runtests.py tests.test_cart.A.test_a",
		},
	})
}

func TestDetect(t *testing.T) {
	p := runnertest.Project(kit.Settings{}, kit.MapTree{
		"a/setup.py": "", "a/conftest.py": "", "a/test_x.py": "class A(TestCase): pass",
		"b/setup.cfg": "[nosetests]", "b/test_x.py": "",
		"c/pyproject.toml": "", "c/tests/test_x.py": "class A(TestCase): pass",
		".venv/lib/test_x.py": "",
	})
	got, err := runner.Detect(p)
	want := []runner.Use{{Runner: "pytest", Dir: "a"}, {Runner: "unittest", Dir: "c"}, {Runner: "nose", Dir: "b"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzQuarantine(f *testing.F) {
	runnertest.FuzzEdits(f, python.Pytest(), "tests/test_cart.py", cart)
}
