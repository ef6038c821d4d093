package kit

import (
	"fmt"
	"hash/crc32"
	"net/url"
	"strconv"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
)

// markPrefix opens every mark. Marks live on in users' source, so what
// version 1 means (docs/contributing/formats.md) must never change.
const markPrefix = "flaketender:v1 "

// importKind stands where a remedy would, on an import that remedies share.
const importKind = "import"

// markComment is the comment that says what an edit was, and so how to undo it.
type markComment struct {
	kind, seed, url string
	// sum is the checksum of the inserted code. It is empty for a replacement.
	sum string
	// was became now. skip counts the earlier places on the line that also read as now.
	was, now string
	skip     int
	// name is what an import binds, and uses how often the file said it before.
	name string
	uses int
	// created is true if the edit made the file.
	created bool
	// above and below count the blank lines that came with inserted code.
	above, below int
	// test is the checksum of a key that says which test the code is for.
	test string
}

func (m markComment) remedy() flake.Remedy { return flake.Remedy(m.kind) }

func (m markComment) String() string {
	fields := []string{markPrefix + m.kind}
	add := func(key, value string) {
		if value != "" && value != "0" || key == "seed" && value != "" {
			fields = append(fields, key+"="+escape(value))
		}
	}
	add("seed", m.seed)
	add("name", m.name)
	add("uses", strconv.Itoa(m.uses))
	add("sum", m.sum)
	if m.sum == "" && m.kind != importKind {
		fields = append(fields, "was="+escape(m.was), "now="+escape(m.now))
	}
	add("skip", strconv.Itoa(m.skip))
	add("above", strconv.Itoa(m.above))
	add("below", strconv.Itoa(m.below))
	add("for", m.test)
	if m.created {
		fields = append(fields, "created")
	}
	if m.url != "" {
		fields = append(fields, escape(m.url))
	}
	return strings.Join(fields, " ")
}

// parseMarkComment reads a comment's text. Fields that it does not know are passed over.
func parseMarkComment(comment string) (markComment, bool) {
	rest, ok := strings.CutPrefix(strings.TrimSpace(comment), markPrefix)
	fields := strings.Fields(rest)
	if !ok || len(fields) == 0 {
		return markComment{}, false
	}
	m := markComment{kind: fields[0]}
	texts := map[string]*string{
		"seed": &m.seed, "name": &m.name, "sum": &m.sum, "was": &m.was, "now": &m.now, "for": &m.test,
	}
	numbers := map[string]*int{"uses": &m.uses, "skip": &m.skip, "above": &m.above, "below": &m.below}
	for _, field := range fields[1:] {
		field, err := url.QueryUnescape(field)
		if err != nil {
			return markComment{}, false
		}
		switch key, value, _ := strings.Cut(field, "="); {
		case texts[key] != nil:
			*texts[key] = value
		case numbers[key] != nil:
			*numbers[key], _ = strconv.Atoi(value)
		case key == "created":
			m.created = true
		case plainURL().MatchString(field):
			m.url = field
		}
	}
	known := m.remedy() == flake.Pin || m.remedy() == flake.Quarantine
	return m, m.kind == importKind || known && (m.sum != "" || m.now != "")
}

// escape is URL query encoding, kept to what could end a field, a JSON string or some language's comment.
func escape(value string) string {
	var out strings.Builder
	for i := range len(value) {
		switch c := value[i]; {
		case c == ' ':
			out.WriteByte('+')
		case c < ' ', c > '~', strings.IndexByte(`%+"\*<>?`, c) >= 0, strings.HasSuffix(value[:i+1], "--"):
			fmt.Fprintf(&out, "%%%02X", c)
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// checksum covers only the words of masked code, so it outlasts a formatter's
// spaces, quotes and commas, and a reworded message.
func checksum(code string) string { return Digest(string(list.Filter([]byte(code), isWordByte))) }

// Digest is six hexadecimal digits that stand for a text.
func Digest(text string) string { return fmt.Sprintf("%06x", crc32.ChecksumIEEE([]byte(text))>>8) }
