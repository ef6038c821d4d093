package templates

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/redact"
)

const (
	// maxBody leaves room for a marker under GitHub's 65,536 characters.
	maxBody = 60000
	// maxTitle is under GitHub's 256.
	maxTitle = 200
	maxSpan  = 300
	maxCell  = 80
	maxURL   = 500
	// maxCommand is long enough for any real command; a longer one is left out, as a cut one would not run.
	maxCommand = 2000
)

// clip cuts text to at most limit characters.
func clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// oneLine drops secrets, and the characters that could end a line or hide text.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(redact.Text(strings.ToValidUTF8(text, "?")), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// backticks returns a run of at least minimum backticks that is longer than any in text.
func backticks(text string, minimum int) string {
	longest, run := 0, 0
	for _, r := range text {
		if r != '`' {
			run = 0
			continue
		}
		run++
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(minimum, longest+1))
}

// code shows untrusted text in a code span, where it makes no mention, link or HTML.
func code(text string) string {
	text = clip(oneLine(text), maxSpan)
	if text == "" {
		return ""
	}
	ticks := backticks(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// fence shows commands in a block that none of them can end.
func fence(language string, commands ...string) string {
	var lines []string
	for _, command := range commands {
		if command != "" && len(command) <= maxCommand {
			lines = append(lines, command)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return block(language, strings.Join(lines, "\n"))
}

func block(language, text string) string {
	// A command must still run, so only what is surely a secret goes.
	text = redact.Name(text)
	ticks := backticks(text, 3)
	return ticks + language + "\n" + strings.TrimRight(text, "\n") + "\n" + ticks
}

var (
	issuePath = regexp.MustCompile(`(?i)/(?:issues|pull|discussions)/\d`)
	reference = regexp.MustCompile(`(?i)(#|gh-|/(?:issues|pull)/)(\d)`)
	urlEscape = strings.NewReplacer("(", "%28", ")", "%29", "<", "%3C", ">", "%3E",
		" ", "%20", "`", "%60", `\`, "%5C", `"`, "%22", "|", "%7C")
)

// link makes a link with our own label. An address that is not plain HTTP, or
// that would leave a backlink, gives the label alone.
func link(label, address string) string {
	u, ok := webAddress(redact.Text(address))
	if !ok || len(address) > maxURL || issuePath.MatchString(u.Path) {
		return label
	}
	return ownLink(label, u.String())
}

// webAddress parses an address, and reports whether it is plain HTTP, with a host and no login.
func webAddress(address string) (*url.URL, bool) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, false
	}
	return u, (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
}

// ownLink links to the server's own pages, whose paths look like an issue's and leave no backlink.
func ownLink(label, address string) string {
	return "[" + label + "](" + urlEscape.Replace(address) + ")"
}

// defuse breaks issue references and mentions, for titles and pull requests:
// there "fixes #1" can close an issue, and code spans are not known to stop it.
func defuse(text string) string {
	const zeroWidthSpace = "\u200b"
	text = reference.ReplaceAllString(oneLine(text), "$1"+zeroWidthSpace+"$2")
	return strings.ReplaceAll(text, "@", "@"+zeroWidthSpace)
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>&#|~$]|://|(?i:www)\\.|^[-+]|^\\d+[.)]")

// plain shows a sentence of ours that may quote untrusted names.
func plain(text string) string {
	return markup.ReplaceAllStringFunc(defuse(clip(text, maxCommand)), func(m string) string {
		return m[:len(m)-1] + `\` + m[len(m)-1:]
	})
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string { return join("\n\n", parts...) }

// sentences joins the parts that are not empty.
func sentences(parts ...string) string { return join(" ", parts...) }

func join(separator string, parts ...string) string {
	return strings.Join(list.Filter(parts, func(part string) bool { return part != "" }), separator)
}

func details(summary, body string) string {
	if body == "" {
		return ""
	}
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n\n</details>"
}

// row is a line of a table, in which even a code span ends at a bar.
func row(cells ...string) string {
	return "| " + strings.Join(list.Map(cells, strings.NewReplacer("|", `\|`).Replace), " | ") + " |"
}

// captioned puts a line before a block, if there is one.
func captioned(caption, block string) string { return when(block != "", paragraphs(caption, block)) }

// series writes "a, b and c".
func series(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// some shows the first limit items, and says how many more there are.
func some[T any](items []T, limit int, show func(T) string) []string {
	shown := list.Map(list.First(items, limit), show)
	if len(items) > limit {
		shown = append(shown, fmt.Sprintf("%d more", len(items)-limit))
	}
	return shown
}

func plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func either(condition bool, yes, no string) string {
	return when(condition, yes) + when(!condition, no)
}
