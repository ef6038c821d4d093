package phrase

import (
	"regexp"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for _, c := range []struct{ patterns, sentence, want string }{
		{"a b|c", "x a c a b a", "a c,a b"},
		{"a b? c", "a c a b c a b b c", "a c,a b c"},
		{"a b? b", "a b", "a b"},
		{"a ~2 c", "a c a x y c a x y z c", "a c,a x y c"},
		{"^a; b $", "a a b b", "a,b"},
		{"@pet runs\n walks", "dog runs fish runs walks", "dog runs,walks"},
		{"a|\n\tb c", "a c b c a", "a c,b c"},
		{"a ~3 b", "a", ""},
	} {
		words := strings.Fields(c.sentence)
		var got []string
		for _, m := range Compile(map[string]string{"pet": "cat dog"}, []Rule[int]{{1, c.patterns}}).Find(words) {
			got = append(got, strings.Join(words[m.Start:m.End], " "))
		}
		if strings.Join(got, ",") != c.want {
			t.Errorf("%q in %q: got %q, want %q", c.patterns, c.sentence, got, c.want)
		}
	}
}

// FuzzFind holds a pattern to the regular expression that says the same, with a letter for each word.
func FuzzFind(f *testing.F) {
	f.Add("axcadb")
	set := Compile(map[string]string{"pet": "c d"}, []Rule[int]{{1, "a b? ~2 @pet|e b|f? ~1 a|b $"}})
	same := regexp.MustCompile(`(?s)ab?.{0,2}[cde][bf]?.?[ab]$`)
	f.Fuzz(func(t *testing.T, letters string) {
		if found := set.Find(strings.Split(letters, "")); (len(found) > 0) != same.MatchString(letters) {
			t.Errorf("got %v", found)
		}
	})
}
