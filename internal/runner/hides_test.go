package runner

import (
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestWhatHidesAFailure(t *testing.T) {
	const (
		python = "import random\n\ndef test_b():\n    assert b()\n\ndef test_a():\n    assert a(random.random())\n"
		script = "describe('s', () => {\n  it('test_a', () => {\n    expect(a()).toBe(1);\n  });\n});\n"
		golang = "package m\n\nfunc TestA(t *testing.T) {\n\tif !a() {\n\t\tt.Fatal()\n\t}\n}\n"
		check  = "    assert a(random.random())\n"
	)
	for _, c := range []struct{ source, old, changed, want string }{
		{python, "def test_a", "@pytest.mark.skip\ndef test_a", "skips"},
		{python, check, "    random.seed(1)\n" + check, "pins"},
		{python, "def test_a", "@pytest.mark.flaky(reruns=3)\ndef test_a", "retry"},
		{python, "import random", "import random\npytestmark = pytest.mark.flaky(reruns=3)", "retry"},
		{python, check, "    for _ in range(5):\n        if a(1):\n            return\n" + check, "retry"},
		{python, check, "    for _ in range(5):\n        try:\n        " + check + "            break\n" +
			"        except AssertionError:\n            sleep(1)\n", "retry"},
		{python, check, "    pass\n", "checks"},
		{python, check, "    return\n" + check, "checks"},
		{python, check, "    for _ in range(50):\n        if ready():\n            break\n        sleep(1)\n" + check, ""},
		{python, check, "    # No retry: see @flaky.\n" + check, ""},
		{python, "def test_b", "@pytest.mark.flaky(reruns=3)\ndef test_b", ""},
		{script, "describe(", "jest.retryTimes(3);\ndescribe(", "retry"},
		{script, "'test_a', ", "'test_a', { retry: 2 }, ", "retry"},
		{script, "  it(", "  it.skip(", "skips"},
		{script, "    expect(", "    await ready();\n    expect(", ""},
		{golang, "\tif !a", "\tfor i := 0; i < 9; i++ {\n\t\tif a() {\n\t\t\treturn\n\t\t}\n\t}\n\tif !a", "retry"},
		{golang, "\tif !a", "\tf := func() error {\n\t\tfor i := 0; i < 3; i++ {\n\t\t\tstep()\n\t\t}\n" +
			"\t\treturn nil\n\t}\n\tif !a", ""},
		{golang, "\tif !a", "\trequire.Eventually(t, ready, time.Second, time.Millisecond)\n\tif !a", ""},
	} {
		file := map[string]string{python: "test_a.py", script: "a.test.js", golang: "a_test.go"}[c.source]
		name := map[string]string{python: "test_a", script: "test_a", golang: "TestA"}[c.source]
		project := func(source string) kit.Project {
			return kit.Project{Tree: kit.MapTree{
				file: source, "go.mod": "module m\n", "package.json": `{"devDependencies": {"jest": "30"}}`,
			}}
		}
		before, after := project(c.source), project(strings.Replace(c.source, c.old, c.changed, 1))
		was, wasErr := Find(before, name, "")
		now, nowErr := Find(after, name, "")
		got, err := Hides(before, after, was, now)
		if wasErr != nil || nowErr != nil || err != nil || !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%q: %q, want %q; %v, %v, %v", c.changed, got, c.want, wasErr, nowErr, err)
		}
	}
}
