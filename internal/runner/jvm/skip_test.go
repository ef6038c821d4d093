package jvm_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/jvm"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
	"github.com/flaketender/flaketender/internal/testenv"
)

const (
	warehouse = "src/test/org/example/warehouse/"
	wetCrate  = "CrateThatHasBeenLeftOutInTheRainForSeveralWeeksOnEndTest"
)

var note = kit.Note{IssueURL: "https://github.com/some-organisation/some-project/issues/12345", Reason: "times out"}

// victim is a test to quarantine, under a runner.
type victim struct{ id, runner string }

var (
	javaVictims = []victim{
		{"ShelfTest#holds[2]", "junit"}, {"ShelfTest#holds[3]", "junit"}, {"ShelfTest#sways[1]", "junit"},
		{"ShelfTest#stands", "junit"}, {"ShelfTest$Top#holds[1]", "junit"}, {"ShelfTest$Top#sags", "junit"},
		{"CrateTest#opens", "junit"}, {"SteelCrateTest#closes", "junit"}, {wetCrate + "#closes", "junit"},
		{`ScaleTest#weighs["$\u0022]`, "maven"}, {"FineScaleTest#weighs", "maven"},
		{"FineScaleTest#weighsAgain[g]", "maven"}, {"LedgerTest#testAdds", "maven"},
		{"Lift$Goods#hums", "maven"}, {"Lift$Goods#stops[2, up]", "maven"}, {"Lift$Staff.stops[0]", "gradle"},
	}
	javaSurvivors = wetCrate + ".opens " + wetCrate + ".soak CrateTest.closes FineScaleTest.weighsAgain8 Goods.stops1 " +
		"Goods.stops3 LedgerTest.addsUp ScaleTest.weighs1 ScaleTest.weighsAgain1 ScaleTest.weighsAgain8 " +
		"ShelfTest.holds10 ShelfTest.sways2 Staff.hums Staff.stops2 Staff.stops3 SteelCrateTest.opens " +
		"SteelCrateTest.stands Top.holds20"

	kotlinVictims = []victim{
		{"DockTest.takes a van", "gradle"}, {"NorthDockTest.lights[1]", "gradle"}, {"NorthDockTest.shuts", "gradle"},
		{"RampTest.rises[1]", "gradle"}, {"Hoist.lifts[0]", "gradle"}, {"Hoist#lifts[3]", "maven"},
	}
	kotlinSurvivors = "DockTest.lights1 DockTest.lights2 Hoist.lifts2 NorthDockTest.lights2 NorthDockTest.van " +
		"RampTest.rises1"
)

func sources(t testing.TB, pattern string) kit.MapTree {
	t.Helper()
	files, _ := filepath.Glob("testdata/shared/" + pattern)
	tree := kit.MapTree{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		tree[warehouse+filepath.Base(file)] = string(data)
	}
	return tree
}

// edited quarantines a test, or lifts that.
func (v victim) edited(t *testing.T, tree kit.MapTree, lift bool) kit.MapTree {
	t.Helper()
	p := runnertest.Project(kit.Settings{Runner: v.runner}, tree)
	test, err := runner.Find(p, "org.example.warehouse."+v.id, v.runner)
	if err != nil {
		t.Fatal(v.id, ": ", err)
	}
	changes, err := runner.Quarantine(p, test, runner.ModeSkip, note)
	if lift {
		changes, err = runner.Lift(p, test, flake.Quarantine)
	}
	if err != nil || len(changes) != 1 {
		t.Fatalf("%s: got %s, %v", v.id, changes, err)
	}
	tree = maps.Clone(tree)
	tree[changes[0].Path] = string(changes[0].Content)
	return tree
}

func quarantined(t *testing.T, tree kit.MapTree, victims []victim) kit.MapTree {
	t.Helper()
	for _, v := range victims {
		tree = v.edited(t, tree, false)
	}
	return tree
}

func TestSiblingsAreLiftedInEitherOrder(t *testing.T) {
	before, victims := sources(t, "*"), slices.Concat(javaVictims, kotlinVictims)
	all := quarantined(t, before, victims)
	for range 2 {
		tree := all
		for _, v := range victims {
			tree = v.edited(t, tree, true)
		}
		if diff := cmp.Diff(before, tree); diff != "" {
			t.Error(diff)
		}
		slices.Reverse(victims)
	}
}

// shell runs lines in a folder that holds the files, and returns what the tests said that they ran.
func shell(t *testing.T, tree kit.MapTree, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "sh"), "-ec", `
		J=/usr/share/java T=$FLAKETENDER_TOOLS FILES=$(echo `+warehouse+`*)
		LIBS=$J/junit-platform-console-standalone.jar:$J/junit4.jar:$J/testng.jar:$J/jcommander.jar:$J/bsh.jar
		export JAVA_TOOL_OPTIONS='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
		junit() { java -cp "$LIBS:$1" org.junit.platform.console.ConsoleLauncher --scan-class-path=out --details=summary; }
		# TestNG exits with 2 when it has skipped a test and failed none.
		testng() { java -cp "$LIBS:$1" org.testng.TestNG -usedefaultlisteners false -testclass "$2" || [ $? = 2 ]; }
		`+script)
	testenv.Variable(t, "FLAKETENDER_TOOLS")
	cmd.Dir = t.TempDir()
	if err := os.MkdirAll(filepath.Join(cmd.Dir, warehouse), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range tree {
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	var ran []string
	for _, m := range regexp.MustCompile(`(?m)^ran (\S+)`).FindAllSubmatch(output, -1) {
		ran = append(ran, string(m[1]))
	}
	slices.Sort(ran)
	return strings.Join(ran, " ")
}

func sorted(words string) string {
	return strings.Join(slices.Sorted(slices.Values(strings.Fields(words))), " ")
}

func TestOnlyTheQuarantinedJavaTestsAreSkipped(t *testing.T) {
	t.Parallel()
	tree := quarantined(t, sources(t, "*.java"), javaVictims)
	tree["checks.xml"] = `<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "">
		<module name="Checker"><module name="LineLength"><property name="max" value="100"/></module>
		<module name="TreeWalker"><module name="CustomImportOrder">
		<property name="sortImportsInGroupAlphabetically" value="true"/></module>
		<module name="UnusedImports"/><module name="NeedBraces"/><module name="EmptyLineSeparator"/>
		<module name="MemberName"/><module name="MethodName"/><module name="LocalVariableName"/></module></module>`
	ran := shell(t, tree, `
		javac -d out -cp $LIBS $FILES
		junit out
		testng out 'org.example.warehouse.Lift$Goods,org.example.warehouse.Lift$Staff'
		checkstyle -c checks.xml $FILES
		export CONDA_PREFIX=$T/java-format JAVA_HOME=$T/java-format/lib/jvm
		$CONDA_PREFIX/bin/google-java-format -n --set-exit-if-changed $FILES`)
	if diff := cmp.Diff(sorted(javaSurvivors), ran); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyTheQuarantinedKotlinTestsAreSkipped(t *testing.T) {
	t.Parallel()
	ran := shell(t, quarantined(t, sources(t, "*.kt"), kotlinVictims), `
		PATH=$T/kotlin/bin:$PATH STDLIB=$(find $T/kotlin -name kotlin-stdlib.jar)
		export CONDA_PREFIX=$T/kotlin JAVA_HOME=$(dirname $(dirname $(readlink -f $(command -v java))))
		kotlinc -d out -cp $LIBS:$J/junit-jupiter-api.jar:$J/junit-jupiter-params.jar:$J/opentest4j.jar $FILES
		junit out:$STDLIB
		testng out:$STDLIB org.example.warehouse.Hoist
		ktlint $FILES`)
	if diff := cmp.Diff(sorted(kotlinSurvivors), ran); diff != "" {
		t.Error(diff)
	}
}

func javaFile(imports, head, body string) kit.MapTree {
	return kit.MapTree{"src/test/ATest.java": "package a;\n\n" + imports + "\n\n" + head + " {\n    " + body + "\n}\n"}
}

func TestEdits(t *testing.T) {
	const five, plain = "import org.junit.jupiter.api.Test;", "@Test\n    void runs() {}"
	const three = "import junit.framework.TestCase;"
	runnertest.Edits(t, "", javaFile(five, "class ATest", plain), []runnertest.Edit{
		{Name: "import", Test: "a.ATest.runs", Want: "\nimport org.junit.jupiter.api.Disabled; //"},
		{
			Name: "an import sorter would drop the mark", Test: "a.ATest.runs", Files: kit.MapTree{"pom.xml": "spotless"},
			Want: "    @org.junit.jupiter.api.Disabled(\"Flaky: https://example.org/1\")\n",
		},
		{
			Name: "checkstyle's width", Test: "a.ATest.runs", Want: "    @Disabled(\"Flaky\")\n",
			Files: kit.MapTree{"checkstyle.xml": `<module name="LineLength"><property name="max" value="40"/></module>`},
		},
		{
			Name: "an abstract class's method", Test: "ATest#runs", Files: javaFile(five, "abstract class ATest", plain),
			Want: "@Disabled(",
		},
		{
			Name: "a project's own annotation", Test: "ATest#runs", Want: "@org.junit.jupiter.api.Disabled(",
			Files: javaFile("import b.RetryingTest;", "class ATest", "@RetryingTest(2)\n    void runs() {}"),
		},
		{
			Name: "jqwik", Test: "ATest#runs", Want: "import net.jqwik.api.Disabled;",
			Files: javaFile("import net.jqwik.api.Property;", "class ATest", "@Property\n    void runs() {}"),
		},
		{
			Name: "TestNG", Test: "ATest#runs", Want: "import org.testng.annotations.Ignore;",
			Files: javaFile("import org.testng.annotations.Test;", "class ATest", plain),
		},
		{
			Name: "JUnit 3 heeds no annotation", Test: "ATest#testA", Want: "void flakyTestA()",
			Files: javaFile(three, "class ATest extends TestCase", "@Test public void testA() {}\npublic void testB() {}"),
		},
		{
			Name: "JUnit 3's last test", Test: "ATest#testA", Refused: "left with no test",
			Files: javaFile(three, "class ATest extends TestCase", "public void testA() {}"),
		},
		{
			Name: "JUnit 3's test is called", Test: "ATest#testA", Refused: "may use its name",
			Files: javaFile(three, "class ATest extends TestCase", "public void testA() {}\npublic void testB() { testA(); }"),
		},
		{
			Name: "final where the file has it", Test: "ATest#runs[1]",
			Want:  "(final org.junit.jupiter.api.extension.ExtensionContext context) {\n        final String flaky =",
			Files: javaFile(five, "class ATest", "@ParameterizedTest\n    void runs(final int n) {}"),
		},
		{Name: "a plain test has no case", Test: "ATest#runs[1]", Refused: "cannot tell"},
		{
			Name: "a dynamic test", Test: "ATest#runs[1]", Refused: "cannot tell",
			Files: javaFile(five, "class ATest", "@TestFactory\n    Stream<DynamicTest> runs() {}"),
		},
	})
}

func FuzzEdits(f *testing.F) {
	tree := sources(f, "*Test.java")
	runnertest.FuzzEdits(f, jvm.JUnit(), "src/test/ShelfTest.java", tree[warehouse+"ShelfTest.java"],
		tree[warehouse+"LedgerTest.java"], tree[warehouse+"CrateTest.java"]+"class B extends CrateTest {\n}\n")
}
