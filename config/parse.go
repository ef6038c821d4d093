package config

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/flaketender/flaketender/internal/textfile"
)

// Limits on the file, far above real use.
const (
	maxFileBytes = 64 << 10
	maxAliases   = 200
	maxNesting   = 20
	maxIndent    = 200
)

// Error is what is wrong with a config file. Its text may quote the file.
type Error struct {
	// Line counts from 1; it is 0 for a problem with the whole file.
	Line    int    `json:"line"`
	Problem string `json:"problem"`
	Mend    string `json:"mend"`
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Problem + "; " + e.Mend
	}
	return fmt.Sprintf("line %d: %s; %s", e.Line, e.Problem, e.Mend)
}

// Parse reads a config file over the defaults. Its error is an *Error.
func Parse(data []byte) (Repo, error) {
	if len(data) > maxFileBytes {
		return Repo{}, &Error{Problem: fmt.Sprintf("the file is over %d KB", maxFileBytes>>10),
			Mend: "keep only the keys that differ from the defaults"}
	}
	text := textfile.Decode(data)
	if strings.Contains(text, "\x00") {
		return Repo{}, &Error{Problem: "the file is binary, or UTF-16 with no byte order mark", Mend: "save it as UTF-8"}
	}
	// Text copied from a web page has no-break spaces, which would join a command's words.
	root, err := parseYAML(strings.ReplaceAll(text, "\u00a0", " "))
	if err != nil {
		return Repo{}, err
	}
	repo := Default()
	if root == nil {
		return repo, nil
	}
	d := newDecoder(root)
	if err := refuseNewer(root); err != nil {
		return Repo{}, err
	}
	if err := d.decode(root, reflect.ValueOf(&repo).Elem(), "", ""); err != nil {
		return Repo{}, err
	}
	if bad := repo.check(); bad != nil {
		return Repo{}, &Error{Line: d.lines[bad.key], Problem: bad.key + ": " + bad.problem, Mend: bad.mend}
	}
	return repo, nil
}

func invalidYAML() *Error {
	const mend = "check the indentation, and put quotes around a value that starts with * or @ or holds a colon"
	return &Error{Problem: "the file is not valid YAML", Mend: mend}
}

// parseYAML returns the file's one document, or nil if it has none.
func parseYAML(text string) (root ast.Node, err error) {
	// The parser can panic on malformed input, and this file comes from anyone who installs the App.
	defer func() {
		if recover() != nil {
			root, err = nil, invalidYAML()
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := refuseDeep(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, syntaxError(err, text)
	}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return nil, &Error{lineOf(doc.Body), "a second YAML document starts here", "remove the --- above it"}
		}
		root = doc.Body
	}
	return root, nil
}

// refuseDeep runs before the parser, whose cost grows with the square of the depth.
func refuseDeep(tokens token.Tokens) error {
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
		if depth > maxNesting || t.Type == token.SequenceEntryType && t.Position.Column > maxIndent {
			return &Error{t.Position.Line, "values are nested too deeply", "no key needs more than four levels"}
		}
	}
	return nil
}

func syntaxError(err error, text string) *Error {
	bad := invalidYAML()
	located, ok := errors.AsType[yaml.Error](err)
	if !ok || located.GetToken() == nil {
		return bad
	}
	bad.Line = located.GetToken().Position.Line
	bad.Problem = fmt.Sprintf("not valid YAML: %.200s", strings.Join(strings.Fields(located.GetMessage()), " "))
	switch {
	case strings.Contains(bad.Problem, "already defined"):
		bad.Mend = "keep one of the two"
	case strings.HasPrefix(strings.TrimSpace(text), "```"):
		bad.Mend = "remove the Markdown fence around the text"
	case strings.Contains(text, "\n\t"):
		bad.Mend = "indent with spaces, not tabs"
	}
	return bad
}

func lineOf(node ast.Node) int {
	if t := node.GetToken(); t != nil && t.Position != nil {
		return t.Position.Line
	}
	return 0
}
