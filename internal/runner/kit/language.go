package kit

import (
	"path"
	"slices"
	"strings"
)

// language is just enough syntax to tell code from comments and strings.
type language struct {
	// open and close surround a comment that we write.
	open, close string
	// forms is tried in order, so a longer opener goes first.
	forms []form
	// special reads the literals that a pair of delimiters cannot describe.
	special func(s *scanner, at int) (literal, bool)
	// json is true where a mark must be a key.
	json bool
}

// form is one way to write a comment or a string. An empty close is the end of the line.
type form struct {
	open, close string
	comment     bool
	// raw forms have no backslash escapes.
	raw       bool
	multiline bool
	nests     bool
	// hole opens code inside a string, up to the matching "}".
	hole string
}

func lineComment(open string) form { return form{open: open, comment: true, raw: true} }

func blockComment(open, closer string, nests bool) form {
	return form{open: open, close: closer, comment: true, raw: true, multiline: true, nests: nests}
}

func quoted(quote string) form { return form{open: quote, close: quote} }

func long(quote, hole string) form {
	return form{open: quote, close: quote, multiline: true, hole: hole}
}

func verbatim(quote string) form { return form{open: quote, close: quote, multiline: true, raw: true} }

func slashed(nests bool, special func(*scanner, int) (literal, bool), forms ...form) language {
	forms = append(forms, lineComment("//"), blockComment("/*", "*/", nests))
	return language{open: "// ", special: special, forms: forms}
}

func hashed(special func(*scanner, int) (literal, bool), forms ...form) language {
	return language{open: "# ", special: special, forms: append(forms, lineComment("#"))}
}

var (
	double, single = quoted(`"`), quoted(`'`)
	template       = form{open: `"`, close: `"`, hole: "${"}
	singleTemplate = form{open: `'`, close: `'`, hole: "${"}
)

// languages is keyed by file extensions.
var languages = map[string]language{
	".go":             slashed(false, nil, double, single, verbatim("`")),
	".java":           slashed(false, nil, long(`"""`, ""), double, single),
	".kt .kts .scala": slashed(true, nil, verbatim(`"""`), template, single, form{open: "`", close: "`", raw: true}),
	".swift":          slashed(true, nil, long(`"""`, ""), double),
	".dart":           slashed(true, nil, long(`"""`, "${"), long(`'''`, "${"), template, singleTemplate),
	".jl":             hashed(nil, blockComment("#=", "=#", true), long(`"""`, ""), long(`"`, "")),
	".groovy .gradle": slashed(false, nil, long(`"""`, "${"), long(`'''`, ""), template, single),
	".cs .fs":         slashed(false, sharpLiteral, verbatim(`"""`), double, single),
	".rs":             slashed(true, rustLiteral, long(`"`, "")),
	".php":            slashed(false, phpLiteral, long(`"`, ""), long(`'`, "")),
	".ex .exs":        hashed(elixirLiteral, long(`"""`, "#{"), long(`'''`, "#{"), long(`"`, "#{"), long(`'`, "#{")),
	".json .jsonc":    {json: true, forms: slashed(false, nil, double).forms},
	".properties":     hashed(nil),
	// RSpec reads this file through ERB, and only its later versions know "#" comments.
	".rspec": {open: "<%# ", close: " %>", forms: []form{blockComment("<%#", "%>", false), lineComment("#")}},

	".js .jsx .mjs .cjs .ts .tsx .mts .cts": slashed(false, scriptLiteral, double, single, long("`", "${")),
	".py .pyi .bzl .bazel .toml":            hashed(nil, long(`"""`, ""), long(`'''`, ""), double, single),
	".rb .rake .gemspec":                    hashed(rubyLiteral, long(`"`, "#{"), long(`'`, ""), long("`", "#{")),

	".c .cc .cpp .cxx .c++ .h .hh .hpp .hxx .cu .cuh .mm .inc .ipp": slashed(false, cppLiteral, double),
	".xml .dist .csproj .props .runsettings": {
		open: "<!-- ", close: " -->", forms: []form{blockComment("<!--", "-->", false), double},
	},
}

// languageOf goes by the file's name. What it does not know has "#" comments, as most config files do.
func languageOf(file string) language {
	ext := strings.ToLower(path.Ext(file))
	for extensions, l := range languages {
		if slices.Contains(strings.Fields(extensions), ext) {
			return l
		}
	}
	return hashed(nil, double, single)
}
