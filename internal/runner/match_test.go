package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// sample is one test in a runner's language. In its source, {ns} is a namespace that ends as the folder does.
type sample struct{ file, source, name, separator, manifest string }

var (
	pythonSample = sample{
		file: "tests/test_a.py", name: "test_x",
		source: "import unittest\nclass TestA(unittest.TestCase):\n    def test_x(self):\n        pass\n",
	}
	scriptSample = sample{
		file: "tests/a.test.js", name: "adds", source: "describe('cart', () => {\n  it('adds', () => {})\n})\n",
	}
	javaSample = sample{
		file: "shop/CartTest.java", name: "adds", separator: ".",
		source: "package {ns}shop;\nclass CartTest {\n  @Test void adds() {}\n}\n",
	}
)

var samples = map[string]sample{
	"pytest": pythonSample, "unittest": pythonSample, "nose": pythonSample,
	"jest": scriptSample, "vitest": scriptSample, "mocha": scriptSample, "jasmine": scriptSample,
	"gradle": javaSample, "maven": javaSample, "junit": javaSample,
	"playwright": {
		file: "tests/a.spec.js", name: "adds",
		source: "import { test } from '@playwright/test'\ntest('adds', async () => {})\n",
	},
	"node": {file: "a.test.js", name: "adds", source: "import test from 'node:test'\ntest('adds', () => {})\n"},
	"go":   {file: "util/a_test.go", name: "TestAdd", source: goSource},
	"ginkgo": {
		file: "util/a_test.go", name: "adds",
		source: "package a\nimport . \"github.com/onsi/ginkgo/v2\"\nvar _ = Describe(\"cart\", func() {\n" +
			"\tIt(\"adds\", func() {})\n})\n",
	},
	"dotnet": {
		file: "shop/CartTests.cs", name: "Adds", separator: ".",
		source: "namespace {ns}Shop;\nclass CartTests {\n  [Fact] public void Adds() {}\n}\n",
	},
	"rspec": {file: "spec/a_spec.rb", name: "adds", source: "RSpec.describe 'Cart' do\n  it 'adds' do\n  end\nend\n"},
	"minitest": {
		file: "test/a_test.rb", name: "test_x", source: "class CartTest < Minitest::Test\n  def test_x\n  end\nend\n",
	},
	"exunit": {
		file: "test/a_test.exs", name: "adds", separator: ".",
		source: "defmodule {ns}CartTest do\n  use ExUnit.Case\n  test \"adds\" do\n  end\nend\n",
	},
	"phpunit": {
		file: "tests/CartTest.php", name: "testX", separator: `\`,
		source: "<?php\nnamespace {ns}Shop;\nclass CartTest extends TestCase {\n  public function testX() {}\n}\n",
	},
	"custom":  {file: "test/a.bats", name: "adds", source: "@test \"adds\" {\n}\n"},
	"dart":    {file: "test/a_test.dart", name: "adds", source: "test('adds', () {});\n"},
	"xctest":  {file: "Tests/A.swift", name: "testX", source: "class ATests: XCTestCase {\n  func testX() {}\n}\n"},
	"cypress": {file: "e2e/a.cy.js", name: "adds", source: scriptSample.source},
	"scalatest": {
		file: "src/test/ASpec.scala", name: "adds", manifest: "build.sbt", source: "class ASpec {\n  test(\"adds\") {}\n}\n",
	},
	"julia":    {file: "test/a.jl", name: "adds", source: "@testset \"adds\" begin\nend\n"},
	"testthat": {file: "tests/testthat/test-a.R", name: "adds", source: "test_that('adds', {})\n"},
	"cargo":    {file: "src/lib.rs", name: "adds", manifest: "Cargo.toml", source: "#[test]\nfn adds() {}\n"},
	"gtest":    {file: "test/a_test.cc", name: "Adds", source: "TEST(Cart, Adds) {}\n"},
	"catch2":   {file: "test/a_test.cc", name: "adds", source: "TEST_CASE(\"adds\") {}\n"},
	"ctest":    {file: "test/CMakeLists.txt", name: "adds", source: "add_test(NAME adds COMMAND adds)\n"},
}

// namesakesIn returns a project with the runner's sample in each folder, and the tests.
func namesakesIn(t rapid.TB, runner string, folders ...string) (kit.Project, []flake.Test) {
	s, ok := samples[runner]
	if !ok {
		t.Fatalf("add a sample for %s", runner)
	}
	tree := kit.MapTree{"go.mod": "module app\n"}
	for _, folder := range folders {
		var namespace strings.Builder
		for part := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' }) {
			namespace.WriteString(strings.ToUpper(part[:1]) + part[1:] + s.separator)
		}
		tree[folder+s.file] = strings.ReplaceAll(s.source, "{ns}", namespace.String())
		if s.manifest != "" {
			tree[folder+s.manifest] = "[package]\nname = \"shop\"\n"
		}
	}
	p := kit.Project{Tree: tree, For: func(string) kit.Settings { return kit.Settings{Runner: runner} }}
	tests := make([]flake.Test, len(folders))
	for i, folder := range folders {
		var err error
		tests[i], err = Resolve(p, flake.Test{Runner: runner, File: folder + s.file, Name: s.name})
		if err != nil || tests[i].File != folder+s.file {
			t.Fatalf("%s%s gave %+v, %v", folder, s.file, tests[i], err)
		}
	}
	return p, tests
}

func TestANamesakeIsNeverTakenForTheTest(t *testing.T) {
	folder := rapid.SampledFrom([]string{"", "other/", "app/", "other/app/", "services/billing/", "services/shipping/"})
	for _, runner := range Names() {
		t.Run(runner, rapid.MakeCheck(func(t *rapid.T) {
			folders := rapid.SliceOfNDistinct(folder, 1, 3, rapid.ID).Draw(t, "folders")
			p, tests := namesakesIn(t, runner, folders...)
			ran, alone := tests[0], len(tests) == 1
			ownPackage := ran.Package != "" && !slices.ContainsFunc(tests[1:], func(o flake.Test) bool {
				return o.Package == ran.Package
			})
			// Python imports by path, so a package that ends another's is as unclear as a path from a subfolder.
			ownPackage = ownPackage && samples[runner] != pythonSample
			inside := samples[runner].file
			forms := map[string]struct {
				file, pkg string
				from      Origin
				clear     bool
			}{
				"from the root":  {file: ran.File, pkg: ran.Package, clear: true},
				"Actions' path":  {file: "/home/runner/work/other/other/" + ran.File, pkg: ran.Package, clear: true},
				"a Windows path": {file: `C:\ci\repo\` + strings.ReplaceAll(ran.File, "/", `\`), pkg: ran.Package, clear: true},
				"from a subfolder": {
					file: inside, pkg: ran.Package, from: Origin{Dir: strings.TrimSuffix("./"+folders[0], "/")}, clear: true,
				},
				"package only": {pkg: ran.Package, clear: alone || ownPackage},
				"bare":         {clear: alone},
			}
			form := forms[rapid.SampledFrom(slices.Sorted(maps.Keys(forms))).Draw(t, "form")]
			reported := flake.Test{Runner: runner, File: form.file, Package: form.pkg, Suite: ran.Suite, Name: ran.Name}
			m := NewMatcher(p)
			reported = m.Place(reported, form.from)
			if got := m.Match(ran, reported); got == flake.Different || form.clear && got != flake.Identical {
				t.Errorf("%+v is %s for its own %+v", reported, got, ran)
			}
			for _, other := range tests[1:] {
				if got := m.Match(other, reported); got == flake.Identical || form.clear && got != flake.Different {
					t.Errorf("%+v is %s for its namesake %+v", reported, got, other)
				}
			}
		}))
	}
}

func TestAnOriginTellsServicesApart(t *testing.T) {
	p, _ := namesakesIn(t, "pytest", "services/api/", "services/api-gateway/", "services/web/", "test/")
	p.Tree.(kit.MapTree)["services/web/tests/test_pages.py"] = ""
	for name, c := range map[string]struct {
		labels []string
		beside string
		want   string
	}{
		"nothing to go by":   {labels: []string{"junit.xml", "test"}},
		"a job's name":       {labels: []string{"junit.xml", "test (API, 3.12)"}, want: "services/api/"},
		"a longer name":      {labels: []string{"junit-api_gateway"}, want: "services/api-gateway/"},
		"two are named":      {labels: []string{"api and web"}},
		"the closest label":  {labels: []string{"web/junit.xml", "api"}, want: "services/web/"},
		"the report's files": {labels: []string{"api"}, beside: "tests/test_pages.py", want: "services/web/"},
	} {
		from := Origin{Labels: c.labels}
		from.Saw(flake.Test{File: c.beside})
		got := NewMatcher(p).Place(Parse("tests/test_a.py::TestA::test_x", ""), from)
		if got.ID != c.want+"tests/test_a.py::TestA::test_x" {
			t.Errorf("%s: got %s", name, got.ID)
		}
	}
}

func TestGeneratedNamesakesAreToldApartByWhereTheyAre(t *testing.T) {
	p := kit.Project{Tree: kit.MapTree{"tests/test_a.py": "", "other/tests/test_a.py": "", "lib/test_b.py": ""}}
	inFile := func(file string) flake.Test { return flake.Test{Runner: "pytest", File: file, Name: "test_made"} }
	inModule := func(name string) flake.Test { return flake.Test{Runner: "nose", Package: name, Name: "test_made"} }
	for _, c := range []struct {
		known, reported flake.Test
		want            flake.Match
	}{
		{inFile("tests/test_a.py"), inFile("tests/test_a.py"), flake.Identical},
		{inFile("tests/test_a.py"), inFile("other/tests/test_a.py"), flake.Different},
		{inFile("other/tests/test_a.py"), inFile("tests/test_a.py"), flake.Different},
		{inFile("tests/test_a.py"), inFile("test_a.py"), flake.Unsure},
		{inFile("lib/test_b.py"), inFile("test_b.py"), flake.Identical},
		{inModule("tests.test_a"), inModule("other.tests.test_a"), flake.Unsure},
		{inModule("test_b"), inModule("lib.test_b"), flake.Identical},
	} {
		if got := NewMatcher(p).Match(c.known, c.reported); got != c.want {
			t.Errorf("%+v and %+v are %s, want %s", c.known, c.reported, got, c.want)
		}
	}
}

func TestAQuarantineIsNotOfANamesake(t *testing.T) {
	p, tests := namesakesIn(t, "pytest", "", "other/")
	p.Tree.(kit.MapTree)["vendor/tests/test_a.py"] = pythonSample.source
	for _, mode := range []string{ModeSkip, ModeGate} {
		for i, test := range tests {
			changes, err := Quarantine(p, Parse(test.ID, ""), mode, issue)
			own, _ := Marks(changed(p, changes), test)
			others, _ := Marks(changed(p, changes), tests[1-i])
			if got := fmt.Sprint(len(own), len(others), err); got != "1 0 <nil>" {
				t.Errorf("%s of %s: marks on it, on its namesake, and error: %s", mode, test.ID, got)
			}
		}
	}
	if test, err := Find(p, "vendor/tests/test_a.py::TestA::test_x", ""); err == nil {
		t.Errorf("a vendored test became %s", test.ID)
	}
	modules := kit.Project{Tree: kit.MapTree{}}
	for _, module := range []string{"billing", "shipping"} {
		modules.Tree.(kit.MapTree)[module+"/CartTest.java"] = strings.ReplaceAll(javaSample.source, "{ns}", "")
	}
	if changes, err := Quarantine(modules, Parse("shop.CartTest#adds", ""), ModeGate, issue); err == nil {
		t.Errorf("two modules' tests were both listed, in %s", changes[0].Path)
	}
}
