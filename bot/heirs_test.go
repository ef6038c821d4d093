package bot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

func TestASkipInABaseClassSparesItsHeirs(t *testing.T) {
	t.Parallel()
	type language struct{ test, file, base, heirFile, heir, plainSkip string }
	const many = 40
	for name, l := range map[string]language{
		"python": {
			"tests/test_base.py::TestBase::test_add", "tests/test_base.py",
			"class TestBase:\n    def test_add(self):\n        assert 1\n",
			"tests/test_z%d.py", "from test_base import TestBase as Base\n\n\nclass TestHeir(Base):\n    pass\n",
			"mark.skip",
		},
		"ruby": {
			"BaseTest#test_add", "test/base_test.rb",
			"require \"minitest/autorun\"\n\nclass BaseTest < Minitest::Test\n  def test_add\n    assert 1\n  end\nend\n",
			"test/z%d_test.rb", "class HeirTest < BaseTest\nend\n",
			"def test_add\n    # flaketender",
		},
		"java": {
			"shop.BaseTest#add", "src/test/java/shop/BaseTest.java",
			"package shop;\n\nimport org.junit.jupiter.api.Test;\n\nclass BaseTest {\n  @Test\n  void add() {\n  }\n}\n",
			"src/test/java/shop/Z%dTest.java", "package shop;\n\nclass HeirTest extends BaseTest {\n}\n",
			"Disabled(",
		},
	} {
		for _, c := range []struct {
			others         int
			heir, wantsOwn bool
		}{{many, false, true}, {many, true, false}, {kit.MaxHeirReads + 1, false, false}} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				t.Parallel()
				files := map[string]string{l.file: l.base}
				for n := range c.others {
					files[fmt.Sprintf(l.heirFile, n)] = strings.Repeat("\n", n+1)
				}
				if c.heir {
					files[fmt.Sprintf(l.heirFile, 9)] = l.heir // This is the last to be read.
				}
				w := newWorld(t, scene{files: files})
				issue := w.open(triager, "Flaky test: "+l.test, "`"+l.test+"` is flaky.")
				w.say(issue, maintainer, "/flaky quarantine")
				w.merge(w.onlyOpenPull())
				got := w.repo.Files("")[l.file]
				if !strings.Contains(got, "flaketender:v1 quarantine") || strings.Contains(got, l.plainSkip) != c.wantsOwn {
					t.Errorf("the file is:\n%s", got)
				}
			})
		}
	}
}
