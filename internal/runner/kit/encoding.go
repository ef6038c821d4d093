package kit

import (
	"bytes"

	textencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// encoding is how a file was saved, so that an edit can save it the same way.
type encoding struct {
	bom string
	// order is UTF-16 in one byte order. It is nil for UTF-8 and for any other encoding
	// that extends ASCII, whose bytes stay as they are.
	order textencoding.Encoding
}

var encodingsWithBOM = []encoding{
	{"\xef\xbb\xbf", nil},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

func encodingOf(content []byte) encoding {
	e, _ := First(encodingsWithBOM, func(e encoding) bool { return bytes.HasPrefix(content, []byte(e.bom)) })
	return e
}

func decode(content []byte) (string, encoding) {
	e := encodingOf(content)
	body := content[len(e.bom):]
	if e.order == nil {
		return string(body), e
	}
	if text, err := e.order.NewDecoder().Bytes(body); err == nil && bytes.Equal(e.encode(string(text)), content) {
		return string(text), e
	}
	// Broken UTF-16 stays as bytes, in which no test is found and nothing is lost.
	return string(content), encoding{}
}

// encode never returns nil, which in a Change would delete the file.
func (e encoding) encode(text string) []byte {
	if e.order != nil {
		text, _ = e.order.NewEncoder().String(text) // UTF-16 has every character.
	}
	return append([]byte{}, e.bom+text...)
}
