package jvm_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

const lampTest = `package p;

import org.junit.jupiter.api.*;

@DisplayName("A lamp")
class LampTest {
  @Test
  void hangs() {}

  @Test
  @DisplayName(value = "dims at 0.5 > " + "\"dusk\" [slowly]")
  void dims() {}

  @Nested
  class Red {
    @Test
    @DisplayName("lights up")
    void lights() {}
  }

  @Nested
  @DisplayName("when green")
  class Green {
    @ParameterizedTest
    @DisplayName("lights up")
    void lights(int watts) {}
  }
}
`

func lamp(build string) kit.MapTree {
	return kit.MapTree{build: "", "src/test/java/p/LampTest.java": lampTest}
}

func TestAConfiguredGradleTaskRunsAgain(t *testing.T) {
	const filter = " --tests p.LampTest.hangs"
	var cases []runnertest.Command
	for command, want := range map[string]string{
		"gradle test":                         "gradle cleanTest test" + filter,
		"./gradlew :a:unitTest --offline":     "./gradlew :a:cleanUnitTest :a:unitTest" + filter + " --offline",
		"gradle test jacocoTestReport":        "gradle cleanTest test" + filter + " jacocoTestReport",
		"gradle -x slowTest -Pmode=test":      "gradle -x slowTest -Pmode=test :cleanTest :test" + filter,
		"xvfb-run gradle testClasses apiTest": "xvfb-run gradle testClasses cleanApiTest apiTest" + filter,
	} {
		cases = append(cases, runnertest.Command{
			Name: command, Test: "p.LampTest.hangs", Files: lamp("build.gradle"), Want: want + " --no-build-cache",
			Settings: kit.Settings{Command: strings.Fields(command)},
		})
	}
	runnertest.Commands(t, "gradle", cases)
}

func TestADisplayNameThatIsUsedTwiceOffersTheMethods(t *testing.T) {
	tree := lamp("build.gradle")
	tree["src/test/java/p/LampTest.java"] = `package p; class LampTest {
		@Test @DisplayName("lights up") void red() {}
		@Test @DisplayName("lights up") void green() {} }`
	_, err := runner.Find(kit.Project{Tree: tree}, "p.LampTest.lights up", "")
	offered, ok := errors.AsType[*runner.Ambiguous](err)
	if !ok || offered.Tests[0].ID != "p.LampTest.red" || offered.Tests[1].ID != "p.LampTest.green" {
		t.Error(err)
	}
}

func TestEveryPrintedIDIsAccepted(t *testing.T) {
	for _, build := range []string{"build.gradle", "pom.xml", "README"} {
		p := kit.Project{Tree: lamp(build)}
		_, err := runner.Find(p, "lights", "")
		offered, ok := errors.AsType[*runner.Ambiguous](err)
		if !ok {
			t.Fatal(err)
		}
		printed, _ := runner.List(p, offered.Tests[0])
		const log = "A lamp > when green > lights up > [2] 40 FAILED\nA lamp > Red > lights up FAILED\n" +
			`A lamp > dims at 0.5 > "dusk" [slowly] FAILED`
		runner.ReadText(log, func(run flake.Run) {
			test, err := runner.Resolve(p, run.Test)
			if err != nil {
				t.Errorf("%s: %v", run.Test.ID, err)
			}
			printed = append(printed, test)
		})
		if len(printed) != 7 {
			t.Errorf("with %s, got %v", build, printed)
		}
		for _, test := range append(printed, offered.Tests...) {
			for _, name := range []string{"", test.Runner} {
				if again, err := runner.Find(p, test.ID, name); err != nil || again.ID != test.ID || again.Line != test.Line {
					t.Errorf("with %s, %s leads to %s, %v", build, test.ID, again.ID, err)
				}
			}
		}
	}
}

func TestATestOnADeviceGetsNoCommand(t *testing.T) {
	p := kit.Project{Tree: kit.MapTree{"build.gradle": "android {}", "src/androidTest/java/p/LampTest.java": lampTest}}
	test, err := runner.Find(p, "p.LampTest.hangs", "")
	if err != nil {
		t.Fatal(err)
	}
	repro := runner.Reproduce(p, test, runner.Failing{})
	if repro.Repeat != "" || !strings.Contains(repro.Caveat, "device") {
		t.Errorf("got %+v", repro)
	}
}
