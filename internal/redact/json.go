package redact

import (
	"bytes"
	"encoding/json"
	"slices"
)

// nameKeys are the JSON keys under which tests are named, alone or inside a command or key that was built for them.
var nameKeys = []string{
	"id", "name", "suite", "params", "file", "package", "target", "test", "polluters", "needs",
	"key", "keys", "repro_key", "replay", "repeat", "powershell",
}

// JSON masks every string in a document: with Name where it names a test, and else with Text.
// It keeps every other byte, and returns data itself if there is nothing to mask.
func JSON(data []byte) []byte {
	var out []byte
	done, naming := 0, false
	for s := nextString(data, 0); s.end > 0; s = nextString(data, s.end) {
		literal, hide := data[s.start:s.end], Text
		if bytes.HasPrefix(bytes.TrimLeft(data[s.end:], spaces), []byte(":")) {
			naming = slices.Contains(nameKeys, string(literal[1:len(literal)-1]))
		} else if naming {
			hide = Name
		}
		if masked := maskLiteral(literal, hide); masked != nil {
			out, done = append(append(out, data[done:s.start]...), masked...), s.end
		}
	}
	if out == nil {
		return data
	}
	return append(out, data[done:]...)
}

func nextString(data []byte, from int) span {
	start := bytes.IndexByte(data[from:], '"')
	if start < 0 {
		return span{}
	}
	for i := from + start + 1; i < len(data); i++ {
		switch data[i] {
		case '\\':
			i++
		case '"':
			return span{from + start, i + 1}
		}
	}
	return span{}
}

// maskLiteral returns nil if nothing changes.
func maskLiteral(literal []byte, hide func(string) string) []byte {
	if !mayHold(literal) {
		return nil
	}
	text := string(literal[1 : len(literal)-1])
	if bytes.IndexByte(literal, '\\') >= 0 {
		var unescaped string
		if json.Unmarshal(literal, &unescaped) != nil {
			return nil
		}
		text = unescaped
	}
	masked := hide(text)
	if masked == text {
		return nil
	}
	encoded, _ := json.Marshal(masked) // A string always encodes.
	return encoded
}

// mayHold spares copying most strings.
func mayHold(literal []byte) bool {
	for i := range len(literal) - 1 {
		if starts[literal[i]][literal[i+1]] || literal[i] == '\\' {
			return true
		}
	}
	return false
}
