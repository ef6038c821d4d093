// Package shell reads which commands a script would start, and runs none of them.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for what only a real run would know.
const Unknown = "\uFFFD"

// Known reports whether all of some words could be worked out.
func Known(words ...string) bool { return !strings.Contains(strings.Join(words, ""), Unknown) }

// Call is one command of a script, as a shell would start it.
type Call struct {
	Words []string
	// Env holds the NAME=value pairs that scripts give it, and Dir is its folder in the repository.
	Env []string
	Dir string
	// From is where the script's statement that holds it starts.
	From int
	// Looped is true in a loop. Handles is true after | or ||, where a failure before it does not keep it from running.
	Looped, Handles bool
}

// Program is the name of what it starts, without a folder or a usual ending.
func (c Call) Program() string {
	name := path.Base(strings.ReplaceAll(c.Words[0], `\`, "/"))
	for _, ending := range []string{".bat", ".cmd", ".exe", ".js", ".mjs", ".cjs"} {
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

// After is the call that starts at one of its later words.
func (c Call) After(n int) Call {
	c.Words = c.Words[n:]
	return c
}

// Within follows a path from a folder. It stays where it is if the path is not known, or leaves the repository.
func Within(dir, to string) string {
	if joined := path.Join(dir, to); Known(to) && !path.IsAbs(to) && !strings.HasPrefix(joined, "..") {
		return joined
	}
	return dir
}

// Outside gives the value of a variable that no script has set, or Unknown.
type Outside func(name string) string

// Read returns in order the commands of a script that a call starts, with the call's later words as its arguments.
// Commands under a condition or in a loop count as if they ran.
func Read(script string, by Call, outside Outside) []Call {
	r := reader{Call: by, outside: outside, set: map[string]string{}}
	for _, pair := range by.Env {
		name, value, _ := strings.Cut(pair, "=")
		r.set[name] = value
	}
	if !r.parse(script, 0) {
		// Single lines of PowerShell often read as sh.
		offset := 0
		for line := range strings.Lines(script) {
			r.parse(strings.Replace(line, " & ", "   ", 1), offset)
			offset += len(line)
		}
	}
	return r.calls
}

// reader keeps in its Call the folder and the exported variables so far.
type reader struct {
	Call
	outside Outside
	set     map[string]string
	calls   []Call
	// expanded counts the words so far.
	expanded int
}

func (r *reader) parse(text string, offset int) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	for _, statement := range file.Stmts {
		r.statement(statement, offset)
	}
	return true
}

func (r *reader) statement(statement *syntax.Stmt, offset int) {
	if chain, ok := statement.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		r.statement(chain.X, offset)
		r.statement(chain.Y, offset)
		return
	}
	r.From = offset + int(statement.Pos().Offset())
	r.walk(statement)
}

func (r *reader) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Subshell:
			dir := r.Dir
			for _, statement := range n.Stmts {
				r.walk(statement)
			}
			r.Dir = dir
		case *syntax.ForClause:
			r.under(&r.Looped, n.Do...)
		case *syntax.WhileClause:
			r.under(&r.Looped, slices.Concat(n.Cond, n.Do)...)
		case *syntax.BinaryCmd:
			if n.Op == syntax.AndStmt {
				return true
			}
			r.walk(n.X)
			r.under(&r.Handles, n.Y)
		case *syntax.DeclClause:
			if pairs := r.assign(n.Args, true); n.Variant.Value == "export" {
				r.Env = Setting(r.Env, pairs...)
			}
		case *syntax.CallExpr:
			r.call(n)
		default:
			return true
		}
		return false
	})
}

// under walks statements with one of the Call's flags set.
func (r *reader) under(flag *bool, statements ...*syntax.Stmt) {
	was := *flag
	*flag = true
	for _, statement := range statements {
		r.walk(statement)
	}
	*flag = was
}

func (r *reader) call(n *syntax.CallExpr) {
	c := r.Call
	c.Words, c.Env = nil, Setting(r.Env, r.assign(n.Assigns, len(n.Args) == 0)...)
	for _, word := range n.Args {
		c.Words = append(c.Words, r.fields(word)...)
	}
	if len(c.Words) == 2 && (c.Words[0] == "cd" || c.Words[0] == "pushd") {
		r.Dir = Within(r.Dir, c.Words[1])
	} else if c = c.withoutEnv(); len(c.Words) > 0 {
		r.calls = append(r.calls, c)
	}
}

// withoutEnv takes in the variables that a program sets. What comes before cross-env, such as npx, only starts that.
func (c Call) withoutEnv() Call {
	at := slices.Index(c.Words, "cross-env")
	if at < 0 && (len(c.Words) == 0 || c.Words[0] != "env") {
		return c
	}
	for c = c.After(max(at, 0) + 1); len(c.Words) > 0; c = c.After(1) {
		if name, _, assigns := strings.Cut(c.Words[0], "="); !assigns || !syntax.ValidName(name) {
			break
		}
		c.Env = Setting(c.Env, c.Words[0])
	}
	return c
}

// Setting returns variables with some set anew.
func Setting(env []string, pairs ...string) []string {
	for _, pair := range pairs {
		name, _, _ := strings.Cut(pair, "=")
		isOld := func(old string) bool { return strings.HasPrefix(old, name+"=") }
		env = append(slices.DeleteFunc(slices.Clone(env), isOld), pair)
	}
	return env
}

func (r *reader) assign(assigns []*syntax.Assign, lasting bool) (pairs []string) {
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil {
			continue
		}
		value, err := expand.Literal(r.config(a.Value), a.Value)
		if err != nil || len(value) > maxValue {
			value = Unknown
		}
		if pairs = append(pairs, a.Name.Value+"="+strings.TrimSpace(value)); lasting {
			r.set[a.Name.Value] = value
		}
	}
	return pairs
}
