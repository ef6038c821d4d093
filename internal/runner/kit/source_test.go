package kit

import (
	"strings"
	"testing"
)

// In each sample, CODE must survive masking and HIDDEN must not.
var maskSamples = map[string]string{
	"a.go": "CODE // HIDDEN \"\nx := `HIDDEN\\` + '\"' + CODE /* HIDDEN\n*/ + \"HIDDEN\\\"HIDDEN\"; CODE",
	"a.py": "CODE # HIDDEN '\nx = '''HIDDEN\n' HIDDEN''' + CODE + r'HIDDEN\\'HIDDEN' + \"#HIDDEN\"; CODE",
	"a.tsx": "x = /['\"/]HIDDEN/.test(CODE) / CODE / 2; `HIDDEN${a(`HIDDEN}`)}HIDDEN`; CODE\n<p>it's</p>; CODE\n" +
		"return /HIDDEN`/; CODE",
	"A.java": "CODE(\"\"\"\nHIDDEN \" \n\"\"\", '\"', CODE); /* /* HIDDEN */ CODE",
	"A.kt":   "/* /* HIDDEN */ HIDDEN */ CODE(\"${f(\"HIDDEN\")}\") fun `it's HIDDEN`(CODE, 'a') {}\nCODE",
	"A.cs":   "CODE(@\"HIDDEN\\\"\"HIDDEN\\\", CODE, \"\"\"HIDDEN\"HIDDEN\"\"\"); CODE",
	"a.cc":   "int n = 1'000; CODE(R\"x(HIDDEN)\"HIDDEN)x\", '\"', CODE, '\\''); CODE",
	"a.rs":   "fn f<'a>(CODE: &'a str) { r#\"HIDDEN\"HIDDEN\"#; '\"'; CODE; br\"HIDDEN\\\"; /* /* */ HIDDEN */ CODE }",
	"a.php":  "#[CODE]\n# HIDDEN\n$a = <<<'EOT'\n HIDDEN '\n EOT . CODE;\n'HIDDEN\nHIDDEN'; CODE",
	"a.rb": "f(<<~A, CODE, <<-B)\n HIDDEN '\n A\n HIDDEN\n B\nCODE %w(HIDDEN (a) HIDDEN) / CODE % CODE\n=begin\n" +
		"HIDDEN\n=end\nmatch /HIDDEN'/, \"#{f(\"HIDDEN\")}\", CODE\nclass << CODE",
	"a.exs":    "CODE ~r/HIDDEN\"/ ?\" CODE \"\"\"\nHIDDEN\"\n\"\"\" ~s(HIDDEN) CODE # HIDDEN",
	"a.xml":    "<CODE a=\"HIDDEN\"><!-- HIDDEN\n--><CODE>",
	".rspec":   "<%# HIDDEN %>\n--CODE",
	"a.gradle": "CODE '''HIDDEN\n'HIDDEN''' CODE",
}

func TestMaskingHidesOnlyCommentsAndStrings(t *testing.T) {
	for name, sample := range maskSamples {
		for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
			code := NewSource(name, []byte(text)).Code
			if len(code) != len(text) || strings.Contains(code, "HIDDEN") ||
				strings.Count(code, "CODE") != strings.Count(text, "CODE") {
				t.Errorf("%s:\n%s\nwas masked as\n%s", name, text, code)
			}
		}
	}
}

func TestBlocksIgnoreBracketsAndIndentsInStrings(t *testing.T) {
	const test = "def test(\n  a,\n):\n    s = '''\nx )\n'''\n# note\n\n    f(s,\n1) \\\n+ 2\n"
	s := NewSource("a.py", []byte(test+"\n# next\ndef other(): pass\n"))
	if got := s.Text[:s.blockEnd(0)]; got != test {
		t.Errorf("the block is %q", got)
	}
	open, closer := strings.Index(test, "("), strings.Index(test, "):")
	if s.Close(open) != closer || s.Enclosing(closer) != open || s.Close(0) != -1 || s.Enclosing(open) != -1 {
		t.Errorf("Close gave %d and Enclosing %d, want %d and %d", s.Close(open), s.Enclosing(closer), closer, open)
	}
	if s.Line(closer) != 3 || s.Offset(3) != closer {
		t.Errorf("offset %d is on line %d, and line 3 starts at %d", closer, s.Line(closer), s.Offset(3))
	}
}

func TestStringAt(t *testing.T) {
	s := NewSource("a.js", []byte(`it('it\'s "a"', f) // 'b'`))
	if value, end, ok := s.StringAt(3); !ok || value != `it's "a"` || s.Text[end] != ',' {
		t.Errorf("got %q, %d, %v", value, end, ok)
	}
	if value, _, ok := s.StringAt(strings.Index(s.Text, "'b'")); ok {
		t.Errorf("read %q from a comment", value)
	}
}

func BenchmarkNewSource(b *testing.B) {
	content := []byte(strings.Repeat(maskSamples["a.py"]+"\n", 10000))
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		NewSource("a.py", content)
	}
}
