package kit

import (
	"errors"
	"regexp"
	"slices"

	"github.com/flaketender/flaketender/internal/list"
)

// MaxHeirReads is how many files are searched for a subclass, where reads cost.
const MaxHeirReads = 300

// MayHaveHeir reports whether a file besides src may derive from its class, asking derives about each that names it.
// It is true where they cannot all be read, since the skip for a class with heirs is right for one without.
func (p Project) MayHaveHeir(src *Source, class string, among *FileSet, derives func(*Source) bool) bool {
	files := list.Filter(p.In(among), func(file string) bool { return file != src.Path })
	return len(files) > MaxHeirReads && !ReadsAreFree(p.Tree) || slices.ContainsFunc(files, func(file string) bool {
		content, err := p.Tree.Read(file)
		return errors.Is(err, ErrLookup) || mayHold(content, class) && derives(NewSource(file, content))
	})
}

// Extended reports whether a class of src may have a subclass, there or among the files, in a language that writes
// "extends Base" or ": Base". A namesake's subclass counts too.
func (p Project) Extended(src *Source, class string, among *FileSet) bool {
	extends := regexp.MustCompile(`\b(?:class|object|record)\s[^{};]*?(?:\bextends|:)\s*(?:\w+\.)*` +
		regexp.QuoteMeta(class) + `[^\w.]`)
	derives := func(in *Source) bool { return extends.MatchString(in.Code) }
	return derives(src) || p.MayHaveHeir(src, class, among, derives)
}
