package python

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	pytestSection = kit.Lazy(`(?m)^\[(?:pytest|tool:pytest|tool\.pytest(?:\.ini_options)?)\]`)
	anySection    = kit.Lazy(`(?m)^\[[^\]\n]+\]+[ \t\r]*$`)
	addopts       = kit.Lazy(`(?m)^[ \t]*addopts[ \t]*[=:]`)
	// fixedOption takes along what would be left over: its quotes and comma in a list, or else a space.
	fixedOption = kit.Lazy(`"--random(?:ly|-order)-seed=(\d+)",? ?| ?--random(?:ly|-order)-seed[= ](\d+)`)
)

// configOf opens the file that pytest takes its options from. If there is none, it is a new pytest.ini.
func configOf(p kit.Project, t flake.Test) (*kit.Source, error) {
	for dir := range kit.Upwards(t.File) {
		for _, name := range []string{"pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"} {
			if !p.Has(path.Join(dir, name)) {
				continue
			}
			src, err := p.Open(path.Join(dir, name))
			if err != nil || strings.Contains(name, "pytest") || pytestSection().MatchString(src.Code) {
				return src, err
			}
		}
	}
	return p.OpenOrNew(path.Join(projectDir(p, t.File), "pytest.ini"))
}

// pinConfig adds a plugin's seed to addopts, where one on the command line still overrules it.
func pinConfig(p kit.Project, t flake.Test, seed flake.Seed, note kit.Note) ([]kit.Change, error) {
	number, err := kit.Integer(seed)
	if err != nil {
		return nil, err
	}
	src, err := configOf(p, t)
	if err != nil {
		return nil, err
	}
	edit, option, toml := src.Pin(seed, note), "--"+seed.By+"-seed="+number, path.Ext(src.Path) == ".toml"
	if m, ok := src.Whole().Match(fixedOption(), src.Bare); ok {
		from, to := m.From+strings.Index(m.Text(0), "--"), m.From+len(strings.TrimRight(m.Text(0), `", `))
		return edit.Replace(kit.Span{From: from, To: to}, option).Changes()
	}
	setting := "addopts = " + option
	if toml {
		setting = `addopts = ["` + option + `"]`
	}
	header, ok := src.Whole().Match(pytestSection(), src.Code)
	if !ok {
		return edit.Insert(len(src.Text), "", "[pytest]", setting).Changes()
	}
	section := kit.Span{From: header.To, To: len(src.Code)}
	if next, ok := section.Match(anySection(), src.Code); ok {
		section.To = next.From
	}
	key, ok := section.Match(addopts(), src.Code)
	if !ok {
		return edit.Insert(src.NextLine(header.To), "", setting).Changes()
	}
	at, text := key.To, " "+option
	if toml {
		at = src.SkipSpace(at)
		switch rest := src.Text[at:]; {
		case strings.HasPrefix(rest, "["):
			at, text = at+1, `"`+option+`", `
		case kit.HasPrefix(rest, `"""`, "'''"):
			at, text = at+len(`"""`), option+" "
		case kit.HasPrefix(rest, `"`, "'"):
			at, text = at+1, option+" "
		default:
			return nil, kit.Refusal("addopts in " + src.Path + " is neither a string nor a list")
		}
	}
	return edit.Inline(at, text).Changes()
}

func configMarks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	src, err := configOf(p, t)
	if err != nil {
		return nil, err
	}
	marks := src.SuitePins(src.Whole())
	for _, m := range kit.Matches(fixedOption(), src.Bare) {
		cut := kit.Splice{Span: m.Span}
		if m.Text(1) != "" && !strings.HasSuffix(strings.TrimSpace(m.Text(0)), ",") && src.Enclosing(m.From) < 0 {
			cut.Text = `""` // The option was the whole of a string.
		}
		marks = append(marks, src.TheirPin(m.Span, m.Text(1)+m.Text(2), true, cut)...)
	}
	return marks, nil
}
