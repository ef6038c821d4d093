package kit

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// encoding is how a file was saved, so that an edit can save it the same way.
type encoding struct {
	bom string
	// order is nil for UTF-8 and for any other encoding that extends ASCII.
	order binary.ByteOrder
}

func encodingOf(content []byte) encoding {
	for _, e := range []encoding{{"\xef\xbb\xbf", nil}, {"\xff\xfe", binary.LittleEndian}, {"\xfe\xff", binary.BigEndian}} {
		if bytes.HasPrefix(content, []byte(e.bom)) {
			return e
		}
	}
	return encoding{}
}

func decode(content []byte) (string, encoding) {
	e := encodingOf(content)
	body := content[len(e.bom):]
	if e.order == nil {
		return string(body), e
	}
	units := make([]uint16, len(body)/2)
	for i := range units {
		units[i] = e.order.Uint16(body[2*i:])
	}
	if text := string(utf16.Decode(units)); bytes.Equal(e.encode(text), content) {
		return text, e
	}
	// Broken UTF-16 stays as bytes, in which no test is found and nothing is lost.
	return string(content), encoding{}
}

// encode never returns nil, which in a Change would delete the file.
func (e encoding) encode(text string) []byte {
	content := append([]byte{}, e.bom...)
	if e.order == nil {
		return append(content, text...)
	}
	var pair [2]byte
	for _, unit := range utf16.Encode([]rune(text)) {
		e.order.PutUint16(pair[:], unit)
		content = append(content, pair[:]...)
	}
	return content
}
