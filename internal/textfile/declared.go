package textfile

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"
)

const maxDeclaration = 256

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*<\?xml[^>]*?encoding\s*=\s*["']([^"']+)[^>]*>`)
})

// declared decodes text that has no byte order mark, as its XML declaration says if it has one.
type declared struct{ decoder transform.Transformer }

func (d *declared) Reset() { d.decoder = nil }

func (d *declared) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	skip := 0
	if d.decoder == nil {
		head := src[:min(len(src), maxDeclaration)]
		start := bytes.TrimSpace(head)
		mayDeclare := len(start) == 0 || start[0] == '<' && !bytes.Contains(start, []byte(">"))
		if mayDeclare && !atEOF && len(head) < maxDeclaration {
			return 0, 0, transform.ErrShortSrc
		}
		d.decoder, skip = decoderFor(head)
	}
	written, read, err = d.decoder.Transform(dst, src[skip:], atEOF)
	return written, skip + read, err
}

// decoderFor also gives the length of a declaration that decoding makes untrue, to be left out.
func decoderFor(head []byte) (transform.Transformer, int) {
	m := declaration().FindSubmatch(head)
	if m == nil {
		return transform.Nop, 0
	}
	label := strings.ToLower(string(m[1]))
	encoding, err := htmlindex.Get(label)
	// A declaration that reads as ASCII is not in UTF-16, whatever it says: the file was saved again.
	name, _ := htmlindex.Name(encoding)
	if err != nil || strings.HasPrefix(name, "utf-") || strings.Contains(label, "ascii") {
		return transform.Nop, 0
	}
	return encoding.NewDecoder(), len(m[0])
}
