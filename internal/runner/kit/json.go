package kit

import (
	"encoding/json"
	"strconv"
	"strings"
)

// jsonMarkKey holds the mark in a JSON file, which has no comments.
const jsonMarkKey = "flaketender"

// JSONMember returns the spans of the member at a path of keys, and of its value.
func (s *Source) JSONMember(keys ...string) (member, value Span, ok bool) {
	value.From = s.SkipSpace(0)
	for _, key := range keys {
		if member, value, ok = s.member(value.From, key); !ok {
			break
		}
	}
	return member, value, ok
}

func (s *Source) member(open int, key string) (member, value Span, ok bool) {
	if !strings.HasPrefix(s.Code[open:], "{") {
		return member, value, false
	}
	for at := s.SkipSpace(open + 1); ; {
		name, end, ok := s.StringAt(at)
		colon := s.SkipSpace(end)
		if !ok || !strings.HasPrefix(s.Code[colon:], ":") {
			return member, value, false
		}
		value.From = s.SkipSpace(colon + 1)
		next := s.Next(value.From, len(s.Code), ",}")
		value.To = max(value.From, len(s.Before(next)))
		if name == key {
			return Span{at, value.To}, value, true
		}
		if !strings.HasPrefix(s.Code[next:], ",") {
			return member, value, false
		}
		at = s.SkipSpace(next + 1)
	}
}

// SetJSON sets the member at a path of keys to a JSON value, making the objects
// on the way, and is the whole of an edit. The mark is a member of the root.
func (e *Edit) SetJSON(value string, keys ...string) ([]Change, error) {
	s, m := e.source, e.mark
	if s.missing {
		s = NewSource(s.Path, []byte("{\n}\n"))
	}
	root := s.SkipSpace(0)
	if !json.Valid([]byte(s.Bare)) || s.Code[root] != '{' {
		return nil, Refusal(s.Path + " is not a JSON object")
	}
	if _, _, taken := s.JSONMember(jsonMarkKey); taken {
		return nil, Refusal(s.Path + " already has a " + strconv.Quote(jsonMarkKey) + " key")
	}
	open, depth := root, 0
	for ; depth < len(keys); depth++ {
		_, inner, ok := s.member(open, keys[depth])
		if !ok {
			break
		}
		if open = inner.From; depth == len(keys)-1 {
			m.was = inner.Of(s.Text)
			s = s.spliced([]Splice{{inner, value}})
		} else if s.Code[open] != '{' {
			return nil, Refusal(strconv.Quote(keys[depth]) + " in " + s.Path + " is not an object")
		}
	}
	if depth < len(keys) {
		for i := len(keys) - 1; i > depth; i-- {
			value = "{" + strconv.Quote(keys[i]) + ": " + value + "}"
		}
		s = s.withMember(open, keys[depth], value)
		m.skip = len(keys) - 1 - depth
	}
	// Here now is the path, and skip counts the objects that were made for it.
	m.now = strings.Join(keys, ".")
	return s.withMember(root, jsonMarkKey, `"`+m.String()+`"`).change(), nil
}

// withMember puts a member first in an object, spaced like the present first one.
func (s *Source) withMember(open int, key, value string) *Source {
	text := strconv.Quote(key) + ": " + value
	first := s.SkipSpace(open + 1)
	gap := s.Text[open+1 : len(s.Text)-len(strings.TrimLeft(s.Text[open+1:], " \t\r\n"))]
	if s.Code[first] != '}' {
		text += ","
	} else if strings.Contains(gap, "\n") {
		gap += "  "
	}
	return s.spliced([]Splice{{Span{open + 1, open + 1}, gap + text}})
}

// CutJSON is the splice that removes a member, with the space before it and its comma.
func (s *Source) CutJSON(member Span) Splice {
	member.From = len(strings.TrimRight(s.Text[:member.From], " \t\r\n"))
	if next := s.SkipSpace(member.To); strings.HasPrefix(s.Code[next:], ",") {
		member.To = next + 1
	} else if before := s.Before(member.From); strings.HasSuffix(before, ",") {
		member.From = len(before) - 1
	}
	return Splice{Span: member}
}

// placedInJSON finds the edit that SetJSON made.
func (s *Source) placedInJSON() []placed {
	comment, value, found := s.JSONMember(jsonMarkKey)
	text, _, _ := s.StringAt(value.From)
	m, ok := parseMarkComment(text)
	if !found || !ok {
		return nil
	}
	code, _, ok := s.JSONMember(strings.Split(m.now, ".")...)
	if !ok {
		return nil
	}
	return []placed{{markComment: m, comment: comment, code: code}}
}

func (s *Source) undoJSON(p placed) []Change {
	s = s.spliced([]Splice{s.CutJSON(p.comment)})
	keys := strings.Split(p.now, ".")
	member, value, _ := s.JSONMember(keys...)
	if p.was != "" {
		return s.spliced([]Splice{{value, p.was}}).change()
	}
	s = s.spliced([]Splice{s.CutJSON(member)})
	empty := func(code string) bool { return strings.Trim(code, "{} \t\r\n") == "" }
	for made := 1; made <= p.skip && made < len(keys); made++ {
		if member, value, ok := s.JSONMember(keys[:len(keys)-made]...); ok && empty(value.Of(s.Code)) {
			s = s.spliced([]Splice{s.CutJSON(member)})
		}
	}
	if p.created && empty(s.Code) {
		return []Change{{Path: s.Path}}
	}
	return s.change()
}
