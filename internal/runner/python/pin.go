package python

import (
	"hash/crc32"
	"math/big"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	// randomlyFour matches a requirement for the versions that mix a test's id into its seed.
	randomlyFour = kit.Lazy(`pytest[-_]randomly"?\s*(?:\nversion = "|[=>~]=\s*|= "[\^~>=]*)(?:[4-9]|\d\d)`)
	setUpName    = kit.Lazy(`(?i)^set_?up`)
)

func pin(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	seed = attributed(p, t, seed)
	if seed.By == byRandomOrder {
		return pinConfig(p, t, seed, note)
	}
	if t.Runner != pytestName {
		t.Params = "" // One seed serves every case that a generator yields.
	}
	s, err := tests.Editable(p, t)
	pattern, configured := p.PinLine(t, seed)
	if seed.By == byRandomly && !configured && (s.def == nil || len(s.drawnFrom(p)) == 0) {
		return pinConfig(p, t, seed, note)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case strings.HasPrefix(pattern, "@"):
		return s.decorate(s.Pin(seed, note), pattern).Changes()
	case configured:
		return s.begin(s.Pin(seed, note), pattern)
	case seed.By == "PYTHONHASHSEED" || seed.By == mxnetModuleSeed:
		return nil, kit.Refusal(seed.By + " is read before the test's file is, " +
			"so it can be set only where the tests are started")
	}
	return pinNumber(p, s, t, seed, note)
}

// pinNumber hands the seed to whatever draws the test's values.
func pinNumber(p kit.Project, s site, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	number, err := kit.Integer(seed)
	if err != nil {
		return nil, err
	}
	edit := s.Pin(seed, note)
	switch {
	case seed.By == mxnetTestSeed:
		return pinMXNet(p, s, edit, t, number)
	case seed.By == byHypothesis || seed.By == "" && s.decorated(s.def, givenDecorator()):
		return s.decorate(edit, "@"+s.use(p, edit, "hypothesis", s.def.at)+".seed("+number+")").Changes()
	case seed.Variable() != "":
		if changes, done, err := pinVariable(p, s, seed, note); done {
			return changes, err
		}
	case seed.By == byRandomly:
		number = randomlySeed(p, t, number)
	}
	return s.seedGenerators(p, edit, number)
}

// pinMXNet uses the decorator of MXNet 1, or else the mark of MXNet 2.
func pinMXNet(p kit.Project, s site, edit *kit.Edit, t flake.Test, number string) ([]kit.Change, error) {
	if span, found := s.decorator(s.def, withSeedDecorator()); found != nil {
		open := span.From + strings.IndexByte(found[0], '(')
		return edit.Replace(kit.Span{From: open, To: s.Close(open) + 1}, "("+number+")").Changes()
	}
	switch {
	case slices.ContainsFunc(s.bindings(), func(b binding) bool { return b.as == "with_seed" }):
		return edit.Above(s.def.at, "@with_seed("+number+")").Changes()
	case t.Runner == pytestName:
		return s.decorate(edit, "@"+s.use(p, edit, "pytest", s.def.at)+".mark.seed("+number+")").Changes()
	}
	return s.seedGenerators(p, edit, number)
}

// pinVariable sets a project's variable for as little as will have an effect.
// It is not done if no file nearby reads the variable.
func pinVariable(p kit.Project, s site, seed flake.Seed, note kit.Note) (changes []kit.Change, done bool, err error) {
	setting := `"` + seed.By + `", "` + seed.Value + `"`
	reader := s.module
	conftest, _ := p.Nearest(s.Path, "conftest.py")
	if !strings.Contains(s.Bare, seed.By) && p.Contains(conftest, seed.By) {
		reader = outlineOf(p, conftest)
	}
	at := strings.Index(reader.Bare, seed.By)
	if at < 0 {
		return nil, false, nil
	}
	if reader == s.module && (strings.Contains(s.Bare[s.Body:s.To], seed.By) || s.readAtCall(at)) {
		edit := s.Pin(seed, note)
		mock := s.alias("unittest.mock", s.def.at)
		if mock == "" {
			mock = "mock"
			s.addImport(p, edit, mock, "from unittest import mock")
		}
		patch := "@" + mock + `.patch.dict("os.environ", {` + strings.Replace(setting, ",", ":", 1) + "})"
		changes, err = s.decorate(edit, patch).Changes()
		return changes, true, err
	}
	// Set-up code reads it, so it is set as the file loads. A value from outside still wins.
	src, err := p.Open(reader.Path)
	if err != nil {
		return nil, true, err
	}
	top, edit := outline(src), src.Pin(seed, note)
	at = top.afterImports()
	changes, err = edit.Insert(at, "", top.use(p, edit, "os", at)+".environ.setdefault("+setting+")").Changes()
	return changes, true, err
}

// readAtCall reports whether an offset is in a plain function, which runs only when something calls it.
func (s site) readAtCall(at int) bool {
	return slices.ContainsFunc(s.definitions, func(d *definition) bool {
		plain := !d.isClass && len(d.decorators) == 0 && !setUpName().MatchString(d.name)
		called := strings.Contains(s.Code[s.Body:s.To], d.name+"(")
		return plain && called && at > d.body && d.span.Holds(at)
	})
}

// randomlySeed is the seed that pytest-randomly gives a test when the run's seed is number.
func randomlySeed(p kit.Project, t flake.Test, number string) string {
	dir := projectDir(p, t.File)
	lock, _ := p.Nearest(t.File, "uv.lock", "poetry.lock", "pdm.lock")
	if !randomlyFour().MatchString(manifests(p, dir) + p.Text(lock)) {
		return number
	}
	t.File = kit.Rel(dir, t.File)
	n, _ := new(big.Int).SetString(number, 10)
	return n.Add(n, big.NewInt(int64(crc32.ChecksumIEEE([]byte(pytestID(t)))))).String()
}
