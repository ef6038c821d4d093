package triage

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// MaxFileBytes is the size of the largest thread file.
const MaxFileBytes = 16 << 20

const exportHint = "`gh issue view N --json title,body,comments` writes a thread"

// ParseFile reads a thread from the JSON of `gh issue view`, from text with
// the title first and [login] lines between posts, or from a bare log.
func ParseFile(data []byte) (Thread, error) {
	if len(data) > MaxFileBytes {
		return Thread{}, fmt.Errorf("a thread may have at most %d MiB; `flaketender results` reads a log of any size",
			MaxFileBytes>>20)
	}
	text := textfile.Decode(data)
	trimmed := strings.TrimSpace(text)
	first, rest, _ := strings.Cut(trimmed, "\n")
	if rest = strings.TrimSpace(strings.TrimSuffix(rest, "```")); wrapsExport(first, rest) {
		return parseJSON("\n" + rest)
	}
	switch {
	case trimmed == "":
		return Thread{}, errors.New("it is empty; " + exportHint)
	case strings.Contains(first, "\x00"):
		return Thread{}, errors.New("it is not text; " + exportHint)
	case strings.HasPrefix(trimmed, "[") && strings.HasPrefix(strings.TrimSpace(trimmed[1:]), "{") &&
		json.Valid([]byte(trimmed)):
		return Thread{}, errors.New("it is a list, not one issue; " + exportHint)
	case strings.HasPrefix(trimmed, "{") && !strings.Contains(first, `"Action":`):
		return parseJSON(trimmed)
	}
	return parseText(trimmed), nil
}

// wrapsExport is true for gh's JSON under a fence, a comment or the command that printed it.
func wrapsExport(first, rest string) bool {
	object := strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}")
	export := object && strings.Contains(rest, `"title"`) && strings.Contains(rest, `"body"`)
	return export && kit.HasPrefix(first, "```", "//", "#", "$ ", "gh ")
}

// nameField is a user or a label, as an object or as its name alone.
type nameField struct{ Login, Name string }

func (n *nameField) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &n.Login)
	}
	type object nameField
	return json.Unmarshal(data, (*object)(n))
}

func (n nameField) String() string { return cmp.Or(n.Login, n.Name) }

// jsonPost has the fields of gh's export, and the REST API's names for them.
type jsonPost struct {
	Body         *string
	Author, User nameField
	CreatedAt    string
	Created      string `json:"created_at"`
}

func (p jsonPost) post() Post {
	post := Post{Author: cmp.Or(p.Author.String(), p.User.String())}
	if p.Body != nil {
		post.Body = *p.Body
	}
	post.Time, _ = time.Parse(time.RFC3339, cmp.Or(p.CreatedAt, p.Created)) // The time is optional.
	return post
}

func parseJSON(text string) (Thread, error) {
	var issue struct {
		jsonPost
		Title   *string
		URL     string
		HTMLURL string `json:"html_url"`
		Labels  []nameField
		// Comments is a count in the REST API.
		Comments json.RawMessage
	}
	var comments []jsonPost
	err := json.Unmarshal([]byte(text), &issue)
	if err == nil && len(issue.Comments) > 0 && !digits(string(issue.Comments)) {
		err = json.Unmarshal(issue.Comments, &comments)
	}
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(head(text, int(syntaxErr.Offset)), "\n")
		return Thread{}, fmt.Errorf("line %d is not valid JSON (%w); %s", line, err, exportHint)
	} else if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Thread{}, fmt.Errorf("%s cannot be a JSON %s; %s",
			cmp.Or(typeErr.Field, "comments"), typeErr.Value, exportHint)
	} else if err != nil || issue.Title == nil && issue.Body == nil {
		return Thread{}, errors.New("the JSON has no title and no body; " + exportHint)
	}
	thread := Thread{Posts: []Post{issue.post()}}
	if issue.Title != nil {
		thread.Title = *issue.Title
	}
	if at, ok := ParseIssueURL(cmp.Or(issue.HTMLURL, issue.URL)); ok {
		thread.Repo = at.Owner + "/" + at.Name
	}
	for _, label := range issue.Labels {
		thread.Labels = append(thread.Labels, label.String())
	}
	for _, comment := range comments {
		thread.Posts = append(thread.Posts, comment.post())
	}
	return thread, nil
}

// IssueURL is the parts of an issue's address.
type IssueURL struct {
	Host, Owner, Name string
	Number            int
}

var issueURL = kit.Lazy(`^https?://([^/]+)/([\w.-]+)/([\w.-]+)/issues/(\d{1,9})/?(?:[?#].*)?$`)

// ParseIssueURL reads an address such as https://github.com/owner/name/issues/1.
func ParseIssueURL(address string) (IssueURL, bool) {
	m := issueURL().FindStringSubmatch(address)
	if m == nil {
		return IssueURL{}, false
	}
	number, _ := strconv.Atoi(m[4])
	return IssueURL{Host: m[1], Owner: m[2], Name: m[3], Number: number}, true
}

var loginLine = kit.Lazy(`^\[([A-Za-z0-9][\w-]{0,38}(?:\[bot\])?)\]$`)

func parseText(text string) Thread {
	title, rest, _ := strings.Cut(text, "\n")
	var thread Thread
	var current Post
	start, at, fenced := 0, 0, false
	for line := range strings.Lines(rest) {
		trimmed := strings.TrimSpace(line)
		fenced = fenced != (strings.HasPrefix(trimmed, "```") && strings.Count(trimmed, "```") == 1)
		if author := loginOf(trimmed); author != "" && !fenced {
			current.Body = strings.Trim(rest[start:at], "\n")
			if current.Author != "" || strings.TrimSpace(current.Body) != "" {
				thread.Posts = append(thread.Posts, current)
			}
			current, start = Post{Author: author}, at+len(line)
		}
		at += len(line)
	}
	current.Body = strings.Trim(rest[start:], "\n")
	bare := current.Author == ""
	switch {
	case bare && opensLog(title) && !strings.Contains(strings.ToLower(title), "flak"):
		// A log has no title.
		title, current.Body = "", text
	case bare && rest != "" && rest[0] != '\n':
		// Its first line may belong to a log all the same.
		current.Body = text
	}
	thread.Title = strings.TrimSpace(strings.TrimPrefix(title, "# "))
	thread.Posts = append(thread.Posts, current)
	return thread
}

// opensLog reports whether a file's first line is output, or the command that made it, and so no title.
func opensLog(line string) bool {
	for r := range runner.All() {
		if r.Thread.Opens != nil && r.Thread.Opens(line) {
			return true
		}
	}
	return looksPrinted(line) || isCommand(line) || opensOutput(line) || countsTests().MatchString(line)
}

var opensOutput = kit.StartsWith("{", "```", "<?xml", "<testsuite", "> ", "##[", "::group::", "Running tests with")

var countsTests = kit.Lazy(`^[Rr]unning \d+ tests?\b|^[.FEsx*]{3,}$`)

// loginOf returns the login on a "[login]" line. Logs have such lines too.
func loginOf(line string) string {
	if !strings.HasPrefix(line, "[") {
		return ""
	}
	m := loginLine().FindStringSubmatch(line)
	const logTags = "info warn warning error debug trace fatal fail failed pass ok test it pipeline stdout stderr exec " +
		"junit x snip truncated"
	if m == nil || digits(m[1]) || oneOf(strings.ToLower(m[1]), logTags) {
		return ""
	}
	return m[1]
}
