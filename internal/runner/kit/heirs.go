package kit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
)

// maxLikelyHeirs is how many files are searched for a subclass, where reads cost.
const maxLikelyHeirs = 3

// Extended reports whether a class of src may have a subclass, there or among the files, in a language that writes
// "extends Base" or ": Base". A namesake's subclass counts too. Where reads cost, only files named alike are searched.
func (p Project) Extended(src *Source, class string, among *FileSet) bool {
	extends := regexp.MustCompile(`\b(?:class|object|record)\s[^{};]*?(?:\bextends|:)\s*(?:\w+\.)*` +
		regexp.QuoteMeta(class) + `[^\w.]`)
	files := list.Filter(p.In(among), func(file string) bool { return file != src.Path })
	if !ReadsAreFree(p.Tree) {
		subject := strings.TrimSuffix(strings.TrimSuffix(class, "s"), "Test")
		files = list.Filter(files, func(file string) bool { return strings.Contains(Stem(file), subject) })
		files = files[:min(len(files), maxLikelyHeirs)]
	}
	return extends.MatchString(src.Code) || slices.ContainsFunc(files, func(file string) bool {
		text := p.Text(file)
		return strings.Contains(text, class) && extends.MatchString(NewSource(file, []byte(text)).Code)
	})
}
