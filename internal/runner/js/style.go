package js

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// usualWidth is that of Prettier and Biome.
const usualWidth = 80

var (
	formatterFiles = slices.Concat([]string{".prettierrc", "biome.json", "biome.jsonc", ".oxfmtrc.json", "dprint.json"},
		withExtensions(".prettierrc", "json json5 yml yaml toml js cjs mjs"), scripts("prettier.config"))
	linterFiles = slices.Concat(scripts("eslint.config"), []string{".eslintrc", ".oxlintrc.json"},
		withExtensions(".eslintrc", "js cjs json yml yaml"))

	widthSetting = kit.Lazy(`\b(?:printWidth|lineWidth|max_line_length)["']?\s*[:=]\s*(\d+)`)
	// A rule against skips, and its level.
	skipRule = kit.Lazy(`(?:no-(?:disabled|skipped|pending|skip)-tests?|noSkippedTests)["']?\s*:\s*\[?\s*["']?(\w+)`)
	// A statement that ends in a bracket or a string, with or without its semicolon.
	statementEnd = kit.Lazy(`(?m)[)'"](;?)[ \t]*\r?$`)
	loneName     = kit.Lazy(`(\(\w+\)|[(, ]\w+) =>`)
	braces       = kit.Lazy(`[^$]\{( ?)\w`)
)

// style is how a file is written, so that its formatter and linter find nothing to change in what is added.
type style struct {
	width  int
	quote  string
	indent string
	// formatted is true where a formatter or a linter holds lines to the width, and limited where a linter does.
	formatted, limited bool
	// plugin is true where the linter has the runner's rules, and forbidsSkips where it objects to ".skip".
	plugin, forbidsSkips              bool
	semicolons, bareName, tightBraces bool
	typed, biome                      bool
	// lastComma ends a list that has a line for each item.
	lastComma string
	// linter is the text of the linter's config, and legacy is true of a kind from before globalThis.
	linter string
	legacy bool
}

func styleOf(p kit.Project, src *kit.Source, t flake.Test) style {
	near := func(names ...string) (string, string) {
		file, ok := p.Nearest(src.Path, names...)
		if !ok {
			return "", ""
		}
		return path.Base(file), p.Text(file)
	}
	_, formatter := near(formatterFiles...)
	_, editor := near(".editorconfig")
	linterFile, linter := near(linterFiles...)
	manifests := p.Text(path.Join(rootOf(p, t), manifestName)) + p.Text(manifestName)
	settings := formatter + manifests + linter
	st := style{
		width: cmp.Or(kit.Number(kit.Group(widthSetting(), settings+editor)), usualWidth),
		quote: quoteOf(src), indent: src.IndentUnit(), typed: strings.Contains(path.Ext(src.Path), "ts"),
		limited: kit.Contains(linter, "max-len", "airbnb"), linter: linter,
		legacy: strings.HasPrefix(linterFile, ".eslintrc"),
	}
	if !strings.Contains(src.Code, "\n"+st.indent) {
		st.indent = "  "
	}
	st.formatted = st.limited || formatter != "" || kit.Contains(settings, "prettier", "biome", "oxfmt")
	level := kit.Group(skipRule(), settings)
	// The runners' plugins warn of a skip, which fails a build that allows no warning.
	st.plugin = kit.Contains(linter, "plugin-"+t.Runner, t.Runner+"/eslint-plugin") ||
		strings.Contains(settings, "plugin:"+t.Runner)
	st.forbidsSkips = level == "" && st.plugin || slices.Contains([]string{"warn", "error", "1", "2"}, level)
	st.biome = strings.Contains(settings, "biome")
	if !noLastComma().MatchString(settings) {
		st.lastComma = ","
	}
	st.semicolons = slices.ContainsFunc(kit.Matches(statementEnd(), src.Code), func(m kit.Match) bool {
		return m.Text(1) != ""
	})
	st.bareName = avoidsParentheses().MatchString(settings)
	if name := kit.Group(loneName(), src.Code); name != "" {
		st.bareName = !strings.HasSuffix(name, ")")
	}
	if m := braces().FindStringSubmatch(src.Code); m != nil && !strings.HasSuffix(src.Path, "x") {
		st.tightBraces = m[1] == ""
	}
	return st
}

var (
	avoidsParentheses = kit.Lazy(`arrowParen\w+["']?\s*[:=]\s*["']?(?:avoid|asNeeded)`)
	noLastComma       = kit.Lazy(`trailingCommas?["']?\s*[:=]\s*["']?none`)
)

// quoteOf returns the quote of a file's first string that could have had either.
func quoteOf(src *kit.Source) string {
	for at := range len(src.Code) {
		if sign := src.Code[at]; sign == '"' || sign == '\'' {
			if text, _, ok := src.StringAt(at); ok && !strings.ContainsAny(text, `"'`) {
				return string(sign)
			}
		}
	}
	return `"`
}

// keepsLayout reports whether a call's first line can grow by so many columns, and not be broken anew.
func (st style) keepsLayout(c *call, more int) bool {
	columns := kit.Columns(strings.TrimRight(c.LineText(c.Line(c.From)), "\r\n"))
	if !st.formatted || columns+more <= st.width {
		return true
	}
	// Formatters keep a plain test's title and callback on one line, however long.
	_, end, _ := c.StringAt(c.arguments[0].From)
	plain := len(c.words) == 1 && c.words[0].text != "specify" && end == c.arguments[0].To
	inline := len(c.arguments) > 1 && c.arguments[1] == c.callback && c.Body > 0
	return !st.limited && plain && inline
}

// literal writes text as a string, in the quotes that need the fewest escapes.
func (st style) literal(text string) string {
	quote, other := st.quote, strings.Trim(`"'`, st.quote)
	if strings.Count(text, quote) > strings.Count(text, other) {
		quote = other
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\\', string(r) == quote:
			out.WriteString(`\` + string(r))
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return quote + out.String() + quote
}

var (
	typeOnly = kit.Lazy(`«[^»]*»`)
	oneName  = kit.Lazy(`\((\w+)\) =>`)
)

// write puts code in the style. It is given with tabs, double quotes and semicolons, with what only TypeScript needs
// between « and », and with NAME for the string that holds a test's name. Its lines are too short to be broken.
func (st style) write(code, indent, name string) (lines []string) {
	if !st.typed {
		code = typeOnly().ReplaceAllString(code, "")
	}
	if st.bareName {
		code = oneName().ReplaceAllString(code, "$1 =>")
	}
	if st.tightBraces {
		code = strings.NewReplacer("{ ", "{", " }", "}").Replace(code)
	}
	if !st.semicolons {
		code = strings.ReplaceAll(code, ";", "")
	}
	code = strings.NewReplacer("«", "", "»", "", `"`, st.quote, "\t", st.indent).Replace(code)
	for line := range strings.SplitSeq(code, "\n") {
		before, after, named := strings.Cut(line, " NAME")
		if named {
			line = before + " " + st.literal(name) + after
		}
		// A character that is not ASCII may take two columns.
		wide := len(name) - len([]rune(name))
		if !named || !st.formatted || kit.Columns(indent+line)+wide <= st.width {
			lines = append(lines, line)
			continue
		}
		// The comment keeps the break where it is, at any width.
		deeper := before[:len(before)-len(strings.TrimLeft(before, " \t"))] + st.indent
		lines = append(lines, before, deeper+"// The one test to skip.", deeper+st.literal(name)+after)
	}
	return lines
}
