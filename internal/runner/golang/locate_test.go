package golang_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// costly is a tree whose reads are not free. It notes them.
type costly struct {
	kit.Tree
	read map[string]bool
}

func (c costly) Read(path string) ([]byte, error) {
	c.read[path] = true
	return c.Tree.Read(path)
}

func module(source string) kit.MapTree {
	return kit.MapTree{"go.mod": "module example.org/m\n", "till_test.go": "package m\n" + source}
}

func quarantine(tree kit.Tree, name string) ([]kit.Change, error) {
	test := runner.Parse("till_test.go::"+name, "go")
	return runner.Quarantine(kit.Project{Tree: tree}, test, runner.ModeSkip, kit.Note{})
}

const tills = `import (
	"fmt"
	"github.com/stretchr/testify/require"
)

func TestPlain(t *testing.T) {
	setUp(t)
}

func TestTable(t *testing.T) {
	setUp(t)
	for _, row := range []struct{ name string }{{"figs"}, {"plums"}} {
		t.Run(row.name, func(t *testing.T) { setUp(t) })
	}
}

func TestComputed(t *testing.T) {
	require.True(t, true)
	for _, row := range rowsElsewhere {
		t.Run(fmt.Sprint(row), func(t *testing.T) { setUp(t) })
	}
}

func TestHelped(t *testing.T) {
	t.Run(fmt.Sprint(1), func(t *testing.T) {})
	setUp(t)
}
`

func TestOtherFilesAreReadOnlyIfTheyCouldStartTheTest(t *testing.T) {
	files := module(tills)
	files["a_test.go"] = "package m\nfunc setUp(t *testing.T) { t.Run(`ready`, func(t *testing.T) {}) }\n"
	files["b_test.go"] = "package m\nvar rowsElsewhere = []int{1}\n"
	for name, want := range map[string]string{
		"TestPlain": "", "TestTable/plums": "", "TestComputed/1": "", "TestHelped/ready": "a_test.go ",
	} {
		tree := costly{files, map[string]bool{}}
		_, err := quarantine(tree, name)
		if got := strings.Join(slices.Sorted(maps.Keys(tree.read)), " "); err != nil || got != want+"go.mod till_test.go" {
			t.Errorf("%s read %s (%v)", name, got, err)
		}
	}
}

// chain writes a declaration for each of n levels. In it, %[1]d is the level and %[2]d the next.
func chain(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format+"\n", i, i+1)
	}
	return all.String()
}

func TestSourceWithoutEndIsGivenUpOn(t *testing.T) {
	test := func(body string) string { return "func TestA(t *testing.T) {\n" + body + "\n}\n" }
	many := func(text string) string { return strings.Repeat(text, 30) }
	for name, source := range map[string]string{
		"a field of itself":  "var a = a.b\n" + test("t.Run(`x`, a)"),
		"a result of itself": "func f() F { return f()() }\n" + test("t.Run(`x`, f())"),
		"helpers that fan out": chain(20, "func h%[1]d(t *testing.T) {"+many("h%[2]d(t);")+"}") +
			test("h0(t)"),
		"a title that doubles": chain(11, "const c%[1]d = c%[2]d"+many("+c%[2]d")) +
			"const c11 = `" + many(many(many("y"))) + "`\n" + test("t.Run(c0, nil)"),
		"loops in loops": "var r = []int{" + many("1,") + "}\n" + test(many("for range r {")+many("}")),
		"embedded types": chain(20, "type S%[1]d struct {"+many("S%[2]d;")+"}") + test("suite.Run(t, new(S0))"),
		"deep blocks":    test(many(many("{")) + many(many("}"))),
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := quarantine(module(source), "TestA/x"); err == nil || !strings.Contains(err.Error(), "does not show") {
				t.Error(err)
			}
		})
	}
}

func TestATitleThatMayEndInATagGetsNoGuard(t *testing.T) {
	p := kit.Project{Tree: module(`import . "github.com/onsi/ginkgo/v2"
var _ = Describe("Till", func() {
	for _, name := range names("rings [Slow]") {
		It(name, func() {})
	}
})`)}
	_, err := runner.Quarantine(p, runner.Parse("Till rings", "ginkgo"), runner.ModeSkip, kit.Note{})
	if err == nil || !strings.Contains(err.Error(), kit.Generated) {
		t.Error(err)
	}
}
