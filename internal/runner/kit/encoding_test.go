package kit

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestDecodeReadsWhatAMarkSays(t *testing.T) {
	for saved, want := range map[string]string{
		"\xef\xbb\xbfé": "é", "\xff\xfe\xe9\x00\x3d\xd8\x00\xde": "é😀", "\xfe\xff\x00\xe9": "é", "caf\xe9": "caf\xe9",
	} {
		if got, _ := decode([]byte(saved)); got != want {
			t.Errorf("%q: got %q, want %q", saved, got, want)
		}
	}
}

// The pieces make marks, Latin-1, lone surrogates and UTF-16 of an odd length.
func TestAnyBytesAreSavedAsTheyWereRead(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"\xff\xfe", "\xfe\xff", "\xef\xbb\xbf", "a", "a\x00", "\xe9", "\x3d\xd8", "\x00\xde", "\xfd\xff", "\r\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		content := []byte{}
		for _, p := range rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces") {
			content = append(content, p...)
		}
		text, saved := decode(content)
		if got := saved.encode(text); got == nil || !bytes.Equal(got, content) {
			t.Fatalf("%q became %q", content, got)
		}
	})
}
