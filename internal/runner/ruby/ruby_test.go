package ruby_test

import (
	"slices"
	"testing"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/runner/ruby"
	"github.com/flaketender/flaketender/internal/runner/runnertest"
)

var logs = []runnertest.Log{
	{Name: "RSpec", Text: `
Randomized with seed 3
.FF*

Pending: (Failures listed here are expected and do not affect your suite's status)

  1) Array#size skips
     # why
     # ./spec/a_spec.rb:8

Failures:

  1) Array#size is expected to eq 3
     Failure/Error: it { expect(1).to eq 3 }
     # ./spec/a_spec.rb:9:in 'block (3 levels) in <top (required)>'

  2) Array#size loop 2
     Got 2 failures:

     2.1) Failure/Error: connect
          Errno::ECONNREFUSED: Connection refused
          # ./spec/support/db.rb:7:in 'connect'

Finished in 0.01324 seconds (files took 0.10261 seconds to load)
4 examples, 2 failures, 1 pending

Failed examples:

rspec './spec/a_spec.rb[1:1:6]' # Array#size is expected to eq 3
rspec ./spec/a_spec.rb[1:1:4] # Array#size loop 2

Randomized with seed 3

Randomized with seed 4
4 examples, 0 failures

Randomized with seed 4`, Want: []string{
		"skipped spec/a_spec.rb # Array#size skips seed=3",
		"failed spec/a_spec.rb[1:1:6] # Array#size is expected to eq 3 kind=assertion seed=3",
		"failed spec/a_spec.rb # Array#size loop 2 kind=network seed=3",
	}},
	{
		Name: "RSpec's last lines", Text: "rspec ./spec/a_spec.rb:4 # A is bad\n\nRandomized with seed 9",
		Want: []string{"failed spec/a_spec.rb:4 # A is bad kind=assertion seed=9"},
	},
	{
		Name: "a green run's seed is not the next one's",
		Text: "3 examples, 0 failures\n\nRandomized with seed 1\nrspec ./spec/a_spec.rb:4 # A is bad",
		Want: []string{"failed spec/a_spec.rb:4 # A is bad kind=assertion"},
	},
	{Name: "a numbered list in prose", Text: "1) Clone it\n2) Run rspec spec/a_spec.rb:4\n3) Wait"},
	{Name: "RSpec finds nothing", Text: "0 examples, 0 failures", Problem: "no examples"},
	{Name: "minitest, verbose", Text: `
Run options: -v --seed 4

Some thing::inner#test_0001_does it = 0.00 s = F
M::ATest#test_err = noise
0.00 s = E
M::ATest#test_skip = 0.00 s = S
M::ATest#test_ok = 0.00 s = .

Finished in 0.000864s, 5786.3606 runs/s, 3471.8164 assertions/s.

  1) Failure:
Some thing::inner#test_0001_does it [test/a_test.rb:12]:
Expected false to be truthy.

  2) Error:
M::ATest#test_err:
Timeout::Error: execution expired
    test/a_test.rb:6:in 'test_err'

4 runs, 3 assertions, 1 failures, 1 errors, 1 skips`, Want: []string{
		"failed Some thing::inner#test_0001_does it kind=assertion seed=4", "failed M::ATest#test_err kind=timeout seed=4",
		"skipped M::ATest#test_skip seed=4", "passed M::ATest#test_ok seed=4",
	}},
	{Name: "Rails", Text: railsLog, Want: []string{"failed UserTest#test_is_valid_(really) kind=assertion seed=44"}},
	{Name: "minitest-reporters", Text: `
Started with run options --seed 8

DomainTest
  test_should_#normalize                                     PASS (0.85s)
  test_resolves                                              ERROR (1.30s)
SocketError: getaddrinfo: Name or service not known

 FAIL["test_a", #<Minitest::Reporters::Suite:0x0055 @name="BTest">, 0.5]
 FAIL CTest#test_c (0.52s)
        Expected: 1`, Want: []string{
		"passed DomainTest#test_should_#normalize seed=8", "failed DomainTest#test_resolves kind=network seed=8",
		"failed BTest#test_a kind=assertion seed=8", "failed CTest#test_c kind=assertion seed=8",
	}},
	{Name: "a name in prose", Text: "ATest#test_a is flaky:\nError:\nsee above"},
	{Name: "minitest finds nothing", Text: "0 runs, 0 assertions, 0 failures, 0 errors, 0 skips", Problem: "no tests"},
}

const railsLog = `Run options: --seed 44
..F

Failure:
UserTest#test_is_valid_(really) [/app/test/support/checks.rb:36]:
Expected: 8

bin/rails test test/models/user_test.rb:2`

func TestLogs(t *testing.T) { runnertest.Logs(t, logs) }

func FuzzLogs(f *testing.F) { runnertest.FuzzLogs(f, logs, ruby.RSpec(), ruby.Minitest()) }

const spec = `RSpec.describe Cart, type: :model do
    let(:text) { <<~TEXT }
        it "adds" do
    TEXT
    # it "adds" do
    describe "#total" do
        before { @x = 1 if y }
        it "adds more" do
            x = if y then 1 else 2 end
        end
        it "adds",
            :slow do
        end
        it("is (1+1)") { 2 }
        it { is_expected.to be }
    end
    context "when empty" do
        it "adds" do
        end
        [1, 2].each do |n|
            it "takes #{n}" do
            end
        end
        it_behaves_like "a list"
    end
end
`

const tests = `require "test_helper"
module Shop
class CartTest < Minitest::Test
    def test_adds_more; end
    def test_adds
        assert true unless x
    end
    test "is (really) valid" do
    end
    %w[a b].each { |n| test("takes #{n}") { n } }
end
end
class OtherTest < Minitest::Test
    def test_adds() assert true end
end
describe "A cart" do
    it("rolls") { assert true }
end
`

const why = `"Flaky: https://example.org/1"`

func TestRSpecEdits(t *testing.T) {
	seven := flake.Seed{Value: "7"}
	keys := kit.MapTree{"spec/key_spec.rb": `shared_examples "a tool" do
  it("works") {}
end
describe "Key" do
  %w[RS PS].each { |kind| context("in #{kind}") { it("signs") {} } }
  %w[ES].each { |kind| context("in #{kind}") { it("signs") {} } }
  2.times { it("turns") {} }
  it_behaves_like "a tool", 1
  it_behaves_like "a tool", 2
end
`}
	runnertest.Edits(t, "rspec", kit.MapTree{"spec/cart_spec.rb": spec}, []runnertest.Edit{
		{Name: "over two lines", Test: "Cart#total adds", Want: ":slow, skip: " + why + " do"},
		{Name: "by line", Test: "spec/cart_spec.rb:18", Want: "empty\" do\n        it \"adds\", skip: " + why + " do"},
		{Name: "by position", Test: "spec/cart_spec.rb[1:1:3]", Want: `it("is (1+1)", skip: ` + why + ") { 2 }"},
		{
			Name: "in a module", Test: "rolls", Want: `it("rolls", skip: `,
			Files: kit.MapTree{"spec/die_spec.rb": "module Game\n  RSpec.describe Die do\n    it(\"rolls\") {}\n  end\nend\n"},
		},
		{Name: "namesakes", Test: "adds", Refused: "fits 2 tests"},
		{Name: "loop", Test: "Cart when empty takes 2", Want: `name = "Cart when empty takes 2"`},
		{Name: "shared", Test: "spec/cart_spec.rb # Cart when empty behaves like a list sorts", Want: "list sorts\"\n"},
		{
			Name: "in one of two loops", Test: "spec/key_spec.rb # Key in ES signs", Files: keys,
			Want: `name = "Key in ES signs"`,
		},
		{Name: "a loop's namesake", Test: "spec/key_spec.rb[1:5] # Key turns", Files: keys, Want: `key_spec.rb[1:5]"`},
		{
			Name: "shared twice", Test: "spec/key_spec.rb[1:7:1] # Key behaves like a tool works", Files: keys,
			Want: `key_spec.rb[1:7:1]"`,
		},
		{Name: "shared, less its groups", Test: "spec/key_spec.rb # tool works", Files: keys, Refused: "give all of it"},
		{
			Name: "a shared one-liner with no position", Refused: "give its position",
			Test: "spec/cart_spec.rb # Cart when empty behaves like a list is expected to be empty",
		},
		{Name: "no description", Test: "spec/cart_spec.rb:15 # Cart#total is expected to be", Want: "it(nil, skip: "},
		{
			Name: "no room", Test: "adds more", Want: `xit "adds more" do`,
			Files: kit.MapTree{".rubocop.yml": "Layout/LineLength:\n  Max: 30\n"},
		},
		{
			Name: "enforced quotes", Test: "adds more", Want: "skip: 'Flaky",
			Files: kit.MapTree{".rubocop.yml": "Style/StringLiterals:\n  Enabled: true\n  EnforcedStyle: single_quotes\n"},
		},
		{Name: "new .rspec", Test: "adds more", Seed: seven, Want: "--seed 7"},
		{
			Name: ".rspec", Test: "adds more", Seed: seven, Files: kit.MapTree{".rspec": "--order rand"},
			Want: "--order rand\n--seed 7",
		},
		{
			Name: "variable", Test: "adds more", Seed: flake.Seed{Value: "7", By: "MY_SEED"},
			Want: "ENV[\"MY_SEED\"] ||= \"7\"\nRSpec",
		},
		{
			Name: "pattern", Test: "is (1+1)", Seed: seven, Settings: kit.Settings{PinPattern: "srand {seed}"},
			Want: "{ srand 7; 2 }",
		},
	})
}

func TestMinitestEdits(t *testing.T) {
	runnertest.Edits(t, "minitest", kit.MapTree{
		"test/cart_test.rb": tests, "test/test_helper.rb": "# frozen_string_literal: true\nrequire 'x'\n",
	}, []runnertest.Edit{
		{Name: "def", Test: "CartTest#test_adds", Want: "def test_adds\n        skip " + why + "\n"},
		{Name: "one line", Test: "test_adds_more", Want: `flaky = "Shop::CartTest#test_adds_more"`},
		{Name: "one line with brackets", Test: "OtherTest#test_adds", Want: `flaky = "OtherTest#test_adds"`},
		{Name: "Rails", Test: "Shop::CartTest#test_is_(really)_valid", Want: "valid\" do\n        skip " + why + "\n    end"},
		{Name: "renumbered spec", Test: "A cart#test_0009_rolls", Want: `flaky = "A cart#rolls"`},
		{Name: "by line", Test: "test/cart_test.rb:6", Want: "def test_adds\n        skip"},
		{Name: "namesakes", Test: "test_adds", Refused: "fits 2 tests"},
		{Name: "loop", Test: "CartTest#test_takes_a", Want: `flaky = "Shop::CartTest#test_takes_a"`},
		{Name: "pin", Test: "rolls", Seed: flake.Seed{Value: "7"}, Want: "true\nENV[\"SEED\"] ||= \"7\"\nrequire"},
		{Name: "seed too large", Test: "rolls", Seed: flake.Seed{Value: "65535"}, Refused: "0 to 65534"},
	})
}

func TestPeoplesMarks(t *testing.T) {
	group := func(body string) kit.MapTree {
		return kit.MapTree{"spec/a_spec.rb": "describe 'A' do\n" + body + "\nend"}
	}
	runnertest.Marks(t, "rspec", []runnertest.Theirs{
		{Name: "xit", Test: "A b", Files: group("xit 'b' do\nend"), Want: []string{"quarantine"}, Undone: "\nit 'b'"},
		{
			Name: "metadata", Test: "A b", Files: group("it 'b', skip: 'x', a: 1 do\nend"), Want: []string{"quarantine"},
			Undone: "'b', a: 1",
		},
		{Name: "conditional", Test: "A b", Files: group("it 'b', skip: win? do\n  skip 'x' if mac?\nend")},
		{Name: "group", Test: "A c b", Files: group("xcontext 'c' do\nit('b') {}\nend"), Want: []string{"quarantine stays"}},
		{
			Name: "options", Test: "A b", Want: []string{"pin 5 suite-wide"}, Undone: "--order rand\n",
			Files: kit.MapTree{"spec/a_spec.rb": "describe('A') { it('b') {} }", ".rspec": "--order rand:5\n"},
		},
	})
	runnertest.Marks(t, "minitest", []runnertest.Theirs{{
		Name: "skip and seed", Test: "test_a", Want: []string{"quarantine", "pin 4"}, Undone: "test_a\n  srand",
		Files: kit.MapTree{"test/a_test.rb": "class A\n def test_a\n  skip 'x'\n  srand 4\n  skipped = 1\n end\nend"},
	}})
}

func TestCommands(t *testing.T) {
	specs := kit.MapTree{"gem/spec/cart_spec.rb": spec, "gem/Gemfile": ""}
	seeded := kit.Spec{Scope: flake.Suite, Seed: flake.Seed{Value: "3"}}
	runnertest.Commands(t, "rspec", []runnertest.Command{
		{
			Name: "a logged line may be stale", Test: "./spec/a_spec.rb:4 # A (1+1)",
			Want: `bundle exec rspec spec/a_spec.rb --example-matches='\AA \(1\+1\)\z'`,
		},
		{
			Name: "a typed name may lack its groups", Test: "spec/a_spec.rb # adds one",
			Want: `bundle exec rspec spec/a_spec.rb --example-matches='(?:\A| )adds one\z'`,
		},
		{
			Name: "the present line", Test: "spec/cart_spec.rb:2 # Cart#total adds", Files: specs,
			Want: "(cd gem && bundle exec rspec spec/cart_spec.rb:11)",
		},
		{
			Name: "shared from another file", Test: "spec/a_spec.rb:9 # A it should behave like a lamp lights",
			Files: kit.MapTree{"spec/a_spec.rb": "describe 'A' do\n  it_should_behave_like 'a lamp'\nend"},
			Want:  `rspec spec/a_spec.rb --example-matches='\AA it should behave like a lamp lights\z'`,
		},
		{
			Name: "one of a loop", Test: "Cart when empty takes 2", Files: specs,
			Want: `(cd gem && bundle exec rspec spec/cart_spec.rb --example-matches='\ACart when empty takes 2\z')`,
		},
		{
			Name: "suite", Test: "adds more", Files: specs, Spec: seeded,
			Want: "(cd gem && bundle exec rspec spec/cart_spec.rb --seed=3)",
		},
	})
	rails := kit.MapTree{
		"bin/rails": "", "test/models/user_test.rb": "class UserTest < T\n  test 'is valid (really)' do\n  end\nend",
	}
	lamp := kit.MapTree{"test/spec_lamp.rb": `describe "Lamp" do
  %w[red green].each { |colour| it("shows #{colour}") {} }
  it("dims") {}
  describe "off" do
    it("is dark") {}
    it("cools") {}
  end
end`}
	const rakefile = `Rake::TestTask.new(:bench) { |t| t.libs << "bench"; t.pattern = "bench/*.rb" }
Rake::TestTask.new do |t|
  t.libs += %w[test ext]
  t.test_files = FileList["test/**/*_test.rb", 'test/spec_*.rb'].exclude("test/spec_slow.rb")
end`
	whole := kit.Spec{Scope: flake.Suite, Whole: true}
	runnertest.Commands(t, "minitest", []runnertest.Command{
		{
			Name: "Rails", Log: railsLog, Files: rails,
			Want: `bin/rails test test/models/user_test.rb -n '/^UserTest#test_is_valid_\(really\)$/' --seed=44`,
		},
		{
			Name: "suite", Test: "rolls", Files: kit.MapTree{"test/cart_test.rb": tests}, Spec: seeded,
			Want: "ruby -Ilib -Itest test/cart_test.rb --seed=3",
		},
		{
			Name: "a number that cannot be counted", Test: "Lamp#test_0003_dims", Files: lamp,
			Want: `ruby -Ilib -Itest test/spec_lamp.rb -n '/(?:^|::)Lamp#test_\d+_dims$/'`,
		},
		{
			Name: "a stale number", Test: "Lamp::off#test_0007_cools", Files: lamp,
			Want: `ruby -Ilib -Itest test/spec_lamp.rb -n '/(?:^|::)Lamp::off#test_0002_cools$/'`,
		},
		{
			Name: "no Rakefile", Test: "dims", Files: lamp, Spec: whole,
			Want: `ruby -Ilib -Itest -e 'Dir["./test/**/spec_*.rb"].sort.each { |file| require file }' --`,
		},
		{
			Name: "the Rakefile's task", Test: "dims", Spec: whole,
			Files: kit.MapTree{"test/spec_lamp.rb": lamp["test/spec_lamp.rb"], "Rakefile": rakefile},
			Want: `ruby -Ilib -Itest -Iext -e '(Dir["./test/**/*_test.rb", "./test/spec_*.rb"] - Dir["./test/spec_slow.rb"])` +
				`.each { |file| require file }' --`,
		},
	})
}

func TestSpecsBelongToOneRunner(t *testing.T) {
	p := runnertest.Project(kit.Settings{}, kit.MapTree{
		"a/Gemfile": "", "a/spec/a_spec.rb": "describe('A') { it('b') {} }",
		"a/spec/spec_helper.rb": "require 'minitest/autorun'",
		"b/Gemfile":             "", "b/spec/a_spec.rb": "describe('A') { it('c') {} }",
	})
	got, err := runner.Detect(p)
	want := []runner.Use{{Runner: "rspec", Dir: "b"}, {Runner: "minitest", Dir: "a"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzRSpecQuarantine(f *testing.F) {
	runnertest.FuzzEdits(f, ruby.RSpec(), "spec/cart_spec.rb", spec)
}

func FuzzMinitestQuarantine(f *testing.F) {
	runnertest.FuzzEdits(f, ruby.Minitest(), "test/cart_test.rb", tests)
}
