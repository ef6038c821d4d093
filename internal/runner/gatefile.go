package runner

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

const (
	// GateDir holds a file for each test that `gate` lets fail, so that two pull requests never conflict.
	GateDir    = ".github/flaketender/quarantine"
	gateFormat = 1
	maxSlug    = 60
)

// gated is a gate file.
type gated struct {
	Format int        `json:"format"`
	Test   flake.Test `json:"test"`
	Issue  string     `json:"issue,omitempty"`
	Reason string     `json:"reason,omitempty"`
	Path   string     `json:"-"`
}

func readGate(p kit.Project, wanted func(name string) bool) ([]gated, error) {
	files, err := p.Files(func(file string) bool {
		return path.Dir(file) == GateDir && strings.EqualFold(path.Ext(file), ".json") && wanted(path.Base(file))
	})
	if err != nil {
		return nil, err
	}
	all := make([]gated, len(files))
	for i, file := range files {
		content, err := p.Tree.Read(file)
		if err != nil {
			return nil, err
		}
		if all[i], err = parseGated(content); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		all[i].Path = file
	}
	return all, nil
}

func parseGated(content []byte) (gated, error) {
	const mend = "delete it and run `flaketender quarantine --mode gate` again"
	var g gated
	switch err := json.Unmarshal([]byte(textfile.Decode(content)), &g); {
	case err != nil:
		return g, fmt.Errorf("%w; %s", err, mend)
	case g.Format > gateFormat:
		return g, fmt.Errorf("its format is %d and this flaketender reads %d; upgrade it", g.Format, gateFormat)
	case g.Format != gateFormat || g.Test.Name == "":
		return g, errors.New("it lacks a format or a test's name; " + mend)
	}
	return g, nil
}

var slugWord = kit.Lazy(`[a-z0-9_]+`)

func slug(text string) string {
	words := slugWord().FindAllString(strings.ToLower(text), -1)
	joined := strings.Join(words, "-")
	return joined[max(0, len(joined)-maxSlug):]
}

func gateMarks(p kit.Project, t flake.Test) ([]kit.Mark, error) {
	// A file's name ends in the test's key, so that only namesakes cost a read.
	listed, err := readGate(p, func(name string) bool {
		return kit.ReadsAreFree(p.Tree) || strings.Contains(name, slug(flake.Key(t)))
	})
	var marks []kit.Mark
	matcher := NewMatcher(p)
	for _, g := range listed {
		if matcher.Covers(g.Test, t) != flake.Different {
			marks = append(marks, kit.Mark{
				Remedy: flake.Quarantine, Ours: true, Gate: true, IssueURL: kit.Note{IssueURL: g.Issue}.URL(),
				Path: g.Path, Line: 1, Undo: []kit.Change{{Path: g.Path}},
			})
		}
	}
	return marks, err
}

// addToGate also lists a test that is not in the source, since generated names are what this mode is for.
func addToGate(p kit.Project, t flake.Test, note kit.Note) ([]kit.Change, error) {
	t, err := Resolve(p, t)
	var ambiguous *Ambiguous
	switch {
	case errors.Is(err, kit.ErrLookup):
		return nil, err
	case t.Name == "":
		return nil, kit.Refusal("the test has no name")
	case errors.As(err, &ambiguous) && several(ambiguous.Tests):
		return nil, refusal{kit.Refusal(err.Error()), err}
	}
	if marks, err := gateMarks(p, t); err != nil {
		return nil, err
	} else if len(marks) > 0 {
		return nil, alreadyMarked(marks[0])
	}
	t = Identify(confined(p, t))
	t.Line = 0
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(gated{Format: gateFormat, Test: t, Issue: note.URL(), Reason: note.Reason}); err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(t.File + "\x00" + t.ID))
	name := strings.TrimLeft(fmt.Sprintf("%s-%x.json", slug(t.Name), sum[:4]), "-")
	return []kit.Change{{Path: GateDir + "/" + name, Content: content.Bytes()}}, nil
}
