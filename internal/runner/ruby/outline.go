package ruby

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	declaration = kit.Lazy(`(?m)(?:^|[{;|]|\bdo )[ \t]*(?:(?:::)?RSpec\.)?(class|module|def|define_method|test|` +
		`[xf]?(?:describe|context|feature|it|specify|example|scenario)|its|shared_examples(?:_for)?|shared_context|` +
		`it_[a-z_]+|include_examples)[ \t({]`)
	constant    = kit.Lazy(`^(?:::)?([A-Z]\w*(?:::[A-Z]\w*)*)`)
	methodName  = kit.Lazy(`^[\pL_][\pL\pN_]*[?!]?`)
	endlessDef  = kit.Lazy(`^def\s+[\w.]+[?!]?(?:\([^()]*\)\s*|\s+)=[^=~(]`)
	loopStart   = kit.Lazy(`^\s*(?:while|until|for)\b`)
	metadataKey = kit.Lazy(`^\w+:[^:]`)
	blockStart  = kit.Lazy(`^(?:do|\{)(?:[ \t]*\|[^|\n]*\|)?`)
)

// node is a class, module, method, example group or example.
type node struct {
	keyword string
	parent  *node
	// span runs from the keyword to the end of the block, and body is the offset at which its statements may start, or 0.
	span, args kit.Span
	body       int
	// open is the offset at which its block opens, or -1.
	open int
	// looped is true inside a block that is not a node, so that it may be declared many times.
	looped bool
}

// file is the outline of a Ruby file.
type file struct {
	*kit.Source
	nodes []*node
}

func outline(src *kit.Source) file { return kit.Once(src, readOutline) }

func readOutline(src *kit.Source) file {
	f := file{Source: src}
	blocks := src.EndBlocks(func(word string, at int) bool { return opens(src, word, at) })
	byOpen := map[int]*node{}
	for at := 0; ; {
		m, ok := kit.Span{From: at, To: len(src.Code)}.Match(declaration(), src.Code)
		if !ok {
			return f
		}
		n := declare(src, m.Group(1))
		at = m.Group(1).To
		if block, ok := blocks.At(n.open); ok {
			n.span.To, byOpen[n.open] = block.End, n
		}
		for around := blocks.Around(n.span.From - 1); around >= 0 && n.parent == nil; {
			block, _ := blocks.At(around)
			if block.End > n.span.From {
				n.parent = byOpen[around]
				n.looped = n.looped || n.parent == nil && !kit.HasPrefix(src.Code[around:], "if", "unless")
			}
			around = block.Parent
		}
		if helper := n.parent; f.isInHelper(n) {
			n.parent, n.looped = helper.parent, true
		}
		// A word such as "test" or "context" in a test's body is only a call.
		if n.parent == nil || !n.parent.isExample() && n.parent.keyword != "def" {
			f.nodes = append(f.nodes, n)
		}
	}
}

// isInHelper is true of a block in a method that is no test, which declares it as often as it is called.
func (f file) isInHelper(n *node) bool {
	inMethod := n.parent != nil && n.parent.keyword == "def"
	return inMethod && n.body > 0 && n.keyword != "def" && !strings.HasPrefix(n.parent.args.Of(f.Code), "test")
}

func declare(src *kit.Source, keyword kit.Span) *node {
	n := &node{keyword: keyword.Of(src.Code), span: keyword, open: keyword.From}
	name := src.SkipSpace(keyword.To)
	switch n.keyword {
	case "class", "module":
		n.args = kit.Span{From: name, To: name + len(constant().FindString(src.Code[name:]))}
	case "def":
		n.args = kit.Span{From: name, To: name + len(methodName().FindString(src.Code[name:]))}
		if n.body = max(n.args.To, src.Close(n.args.To)+1); endlessDef().MatchString(src.Code[keyword.From:]) {
			n.body = 0
		}
	default:
		n.args, n.open = src.Call(keyword.To)
		if n.span.To = max(n.args.To, keyword.To); n.open >= 0 {
			n.body = n.open + len(blockStart().FindString(src.Code[n.open:]))
		}
	}
	return n
}

// opens reports whether a keyword needs an "end", which a modifier such as a trailing "if" does not.
func opens(src *kit.Source, word string, at int) bool {
	switch word {
	case "class", "module", "begin", "case", "for":
		return true
	case "def":
		return !endlessDef().MatchString(src.Code[at:])
	case "do":
		return !loopStart().MatchString(src.Code[src.LineStart(at):at])
	case "if", "unless", "while", "until":
		before := strings.TrimRight(src.Code[src.LineStart(at):at], " \t")
		if before == "" {
			return !strings.HasSuffix(src.Before(at), `\`)
		}
		return strings.IndexByte("=(,;[{|&<", before[len(before)-1]) >= 0
	}
	return false
}

// kind is the keyword without the "x" that skips it or the "f" that focuses it.
func (n *node) kind() string {
	if n.keyword[0] == 'x' || n.keyword[0] == 'f' && n.keyword != "feature" {
		return n.keyword[1:]
	}
	return n.keyword
}

func (n *node) isExample() bool {
	return slices.Contains([]string{"it", "its", "specify", "example", "scenario", "test"}, n.kind())
}

func (n *node) isGroup() bool {
	return n.kind() == "describe" || n.kind() == "context" || n.kind() == "feature"
}

// lineage lists the nodes around n, outermost first, and then n.
func (n *node) lineage() []*node {
	if n == nil {
		return nil
	}
	return append(n.parent.lineage(), n)
}

// title reads the description among a call's arguments at an offset: a string, a
// constant, or Wild for any other expression. It is "" if there is none.
func (f file) title(n *node, at int) (title string, isConstant bool, end int) {
	rest := f.Code[at:n.args.To]
	if rest == "" || metadataKey().MatchString(rest) {
		return "", false, at
	}
	title, end, ok := f.Title(at)
	if m := constant().FindStringSubmatch(rest); m != nil {
		title, end, ok, isConstant = m[1], at+len(m[0]), true, true
	} else if name := methodName().FindString(rest[1:]); rest[0] == ':' && name != "" {
		title, end, ok = name, at+1+len(name), true
	}
	// Adjacent strings are one.
	for ok && !isConstant && end < n.args.To {
		next := end + len(f.Code[end:]) - len(strings.TrimLeft(f.Code[end:], " \t\r\n\\+"))
		more, after, joined := f.Title(next)
		if !joined || next >= n.args.To {
			break
		}
		title, end = title+more, after
	}
	if !ok || end > n.args.To || end < n.args.To && f.Code[f.SkipSpace(end)] != ',' {
		return title + kit.Wild, false, n.args.To
	}
	return title, isConstant, end
}
