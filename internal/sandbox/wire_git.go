package sandbox

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

type wireObject struct {
	Type    string `json:"type,omitzero"`
	SHA     string `json:"sha"`
	URL     string `json:"url"`
	HTMLURL string `json:"html_url,omitzero"`
	NodeID  string `json:"node_id"`
}

// wireObject takes "blob", "tree" or "commit".
func (r *Repo) wireObject(kind, sha string) wireObject {
	return wireObject{kind, sha, r.apiURL() + "/git/" + kind + "s/" + sha,
		r.htmlURL() + "/" + kind + "/" + sha, "G_" + sha}
}

type wirePerson struct {
	Name     string    `json:"name"`
	Email    string    `json:"email"`
	Username string    `json:"username,omitzero"`
	Date     time.Time `json:"date,omitzero"`
}

type wireGitCommit struct {
	wireObject
	Message      string       `json:"message"`
	Author       wirePerson   `json:"author"`
	Committer    wirePerson   `json:"committer"`
	Tree         wireObject   `json:"tree"`
	Parents      []wireObject `json:"parents"`
	CommentCount int          `json:"comment_count"`
	Verification struct {
		Verified   bool    `json:"verified"`
		Reason     string  `json:"reason"`
		Signature  *string `json:"signature"`
		Payload    *string `json:"payload"`
		VerifiedAt *string `json:"verified_at"`
	} `json:"verification"`
}

func (r *Repo) wireGitCommit(c *gitstore.Commit) wireGitCommit {
	person := wirePerson{Name: c.Author, Email: c.Email(), Date: c.At}
	w := wireGitCommit{
		wireObject: r.wireObject("commit", c.SHA), Message: c.Message, Author: person, Committer: person,
		Tree:    r.wireObject("tree", c.Tree),
		Parents: convert(c.Parents, func(parent *gitstore.Commit) wireObject { return r.wireObject("commit", parent.SHA) }),
	}
	w.Verification.Reason = "unsigned"
	return w
}

func (r *Repo) wireCommit(c *gitstore.Commit) json.RawMessage {
	git, author := r.wireGitCommit(c), r.s.wireUser(c.Author)
	return withLinks(struct {
		wireObject
		Commit    wireGitCommit   `json:"commit"`
		Author    json.RawMessage `json:"author"`
		Committer json.RawMessage `json:"committer"`
		Parents   []wireObject    `json:"parents"`
	}{git.wireObject, git, author, author, git.Parents}, git.URL, "comments")
}

type wireRef struct {
	Ref    string     `json:"ref"`
	NodeID string     `json:"node_id"`
	URL    string     `json:"url"`
	Object wireObject `json:"object"`
}

func (r *Repo) wireRef(branch string) wireRef {
	ref := "refs/heads/" + branch
	return wireRef{ref, "R_" + branch, r.apiURL() + "/git/" + ref, r.wireObject("commit", r.branches[branch].SHA)}
}

type wireTreeEntry struct {
	Path string `json:"path"`
	Mode string `json:"mode"`
	Type string `json:"type"`
	SHA  string `json:"sha"`
	Size int    `json:"size,omitzero"`
}

type wireTree struct {
	wireObject
	Tree      []wireTreeEntry `json:"tree"`
	Truncated bool            `json:"truncated"`
}

func (r *Repo) wireTree(sha string, recursive bool) wireTree {
	entries := r.git.Trees[sha]
	if recursive {
		entries = r.git.Walk(sha)
	}
	w := wireTree{wireObject: r.wireObject("tree", sha)}
	paths := slices.Sorted(maps.Keys(entries))
	if limit := r.s.options.TreeSize; recursive && len(paths) > limit {
		paths, w.Truncated = paths[:limit], true
	}
	w.Tree = convert(paths, func(path string) wireTreeEntry {
		e, kind := entries[path], "blob"
		if e.Mode == gitstore.Folder {
			kind = "tree"
		}
		return wireTreeEntry{path, e.Mode, kind, e.SHA, len(r.git.Blobs[e.SHA])}
	})
	return w
}

type wireBlob struct {
	wireObject
	Size     int    `json:"size"`
	Encoding string `json:"encoding"`
	Content  string `json:"content"`
}

// base64Line is how many bytes GitHub encodes on each line.
const base64Line = 45

func (r *Repo) wireBlob(sha string) wireBlob {
	var lines []byte
	for chunk := range slices.Chunk(r.git.Blobs[sha], base64Line) {
		lines = append(base64.StdEncoding.AppendEncode(lines, chunk), '\n')
	}
	return wireBlob{r.wireObject("blob", sha), len(r.git.Blobs[sha]), "base64", string(lines)}
}

// largestContent is the size above which the contents endpoint leaves a file's content out.
const largestContent = 1 << 20

func (r *Repo) wireContent(name string, e gitstore.Entry) json.RawMessage {
	blob := r.wireBlob(e.SHA)
	if blob.Type = "file"; e.Mode == gitstore.Folder {
		blob.Type = "dir"
	}
	if blob.Size > largestContent {
		blob.Encoding, blob.Content = "none", ""
	}
	return withLinks(struct {
		wireBlob
		Name  string            `json:"name"`
		Path  string            `json:"path"`
		Links map[string]string `json:"_links"`
	}{blob, path.Base(name), name, map[string]string{"git": blob.URL, "html": blob.HTMLURL, "self": blob.URL}},
		blob.URL, "git download")
}
