package runner

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// counted counts the reads of each file in a tree whose reads are free.
type counted struct {
	kit.MapTree
	reads map[string]int
}

func (c counted) Read(path string) ([]byte, error) {
	c.reads[path]++
	return c.MapTree.Read(path)
}

// bigTree has test files in five languages, and names that are in one file, in several and in none.
func bigTree(files, names int) (kit.MapTree, []flake.Test) {
	languages := []struct{ file, test, name string }{
		{"tests/test_%d.py", "def %s():\n    assert total([1, 2]) == 3\n\n", "test_part_%d_%d"},
		{"src/p%d.test.js", "it('%s', () => {\n  expect(total([1, 2])).toBe(3)\n})\n", "adds part%dx%d items"},
		{"p%d_test.go", "func %s(t *testing.T) {\n\tcheck(t, total(1, 2), 3)\n}\n", "TestPart%dx%d"},
		{"spec/p%d_spec.rb", "it '%s' do\n  expect(total).to eq 3\nend\n", "ships part %d %d"},
		{"src/test/P%dTest.java", "  @Test void %s() { assertEquals(3, total()); }\n", "addsPart%dx%d"},
	}
	around := []string{
		"%s", "describe('cart', () => {\n%s})\n", "package p\n%s", "describe 'Cart' do\n%send\n", "class PTest {\n%s}\n",
	}
	tree := kit.MapTree{"go.mod": "module m\n", "package.json": `{"devDependencies": {"jest": "30"}}`}
	var tests []flake.Test
	for n := range files {
		l := languages[n%len(languages)]
		var body strings.Builder
		for k := range 10 {
			fmt.Fprintf(&body, l.test, fmt.Sprintf(l.name, n, k))
		}
		tree[fmt.Sprintf("d%d/"+l.file, n/100, n)] = fmt.Sprintf(around[n%len(languages)], body.String())
		if n < names {
			tests = append(tests, flake.Test{Name: fmt.Sprintf(l.name, n, 3+n/10%2*10)})
		}
	}
	tree["twin/tests/test_0.py"] = tree["d0/tests/test_0.py"]
	return tree, tests
}

func TestManyNamesCostOneReadOfEachFile(t *testing.T) {
	tree, tests := bigTree(200, 20)
	reads := map[string]int{}
	p := Expect(kit.Project{Tree: counted{tree, reads}}, tests...)
	answers := map[string]bool{"twin/tests/test_0.py": true}
	for _, test := range tests {
		got, err := Resolve(p, test)
		// The server's way is to search for each name by itself.
		want, wantErr := Resolve(kit.Project{Tree: metered{tree, new([]string), len(tree)}}, test)
		if test.Name == "test_part_0_3" {
			want, wantErr, answers["d0/tests/test_0.py"] = test, err, true
			if err == nil || !strings.Contains(err.Error(), "fits 2 tests") {
				t.Errorf("the twins gave %v", err)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%s: %v, want %v\n%s", test.Name, err, wantErr, diff)
		}
		answers[got.File] = true
	}
	if len(answers) != 12 {
		t.Errorf("ten names must be found, not these: %v", answers)
	}
	maps.DeleteFunc(reads, func(file string, n int) bool {
		return n == 1 || answers[file] || !strings.Contains(file, "/")
	})
	if len(reads) > 0 {
		t.Errorf("files with no answer were read again: %v", reads)
	}
}

func TestTitlesThatEndAlikeCostNoMore(t *testing.T) {
	tree, _ := bigTree(50, 0)
	work := func(name string) float64 {
		return testing.AllocsPerRun(1, func() { _, _ = Resolve(kit.Project{Tree: tree}, flake.Test{Name: name}) })
	}
	if alike, unlike := work("adds no items"), work("adds no parcels"); alike > 1.5*unlike {
		t.Errorf("%v allocations, against %v for a name that ends as no title does", alike, unlike)
	}
}

// listed is a MapTree that sorts its names once, as a checkout does.
type listed struct {
	kit.MapTree
	files []string
}

func (l listed) Files() ([]string, error) { return l.files, nil }

func BenchmarkBareNames(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		tree, tests := bigTree(files, 20)
		names, _ := tree.Files()
		for _, count := range []int{1, 20} {
			b.Run(fmt.Sprintf("files=%d/names=%d", files, count), func(b *testing.B) {
				for b.Loop() {
					p := Expect(kit.Project{Tree: listed{tree, names}}, tests[:count]...)
					for _, test := range tests[:count] {
						_, _ = Resolve(p, test)
					}
				}
			})
		}
	}
}
