package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const standardLibrary = `
_thread abc aifc annotationlib argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii
bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall
compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime
dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput
fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac
html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale
logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis
nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes
pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data
pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve
shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse
ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile
telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc
tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg
winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`

// importSection is a group of imports, in the order that isort and ruff give them.
type importSection int

const (
	future importSection = iota
	standard
	thirdParty
	firstParty
)

// importLine is an import statement, by what it is sorted on.
type importLine struct {
	kit.Span
	section importSection
	isFrom  bool
	module  string
}

var importHead = kit.Lazy(`^(import|from)\s+([^\s,;]*)`)

func readImport(p kit.Project, file, statement string) (line importLine) {
	if m := importHead().FindStringSubmatch(statement); m != nil {
		line.isFrom, line.module = m[1] == "from", m[2]
	}
	top, _, _ := strings.Cut(line.module, ".")
	isIn := func(dir string) bool {
		return p.HasNear(path.Join(projectDir(p, file), "x"), path.Join(dir, top+".py"), path.Join(dir, top, "*.py"))
	}
	switch {
	case top == "__future__":
		line.section = future
	case slices.Contains(strings.Fields(standardLibrary), top):
		line.section = standard
	case top == "" || isIn("") || isIn("src"):
		line.section = firstParty
	default:
		line.section = thirdParty
	}
	return line
}

func (s style) compareImports(a, b importLine) int {
	byName := strings.Compare(strings.ToLower(a.module), strings.ToLower(b.module))
	switch {
	case a.isFrom == b.isFrom:
		return byName
	case s.byName && byName != 0:
		return byName
	case a.isFrom:
		return 1
	}
	return -1
}

// openingImports returns the imports that come before any other code.
func (m *module) openingImports() []kit.Span {
	end := m.afterImports()
	return list.Filter(m.imports, func(span kit.Span) bool { return span.From < end })
}

// addImport puts an import where a sorter would, in a group of its own if it is the first of its section.
func (m *module) addImport(p kit.Project, edit *kit.Edit, name, statement string) {
	added, look := readImport(p, m.Path, statement), styleOf(p, m.Source)
	var before, after importLine
	for _, span := range m.openingImports() {
		line := readImport(p, m.Path, span.Of(m.Code))
		if line.Span = span; cmp.Or(cmp.Compare(line.section, added.section), look.compareImports(line, added)) > 0 {
			after = line
			break
		}
		before = line
	}
	switch {
	case before.To > 0 && before.section == added.section:
		edit.Import(m.StatementEnd(before.From), name, statement)
	case after.To > 0 && after.section == added.section:
		edit.Import(m.AboveComments(after.From), name, statement)
	case before.To > 0:
		edit.Import(m.StatementEnd(before.From), name, "\n"+statement)
	case after.To > 0:
		edit.Import(m.AboveComments(after.From), name, statement+"\n")
	default:
		m.addFirstImport(edit, name, statement)
	}
}

func (m *module) addFirstImport(edit *kit.Edit, name, statement string) {
	switch first := m.SkipSpace(0); {
	case first == len(m.Code):
		edit.Import(first, name, statement)
	case docstringStart().MatchString(m.Code[first:]):
		edit.Import(m.StatementEnd(first), name, "\n"+statement)
	case m.definesAt(first):
		edit.Import(m.AboveComments(first), name, statement+"\n\n")
	default:
		edit.Import(m.AboveComments(first), name, statement+"\n")
	}
}

// definesAt reports whether a def or a class starts at an offset. Formatters set those apart.
func (m *module) definesAt(at int) bool {
	return m.Code[at] == '@' || definitionStart().MatchString(m.Code[at:])
}

// use returns what the file calls a module at an offset, and imports it if need be.
func (m *module) use(p kit.Project, edit *kit.Edit, name string, at int) string {
	if alias := m.alias(name, at); alias != "" {
		return alias
	}
	m.addImport(p, edit, name, "import "+name)
	return name
}
