package kit

import (
	"path"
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
	// json is true where a marker must be a key.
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
	return language{open: "// ", special: special, forms: append(forms, lineComment("//"), blockComment("/*", "*/", nests))}
}

func hashed(special func(*scanner, int) (literal, bool), forms ...form) language {
	return language{open: "# ", special: special, forms: append(forms, lineComment("#"))}
}

// languageOf goes by the file's name. What it does not know has "#" comments, as most config files do.
func languageOf(file string) language {
	double, single := quoted(`"`), quoted(`'`)
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return slashed(false, nil, double, single, verbatim("`"))
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return slashed(false, scriptLiteral, double, single, long("`", "${"))
	case ".json", ".jsonc":
		return language{json: true, forms: slashed(false, nil, double).forms}
	case ".java":
		return slashed(false, nil, long(`"""`, ""), double, single)
	case ".kt", ".kts", ".scala":
		return slashed(true, nil, verbatim(`"""`), form{open: `"`, close: `"`, hole: "${"}, single, form{open: "`", close: "`", raw: true})
	case ".groovy", ".gradle":
		return slashed(false, nil, long(`"""`, "${"), long(`'''`, ""), form{open: `"`, close: `"`, hole: "${"}, single)
	case ".cs", ".fs":
		return slashed(false, sharpLiteral, verbatim(`"""`), double, single)
	case ".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".cu", ".cuh", ".mm", ".inc", ".ipp":
		return slashed(false, cppLiteral, double)
	case ".rs":
		return slashed(true, rustLiteral, long(`"`, ""))
	case ".php":
		return slashed(false, phpLiteral, long(`"`, ""), long(`'`, ""))
	case ".py", ".pyi", ".bzl", ".bazel", ".toml":
		return hashed(nil, long(`"""`, ""), long(`'''`, ""), double, single)
	case ".rb", ".rake", ".gemspec":
		return hashed(rubyLiteral, long(`"`, "#{"), long(`'`, ""), long("`", "#{"))
	case ".ex", ".exs":
		return hashed(elixirLiteral, long(`"""`, "#{"), long(`'''`, "#{"), long(`"`, "#{"), long(`'`, "#{"))
	case ".xml", ".dist", ".csproj", ".props", ".runsettings":
		return language{open: "<!-- ", close: " -->", forms: []form{blockComment("<!--", "-->", false), double}}
	case ".rspec":
		// RSpec reads this file through ERB, and only its later versions know "#" comments.
		return language{open: "<%# ", close: " %>", forms: []form{blockComment("<%#", "%>", false), lineComment("#")}}
	case ".properties":
		return hashed(nil)
	}
	return hashed(nil, double, single)
}
