package jvm_test

import (
	"os"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner/jvm"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/testenv"
)

func all() []kit.Runner { return []kit.Runner{jvm.Gradle(), jvm.Maven(), jvm.JUnit()} }

func described(log string) string {
	result := runnertest.ReadPaste(log, all()...)
	lines := result.Lines()
	for i, run := range result.Runs {
		line := strings.TrimSuffix(strings.Replace(lines[i], " kind=assertion", "", 1), " ")
		lines[i] = strings.TrimSpace(run.Test.Runner + " " + line + " " + run.Test.Target)
	}
	for _, problem := range result.Problems {
		lines = append(lines, "problem: "+problem)
	}
	return strings.Join(lines, "\n")
}

// console.log is the output of JUnit's console launcher 1.9.1.
func TestConsoleLauncher(t *testing.T) {
	log, err := os.ReadFile("testdata/console.log")
	if err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "testdata/console.golden", described(string(log))+"\n")
}

const reflected = "\n\tat java.base/java.lang.reflect.Method.invoke(Method.java:569)\n" +
	"\tat org.junit.runners.model.FrameworkMethod$1.runReflectiveCall(FrameworkMethod.java:59)"

var pastes = []struct{ name, log, want string }{
	{"gradle, package from the frame",
		"CartTest > Inner > adds() FAILED\n    java.lang.AssertionError\n" +
			"        at app//org.ex.CartTest$Inner.adds(CartTest.java:4)\n\n> Task :shop:cart:test FAILED",
		"gradle failed org.ex.CartTest$Inner.adds :shop:cart:test"},
	{"gradle case", "> Task :integTest\nCartTest > adds(int) > [2] n=5 FAILED",
		"gradle failed CartTest.adds[2] :integTest"},
	{"gradle executor",
		"Gradle Test Run :core:test > Gradle Test Executor 7 > CartTest > adds(String) > \"adds(String).mode=a\" FAILED",
		"gradle failed CartTest.adds :core:test"},
	{"gradle and TestNG", "Gradle suite > Gradle test > org.ex.CartTest.adds FAILED",
		"gradle failed org.ex.CartTest.adds"},
	{"gradle and Kotlin", "CartTest > adds two items() FAILED", "gradle failed CartTest.adds two items"},
	{"gradle retry", "CartTest > adds() FAILED\n    boom\nCartTest > adds() PASSED\nCartTest > b() SKIPPED",
		"gradle passed CartTest.adds flaky\ngradle skipped CartTest.b"},
	{"gradle build task", "> Task :compileTestJava FAILED\nCartTest > initializationError FAILED",
		"problem: the gradle task :compileTestJava failed\nproblem: the class CartTest failed outside any test"},
	{"each seed with its test",
		`REPRODUCE WITH: ./gradlew ':a:test' --tests "org.ex.ATests.testOne" -Dtests.seed=AB12 -Dtests.locale=fi
org.ex.ATests > testOne FAILED
    java.lang.AssertionError
        at __randomizedtesting.SeedInfo.seed([AB12:FFFF]:0)
REPRODUCE WITH: gradlew ":b:yamlRestTest" --tests "org.ex.BIT" -Dtests.method="test {yaml=a/b c}" -Dtests.seed=CD34
NOTE: reproduce with: ant test -Dtestcase=TestC -Dtests.method=testThree -Dtests.seed=EF56`,
		"gradle failed org.ex.ATests.testOne seed=randomizedtesting:AB12 :a:test\n" +
			"gradle failed org.ex.BIT.test{yaml=a/b c} seed=randomizedtesting:CD34 :b:yamlRestTest\n" +
			"gradle failed TestC.testThree seed=randomizedtesting:EF56"},
	{"surefire 3 with its summary",
		`[INFO] Tests will run in random order. To reproduce ordering use flag -Dsurefire.runOrder.random.seed=77
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s <<< FAILURE! -- in org.ex.CartTest
[ERROR] org.ex.CartTest.adds(int)[2] -- Time elapsed: 0.1 s <<< FAILURE!
java.lang.AssertionError: no
[INFO] Results:
[ERROR] Failures:
[ERROR]   CartTest.adds:12->check:40 no
[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0
[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test ` +
			"(default-test) on project cart: There are test failures.",
		"maven failed org.ex.CartTest#adds[2] seed=surefire:77 :cart"},
	{"surefire 2", "adds(org.ex.CartTest)  Time elapsed: 1.5 sec  <<< ERROR!", "maven failed org.ex.CartTest#adds"},
	{"surefire 2.22 and JUnit 5",
		"Tests run: 1, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s <<< FAILURE! - in org.ex.CartTest\n" +
			"adds{String}[1]  Time elapsed: 1 s  <<< FAILURE!", "maven failed org.ex.CartTest#adds[1]"},
	{"surefire class", "org.ex.CartTest  Time elapsed: 1 s  <<< ERROR!",
		"problem: the class org.ex.CartTest failed outside any test"},
	{"surefire old summary", "Failed tests:   adds(org.ex.CartTest): no", "maven failed org.ex.CartTest#adds"},
	{"surefire line alone", "Error:    CartIT>BaseIT.adds:31 » Bind Address already in use",
		"maven failed CartIT#adds kind=resource"},
	{"surefire flake",
		"[WARNING] Flakes:\n[WARNING] org.ex.CartTest.adds\n[ERROR]   Run 1: CartTest.adds:3 no\n[INFO]   Run 2: PASS",
		"maven passed org.ex.CartTest#adds flaky"},
	{"junit 4", "There was 1 failure:\n1) adds[0](org.ex.CartTest)\njava.lang.AssertionError",
		"junit failed org.ex.CartTest#adds[0]"},
	{"bare trace through a helper and a lambda",
		"java.lang.AssertionError: no\n\tat org.junit.Assert.fail(Assert.java:89)\n" +
			"\tat org.ex.CartTest.fill(CartTest.java:9)\n\tat org.ex.CartTest.lambda$adds$0(CartTest.java:5)\n" +
			"\tat org.awaitility.Core.until(Core.java:1)",
		"junit failed org.ex.CartTest#adds"},
	{"bare trace of an oddly named class",
		"java.lang.AssertionError\n" +
			"\tat org.ex.Checks.adds(Checks.java:5)" + reflected + "\n\tat org.gradle.Worker.run(Worker.java:1)",
		"gradle failed org.ex.Checks.adds"},
	{"bare Kotlin trace", "java.lang.IllegalStateException: no\n\tat org.ex.CartTest$adds$1.invokeSuspend(CartTest.kt:5)",
		"junit failed org.ex.CartTest#adds"},
	{"bare trace of set-up", "java.lang.AssertionError\n\tat org.ex.CartTest.setUp(CartTest.java:5)" + reflected, ""},
	{"trace of a product",
		"java.lang.NullPointerException\n\tat org.ex.Cart.add(Cart.java:5)\n\tat org.ex.Main.main(Main.java:1)", ""},
	{"trace logged by a passing test",
		"java.io.IOException: expected\n\tat org.ex.CartTest.adds(CartTest.java:5)\nTests run: 1, Failures: 0, Errors: " +
			"0, Skipped: 0", ""},
	{"other runners",
		"Failures:\n1) test adds (CartTest)\nCartTest.php:12 no\nChrome 90 (Linux) a > b FAILED\ntests/a.py > b FAILED\n" +
			"├─ lib ✔\n│  └─ dep ✘", ""},
}

func TestPastes(t *testing.T) {
	for _, c := range pastes {
		if got := described(c.log); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func FuzzLog(f *testing.F) {
	for _, c := range pastes {
		f.Add(c.log)
	}
	runnertest.Fuzz(f, all()...)
}
