package phpunit_test

import (
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/phpunit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

const failure = `1) App\Tests\CartTest::testAdds with data set "a/b" (3, 'x')
Failed asserting that 3 is identical to 1.

C:\projects\shop\tests\CartTest.php:10
`

var logs = []runnertest.Log{
	{Name: "PHPUnit 9", Text: `PHPUnit 9.6.7 by Sebastian Bergmann and contributors.

Random Seed:   17

There was 1 failure:

` + failure + `
--

There was 1 risky test:

1) App\Tests\CartTest::testRisky
This test did not perform any assertions

--

There was 1 skipped test:

1) App\Tests\CartTest::testSkip
why

FAILURES!
Tests: 7, Assertions: 4, Failures: 1, Skipped: 1, Risky: 1.`, Want: []string{
		`failed App\Tests\CartTest::testAdds with data set "a/b" kind=assertion seed=17`,
		`skipped App\Tests\CartTest::testSkip seed=17`,
	}},
	{Name: "short data sets", Text: "1) CartTest::testA#2 with data (1)\nx\n2) CartTest::testA@big with data (1)\nx",
		Want: []string{
			"failed CartTest::testA with data set #2 kind=assertion",
			`failed CartTest::testA with data set "big" kind=assertion`,
		}},
	{
		Name: "deprecations",
		Text: "PHPUnit 10.5.2 by Sebastian Bergmann\n1 test triggered 1 deprecation:\n\n1) CartTest::testA\n" +
			"OK (1 test, 1 assertion)",
	},
	{
		Name: "testdox",
		Text: "Cart (App\\Tests\\Cart)\n ✔ Is empty\n ✘ Adds more\n   │ Failed asserting that false is true.",
		Want: []string{`failed App\Tests\CartTest::Adds more kind=assertion`},
	},
	{
		Name: "artisan",
		Text: "   FAILED  Tests\\Feature\\CartTest > adds more     QueryException\n  Failed asserting that false is true.",
		Want: []string{`failed Tests\Feature\CartTest::adds more kind=assertion`},
	},
	{Name: "nothing selected", Text: "No tests executed!", Problem: "no tests"},
}

func TestLogs(t *testing.T) { runnertest.Logs(t, logs) }

func FuzzLogs(f *testing.F) { runnertest.FuzzLogs(f, logs, phpunit.Runner()) }

const source = `<?php
namespace App\Tests;
final class CartTest extends Base
{
    // public function testAdds() {}
    private const TEXT = 'function testAdds() {}';
    public function testAddsMore(): void { $this->assertTrue(true); }
    #[DataProvider('sets')]
    public function testAdds(
        array $a = ['}'],
    ): void {
        $x = new class { public function testInner() {} };
        mt_rand();
    }
    /** @test */
    public function it_is_empty()
    {
    }
    public function helper() {}
}
`

var project = kit.MapTree{
	"composer.json": `{"require-dev": {"phpunit/phpunit": "^9"}}`, "tests/CartTest.php": source,
	"tests/Base.php": "<?php\nabstract class Base extends TestCase { function testShared() {} }",
}

func TestEdits(t *testing.T) {
	const skip = "$this->markTestSkipped('Flaky: https://example.org/1');"
	seven := flake.Seed{Value: "7"}
	runnertest.Edits(t, "phpunit", project, []runnertest.Edit{
		{Name: "long signature", Test: "CartTest::testAdds", Want: "): void {\n        " + skip + "\n\n        $x"},
		{Name: "one line", Test: "testAddsMore", Want: "{\n        " + skip + "\n\n        $this->assertTrue(true);\n    }"},
		{Name: "annotated, by its sentence", Test: "it is empty", Want: "    {\n        " + skip + "\n    }"},
		{Name: "a data set with no name", Test: `CartTest::testAdds with data set ""`, Want: "dataName() === '') {"},
		{
			Name: "one data set", Test: `CartTest::testAdds with data set "it's"`,
			Want: `if ($this->dataName() === 'it\'s') {` + "\n            " + skip,
		},
		{Name: "inherited", Test: "CartTest::testShared", Want: `if (static::class === 'App\Tests\CartTest') {`},
		{Name: "anonymous class", Test: "testInner", Refused: "no such test"},
		{Name: "helper", Test: "helper", Refused: "no such test"},
		{Name: "value seed", Test: "testAdds", Seed: seven, Want: "mt_srand(7);"},
		{Name: "order seed", Test: "testAddsMore", Seed: seven, Refused: "only on the command line"},
	})
}

func TestPeoplesMarks(t *testing.T) {
	in := func(body string) kit.MapTree {
		return kit.MapTree{"ATest.php": "<?php class ATest {\nfunction testA() {\n" + body + "\n}}"}
	}
	runnertest.Marks(t, "phpunit", []runnertest.Theirs{
		{
			Name: "skip", Test: "testA", Files: in("self::markTestSkipped(\n'x;');\ngo();"), Want: []string{"quarantine"},
			Undone: "{\ngo();",
		},
		{Name: "conditional", Test: "testA", Files: in("if (win()) {\n$this->markTestSkipped();\n}")},
		{Name: "seed", Test: "testA", Files: in("mt_srand(4);"), Want: []string{"pin 4"}},
	})
}

func TestCommands(t *testing.T) {
	runnertest.Commands(t, "phpunit", []runnertest.Command{
		{
			Name: "data set", Log: failure,
			Want: `vendor/bin/phpunit --filter='/^App.Tests.CartTest::testAdds with data set "a\/b"$/' tests/CartTest.php`,
		},
		{
			Name: "the seed needs shuffling on", Test: "testAdds", Files: project,
			Spec: kit.Spec{Scope: flake.Suite, Whole: true, Seed: flake.Seed{Value: "3"}},
			Want: "vendor/bin/phpunit --order-by=random --random-order-seed=3 tests",
		},
	})
}

func FuzzQuarantine(f *testing.F) {
	runnertest.FuzzEdits(f, phpunit.Runner(), "tests/CartTest.php", source)
}
