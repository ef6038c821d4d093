package redact

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

const (
	// shortestValue is the least that is masked of a value, or of an end of one that was cut.
	shortestValue = 4
	// fragment is the least that is masked of a value's middle.
	fragment = 12
)

// Values are secrets that are known, and so need no shape.
type Values []string

// commonValues are what throw-away services are given. To mask them would only garble messages.
var commonValues = strings.Fields("admin dummy example guest mysql pass password postgres redis root secret test")

// FromEnvironment takes NAME=value pairs. It keeps the values of the variables that are named like secrets or are
// among declared, and the secrets that other values hold.
func FromEnvironment(environ, declared []string) (values Values) {
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		value = strings.TrimSpace(value)
		common := slices.Contains(commonValues, strings.ToLower(value))
		if slices.Contains(declared, name) || secretName(name) && !common && !isPath(value) {
			values = values.with(value)
		}
		replace(value, anySecret, func(secret string) string {
			if !slices.Contains(commonValues, secret) {
				values = values.with(secret)
			}
			return mask
		})
	}
	return values
}

func secretName(name string) bool {
	words := strings.Split(strings.ToLower(name), "_")
	// These say where a secret is or whose it is, or are none.
	ends := strings.Fields("file path dir sock user username name seed")
	if name == "PWD" || name == "OLDPWD" || slices.Contains(ends, words[len(words)-1]) {
		return false
	}
	telling := strings.Fields("key pass pat auth dsn webhook secrets")
	return slices.ContainsFunc(words, func(word string) bool {
		return kindOf(word, "") != harmless || slices.Contains(telling, word)
	})
}

// with adds a value in the forms in which a message may have it.
func (v Values) with(value string) Values {
	if len(value) < shortestValue || isPlaceholder(value) && value[0] != '{' {
		return v
	}
	decoded, err := url.PathUnescape(value)
	if err != nil {
		decoded = value
	}
	for _, form := range []string{
		value, decoded, strings.Join(strings.Fields(value), " "), url.QueryEscape(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)),
	} {
		if len(form) >= shortestValue && !slices.Contains(v, form) {
			v = append(v, form)
		}
	}
	return v
}

// Text masks the values in a short text, and also what is left of one that was cut, wrapped or escaped.
func (v Values) Text(text string) string {
	hidden := make([]bool, len(text))
	for _, value := range v {
		for start := range len(text) {
			for i := range partAt(text, start, value) {
				hidden[start+i] = true
			}
		}
	}
	var out strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			out.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			out.WriteString(mask)
		}
	}
	return strings.ToValidUTF8(out.String(), "")
}

// partAt returns how many bytes from start on are part of a value.
func partAt(text string, start int, value string) int {
	rest := text[start:]
	if len(rest) >= fragment && strings.Contains(value, rest[:fragment]) {
		return fragment
	}
	n := 0
	for n < min(len(rest), len(value)) && rest[n] == value[n] {
		n++
	}
	if n == len(value) || n >= shortestValue && ellipsis(rest[n:]) > 0 {
		return n
	}
	if hasAnySuffix(text[:start], "...", "…") {
		for n = min(fragment, len(rest)); n >= shortestValue; n-- {
			if strings.HasSuffix(value, rest[:n]) {
				return n
			}
		}
	}
	return 0
}
