package golang

import (
	"go/ast"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// block is a function of a file. It is known by its place among the file's functions, which no edit of ours changes.
type block struct {
	file
	index     int
	signature *ast.FuncType
	body      *ast.BlockStmt
}

func (f file) blocks() (all []block) {
	ast.Inspect(f.syntax, func(n ast.Node) bool {
		if signature, body := (value{node: n}).function(); body != nil {
			all = append(all, block{f, len(all), signature, body})
		}
		return true
	})
	return all
}

func (f file) blockOf(body *ast.BlockStmt) block {
	b, _ := kit.First(f.blocks(), func(b block) bool { return b.body == body })
	return b
}

// after finds the function again in its file's new content.
func (b block) after(changes []kit.Change, err error) (block, error) {
	if err != nil {
		return b, err
	}
	if all := parseFile(kit.NewSource(b.Path, changes[0].Content)).blocks(); b.index < len(all) {
		return all[b.index], nil
	}
	return b, kit.Refusal(b.Path + " would not parse after the edit")
}

func (b block) open() int { return b.at(b.body.Lbrace) }

func (b block) says(name string) bool {
	found := false
	ast.Inspect(b.body, func(n ast.Node) bool {
		ident, ok := n.(*ast.Ident)
		found = found || ok && ident.Name == name
		return !found
	})
	return found
}

// named gives the function's first parameter a name that hides no other.
func (b block) named(start kit.Start) (block, string, error) {
	name := "t"
	for b.says(name) {
		name += "t"
	}
	field := b.signature.Params.List[0]
	if len(field.Names) != 1 && b.signature.Params.NumFields() > 1 {
		return b, "", kit.Refusef("the function in %s line %d does not name its parameters", b.Path, b.Line(b.open()))
	}
	span, text := kit.Span{From: b.at(field.Pos()), To: b.at(field.Type.Pos()) + 1}, name+" "+b.text(field.Type)[:1]
	b, err := b.after(start(b.Source).Replace(span, text).Changes())
	return b, name, err
}

// prepend makes statements the first of the function. Linters such as wsl and nlreturn want a blank line after them.
func (b block) prepend(start kit.Start, lines ...string) ([]kit.Change, error) {
	return b.Prepend(start, b.open(), true, lines...)
}

// unnamed takes back what named did, once an undo has taken the last use of the name out of the function.
func (b block) unnamed(undo []kit.Change) []kit.Change {
	b, err := b.after(undo, nil)
	if params := b.signature.Params; err == nil && firstName(params) != "" && !b.says(firstName(params)) {
		for _, mark := range b.marksAt(b.at(params.List[0].Pos())) {
			undo = mark.Undo
		}
	}
	return undo
}

func (f file) marksAt(at int) []kit.Mark { return f.Marks(kit.Span{From: at, To: at + 1}) }

// lineWidth is what lll allows by default.
const lineWidth = 120

// room is how many columns a line of the function has left beside some text.
func (b block) room(text string) int { return lineWidth - kit.Columns(b.Indent(b.open())+"\t"+text) }

func (b block) skipping(call string, note kit.Note) string {
	return call + `("` + note.Within(b.room(call+`("")`)) + `")`
}

// guarded runs a line only if an expression gives the name.
func (b block) guarded(running, name, line string) []string {
	head := "if " + running + " == "
	condition := strings.Join(kit.QuotedPieces(name, b.room(head+" {"), strconv.Quote), "+\n\t")
	return append(strings.Split(head+condition+" {", "\n"), line, "}")
}
