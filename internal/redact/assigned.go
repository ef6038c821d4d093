package redact

import (
	"slices"
	"strings"
)

// kind is what a name says of its value.
type kind int

const (
	harmless kind = iota
	// A password may be any word, while "token" and "secret" are also words in errors.
	password
	credential
	// header holds a scheme, and then a credential.
	header
)

const (
	longestKey   = 32
	longestValue = 4096
)

// kindOf goes by the end of a name, which stands between before and its value.
func kindOf(key, before string) kind {
	key = strings.ToLower(key)
	switch {
	case hasAnySuffix(key, "password", "passwd", "passphrase", "pwd", "_pass", "-pass"):
		return password
	case strings.HasSuffix(key, "authorization"):
		return header
	case hasAnySuffix(key, "token", "secret", "credential", "credentials", "cookie", "_auth", "secret_key_base"):
		return credential
	case slices.Contains([]string{"key", "sig", "signature", "x-amz-signature", "x-goog-signature", "jwt"}, key):
		if hasAnySuffix(before, "?", "&", "&amp;") {
			return credential
		}
	case strings.HasSuffix(key, "key"):
		owner := strings.TrimRight(strings.TrimSuffix(key, "key"), "_-.")
		if hasAnySuffix(owner, "api", "access", "secret", "private", "account", "signing", "encryption", "master") {
			return credential
		}
	}
	return harmless
}

// assigned finds the value of password=x, "token": "x", --api-key x or Bearer x.
func assigned(text string, at int) span {
	switch text[at] {
	case ':', '=':
		return afterSign(text, at)
	case '-':
		end := dashed.end(upTo(text, at+longestKey), at)
		if k := kindOf(text[at:end], ""); k != harmless && strings.HasPrefix(text[end:], " ") {
			return valueAt(text, end+1, k, false)
		}
	case 'B', 'b':
		if hasAnyPrefix(text[at:], "Bearer ", "bearer ") {
			return valueAt(text, at+len("Bearer "), credential, false)
		}
	}
	return span{}
}

var keyClosers = classOf(quotes + `\] `)

func afterSign(text string, at int) span {
	left := text[max(0, at-2*longestKey):at]
	end := keyClosers.start(left, len(left))
	start := dashed.start(left, end)
	if end-start < len("pwd") || hasAnyPrefix(text[at:], "==", "::", "://", "=~") {
		return span{}
	}
	k := kindOf(left[start:end], left[:start])
	if k == harmless {
		return span{}
	}
	sign := at + 1
	if hasAnyPrefix(text[at:], "=>", ":=") {
		sign++
	}
	from := blank.end(text, sign)
	// A sentence has "password: " too, but neither "password=" nor such a line to itself.
	lineStart := strings.TrimRight(left[:start], " \t")
	ownLine := (lineStart == "" || strings.HasSuffix(lineStart, "\n")) && endsLine(text, from)
	return valueAt(text, from, k, text[at] == '=' && from == sign || k == password && ownLine)
}

func endsLine(text string, from int) bool {
	end := inWord.end(upTo(text, from+longestValue), from)
	return end == len(text) || text[end] == '\n' || text[end] == '\r'
}

// valueAt judges the value that starts at from. It is stated if nothing but a value could stand there.
func valueAt(text string, from int, k kind, stated bool) span {
	if k == header {
		from, stated = pastScheme(text, from)
	}
	s, quoted := extent(text, from)
	value, least := text[s.start:s.end], shortToken
	if k != credential {
		least = shortPassword
	}
	switch {
	case isPlaceholder(value), isPath(value), strings.HasPrefix(value, "--"):
		return span{}
	case len(value) >= longestValue-1:
		return span{s.start, inWord.end(text, s.end)}
	case generated(value, least), len(value) >= 2*longWord && !strings.ContainsAny(value, " ._("):
		return s
	case (stated || quoted) && (k != credential || len(value) >= least):
		return s
	}
	return span{}
}

var openers = classOf(quotes + `\[`)

func pastScheme(text string, from int) (next int, found bool) {
	start := openers.end(text, from)
	scheme, _, _ := strings.Cut(strings.ToLower(upTo(text[start:], longWord)), " ")
	known := slices.Contains([]string{"basic", "bearer", "token", "negotiate", "ntlm", "apikey", "bot"}, scheme)
	if known && strings.HasPrefix(text[min(len(text), start+len(scheme)):], " ") {
		return start + len(scheme) + 1, true
	}
	return from, false
}

// extent returns a value without its quotes, or the punctuation that follows it.
func extent(text string, from int) (s span, quoted bool) {
	for _, open := range []string{`"`, `'`, `\"`, `\'`, `b'`, `["`, `['`} {
		if strings.HasPrefix(text[from:], open) {
			return inQuotes(text, from+len(open), strings.TrimLeft(open, "b[")), true
		}
	}
	value := text[from:inWord.end(upTo(text, from+longestValue), from)]
	for i := range len(value) {
		// The next setting of an address or a connection string.
		if isSeparator := strings.IndexByte("&;,", value[i]) >= 0; isSeparator &&
			hasAnyPrefix(value[dotted.end(value, i+1):], "=", ":") {
			value = value[:i]
			break
		}
	}
	return span{from, from + len(strings.TrimRight(value, ".,;:)]}"))}, false
}

func inQuotes(text string, from int, closer string) span {
	end := from
	for text = upTo(text, from+longestValue); end < len(text) && text[end] != '\n'; end++ {
		if strings.HasPrefix(text[end:], closer) {
			return span{from, end}
		}
		if text[end] == '\\' {
			end++
		}
	}
	// The quote may have closed a string, as in "password=" + x. Or the text was cut.
	return span{from, inWord.end(text, from)}
}
