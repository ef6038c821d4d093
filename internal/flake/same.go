package flake

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Same reports whether a and b could be one test: nothing known about one
// disagrees with the other. It is symmetric, but not transitive: a bare name
// is the Same as each of two namesakes, and so is a path or package that ends
// as theirs do. Whatever excuses a failure or counts a pass asks runner.Matcher.
func Same(a, b Test) bool {
	if Key(a) != Key(b) || a.Name == "" || b.Name == "" {
		return false
	}
	return agree(NamingOf(a.Runner).Family, NamingOf(b.Runner).Family) && agree(a.Params, b.Params) &&
		sameSource(a, b) && sameTitle(a, b)
}

// Key is a coarse index, the last word of the name: Same tests always share it.
func Key(t Test) string {
	name := strings.TrimRightFunc(t.Name, notWord)
	return strings.ToLower(name[len(strings.TrimRightFunc(name, func(r rune) bool { return !notWord(r) })):])
}

func notWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Merge returns the fuller knowledge of two Same tests. What was found in the
// repository wins, and then a. ID is kept only while it still says everything.
func Merge(a, b Test) Test {
	if b.Resolved && !a.Resolved {
		a, b = b, a
	}
	a, b = withoutModule(a, b), withoutModule(b, a)
	m := a
	if !a.Resolved {
		if fullerTitle(b, a) {
			m.Suite, m.Name = b.Suite, b.Name
		}
		if a.File == "" || fullerFile(b.File, a.File) {
			m.File = b.File
		}
		if len(b.Package) > len(a.Package) {
			m.Package = b.Package
		}
	}
	m.Package = cmp.Or(m.Package, b.Package)
	m.Runner = cmp.Or(a.Runner, b.Runner)
	if NamingOf(a.Runner).Entries && !a.Resolved {
		m.Runner = cmp.Or(b.Runner, a.Runner)
	}
	m.Line = cmp.Or(a.Line, b.Line)
	m.Params = cmp.Or(a.Params, b.Params)
	m.Wrapper = cmp.Or(a.Wrapper, b.Wrapper)
	m.Target = cmp.Or(a.Target, b.Target)
	if kept := sameNotation(m, a) && a.ID != ""; !kept && (sameNotation(m, b) || len(b.ID) > len(a.ID)) {
		m.ID = b.ID
	}
	return m
}

// withoutModule takes other's module out of t's Suite. A name that comes
// with no file, as "test_io.test_read" does, cannot tell a module from a class.
func withoutModule(t, other Test) Test {
	if t.File != "" || t.Package != "" || !isModule(other, path.Ext(other.File)) {
		return t
	}
	for n := len(t.Suite); n > 0; n-- {
		if namesModule(Test{Suite: t.Suite[:n]}, other) {
			t.ID, t.Suite = "", append([]string(nil), t.Suite[n:]...)
			break
		}
	}
	return t
}

func sameNotation(a, b Test) bool {
	samePlace := a.Runner == b.Runner && a.File == b.File && a.Package == b.Package
	return samePlace && slices.Equal(a.Suite, b.Suite) && a.Name == b.Name && a.Params == b.Params
}

// fullerTitle prefers the longer title, and of two alike the one split into parts.
func fullerTitle(a, b Test) bool {
	return cmp.Or(cmp.Compare(len(title(a)), len(title(b))), cmp.Compare(len(a.Suite), len(b.Suite))) > 0
}

// fullerFile prefers a relative path to an absolute one, and then the longer.
func fullerFile(a, b string) bool {
	return a != "" && !isAbsolute(a) && (isAbsolute(b) || len(a) > len(b))
}

func agree(a, b string) bool { return a == "" || b == "" || a == b }

func isAbsolute(file string) bool {
	return strings.HasPrefix(file, "/") || len(file) > 2 && file[1] == ':'
}

func sameFile(a, b Test) bool {
	if agree(a.File, b.File) {
		return true
	}
	if a.Resolved && b.Resolved {
		return false
	}
	x, y := fileParts(a.File), fileParts(b.File)
	if isAbsolute(a.File) && isAbsolute(b.File) {
		// Two machines' checkouts share only the end of the path.
		const folderAndName = 2
		x = x[max(0, len(x)-folderAndName):]
	}
	return endsAlike(x, y)
}

// PathsDiffer reports whether two names give folders, and each path could be another file's from the repository's root.
func PathsDiffer(a, b Test) bool {
	fromRoot := func(file string) bool { return !isAbsolute(file) && len(fileParts(file)) > 1 }
	return fromRoot(a.File) && fromRoot(b.File) && !slices.Equal(fileParts(a.File), fileParts(b.File))
}

func fileParts(file string) []string {
	parts := strings.Split(path.Clean(strings.ReplaceAll(file, `\`, "/")), "/")
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == ".." })
}

func sameSource(a, b Test) bool {
	return sameFile(a, b) && (agree(a.Package, b.Package) || endsAlike(Qualifiers(a.Package), Qualifiers(b.Package)))
}

// Qualifiers splits names at every separator that languages put between scopes.
func Qualifiers(names ...string) []string {
	return strings.FieldsFunc(strings.Join(names, "."), func(r rune) bool { return strings.ContainsRune(`./\:$+#`, r) })
}

// endsAlike reports whether the shorter list is the end of the longer.
func endsAlike(a, b []string) bool {
	n := min(len(a), len(b))
	return slices.Equal(a[len(a)-n:], b[len(b)-n:])
}

func bareName(t Test) string { return strings.TrimSuffix(t.Name, "()") }

func title(t Test) string {
	return strings.Join(append(slices.Clip(t.Suite), bareName(t)), " ")
}

func sameTitle(a, b Test) bool {
	if bareName(a) == bareName(b) {
		return sameSuite(a, b)
	}
	return title(a) == title(b) || splitDifferently(a, b) || joins(a, b) || joins(b, a)
}

// splitDifferently reports whether one name was split at a separator that stands inside a title, as in "count > 0".
func splitDifferently(a, b Test) bool {
	separator := NamingOf(a.Runner).Separator
	if separator == "" || a.Runner != b.Runner || len(a.Suite) == len(b.Suite) {
		return false
	}
	return strings.ReplaceAll(title(a), separator, " ") == strings.ReplaceAll(title(b), separator, " ")
}

func sameSuite(a, b Test) bool {
	switch {
	case len(a.Suite) == 0 && len(b.Suite) == 0, title(a) == title(b):
		return true
	case outlined(a) && outlined(b):
		return false
	case len(a.Suite) == 0:
		return !topLevel(a, b) || namesModule(b, a)
	case len(b.Suite) == 0:
		return !topLevel(b, a) || namesModule(a, b)
	}
	return endsAlike(a.Suite, b.Suite) || endsAlike(Qualifiers(a.Suite...), Qualifiers(b.Suite...))
}

// topLevel reports whether t's empty Suite means "none" and not "unknown".
// Some runners never write a test's file without its classes or groups.
func topLevel(t, other Test) bool {
	return outlined(t) || outlined(other) && t.File != "" && NamingOf(t.Runner).WritesSuite
}

// outlined reports whether a test has the Suite that its source gives it.
func outlined(t Test) bool { return t.Resolved && !NamingOf(t.Runner).Searched }

// namesModule reports whether what t took for a class is other's module, as in "test_io.test_read".
func namesModule(t, other Test) bool {
	module := Qualifiers(cmp.Or(other.Package, strings.TrimSuffix(other.File, path.Ext(other.File))))
	return !t.Resolved && len(module) > 0 && endsAlike(Qualifiers(t.Suite...), module)
}

// joins reports whether long's name holds short's along with the titles around it.
func joins(long, short Test) bool {
	if NamingOf(long.Runner).Entries && len(short.Suite) > 0 {
		return long.Name == strings.Join(short.Suite, "/")+"."+short.Name
	}
	if short.Resolved || NamingOf(long.Runner).Titles == Whole || NamingOf(short.Runner).Titles == Whole {
		return false
	}
	before, ok := strings.CutSuffix(title(long), " "+title(short))
	if !ok {
		return false
	}
	// Where the parts are known, a name cannot start inside one.
	for i := range long.Suite {
		if before == strings.Join(long.Suite[:i+1], " ") {
			return true
		}
	}
	return len(long.Suite) == 0 || NamingOf(long.Runner).Titles == LooselyJoined
}
