package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

// reference matches #1, GH-1, OWNER/NAME#1 and an issue's address, after any closing keyword.
var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^\w/&])(?:(close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+)?` +
		`(?:#|GH-|([\w.-]+/[\w.-]+)#|https?://[^/\s]+/([\w.-]+/[\w.-]+)/(?:issues|pull)/)(\d+)\b`)
})

var markdown = sync.OnceValue(func() goldmark.Markdown { return goldmark.New() })

type mention struct {
	issue  *Issue
	closes bool
}

func (r *Repo) mentions(plain string) []mention {
	var found []mention
	for _, m := range reference().FindAllStringSubmatch(plain, -1) {
		repo := r
		if name := m[2] + m[3]; name != "" {
			repo = r.s.repos[strings.ToLower(name)]
		}
		if number, _ := strconv.Atoi(m[4]); repo != nil {
			if i := repo.issue(number); i != nil && i.present() {
				found = append(found, mention{i, m[1] != "" && i.pull == nil})
			}
		}
	}
	return found
}

// prose returns the parts of Markdown in which GitHub links references: not code or HTML comments.
func prose(body string) string {
	inBody := func(s string) bool { return strings.Contains(body, s) }
	if !slices.ContainsFunc([]string{"#", "GH-", "gh-", "/issues/", "/pull/"}, inBody) {
		return ""
	}
	source := []byte(body)
	var plain strings.Builder
	document := markdown().Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Text:
			plain.Write(n.Value(source))
			if n.SoftLineBreak() || n.HardLineBreak() {
				plain.WriteByte('\n')
			}
		case *ast.CodeSpan:
			plain.WriteByte('\n')
			return ast.WalkSkipChildren, nil
		case *ast.Link:
			plain.WriteString("\n" + string(n.Destination) + "\n")
			return ast.WalkSkipChildren, nil
		case *ast.AutoLink:
			plain.Write(n.URL(source))
		default:
			plain.WriteByte('\n')
		}
		return ast.WalkContinue, nil
	})
	return plain.String()
}

// link leaves one cross-reference on each issue that a text mentions.
func (i *Issue) link(by, body string) {
	for _, m := range i.Repo.mentions(prose(body)) {
		if m.issue != i && !slices.ContainsFunc(m.issue.timeline, func(e event) bool { return e.source == i }) {
			m.issue.record(event{kind: "cross-referenced", by: by, source: i})
		}
	}
}

// followCommit acts on the issues in a commit's message.
func (r *Repo) followCommit(by string, c *gitstore.Commit, onDefaultBranch bool) {
	for _, m := range r.mentions(c.Message) {
		e := event{kind: "referenced", by: by, commit: c.SHA, repo: r}
		if m.closes && onDefaultBranch && m.issue.Repo == r && m.issue.closed.IsZero() {
			m.issue.close(e)
		} else if !slices.ContainsFunc(m.issue.timeline, func(old event) bool { return old.commit == c.SHA }) {
			m.issue.record(e)
		}
	}
}
