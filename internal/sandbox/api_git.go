package sandbox

import (
	"encoding/base64"
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/sandbox/gitstore"
)

func (c *call) getRef() reply {
	branch, isBranch := strings.CutPrefix(c.PathValue("ref"), "heads/")
	switch {
	case len(c.repo.branches) == 0:
		return refuse(http.StatusConflict, "Git Repository is empty.")
	case !isBranch || c.repo.branches[branch] == nil:
		return notFound()
	}
	return ok200(c.repo.wireRef(branch))
}

func (c *call) listRefs() reply {
	branches := slices.DeleteFunc(slices.Sorted(maps.Keys(c.repo.branches)), func(branch string) bool {
		return !strings.HasPrefix("heads/"+branch, c.PathValue("ref"))
	})
	return ok200(convert(branches, c.repo.wireRef))
}

// deleteRef also closes the branch's open pull requests.
func (c *call) deleteRef() reply {
	branch := strings.TrimPrefix(c.PathValue("ref"), "heads/")
	switch {
	case c.repo.branches[branch] == nil:
		return invalid("Reference does not exist")
	case branch == c.repo.DefaultBranch:
		return invalid("Cannot delete the default branch")
	}
	delete(c.repo.branches, branch)
	for _, p := range c.repo.pulls() {
		if p.closed.IsZero() && p.headRepo == c.repo && p.branch == branch {
			p.close(event{by: c.who.login})
		}
	}
	return reply{status: http.StatusNoContent}
}

func (c *call) createRef() reply {
	var request struct{ Ref, SHA string }
	decoded := c.decode(&request)
	branch, isBranch := strings.CutPrefix(request.Ref, "refs/heads/")
	switch commit := c.repo.git.Commits[request.SHA]; {
	case !decoded || !isBranch || commit == nil:
		return invalid("Object does not exist")
	case strings.ContainsAny(branch, " ~^:?*[\\") || strings.Contains(branch, "..") || strings.HasSuffix(branch, ".") ||
		strings.HasSuffix(branch, ".lock"):
		return invalid(request.Ref + " is not a valid ref name.")
	case c.repo.branches[branch] != nil:
		return invalid("Reference already exists")
	default:
		c.repo.moveBranch(c.who.login, branch, commit)
	}
	return created(c.repo.wireRef(branch))
}

func (c *call) updateRef() reply {
	var request struct {
		SHA   string
		Force bool
	}
	decoded := c.decode(&request)
	branch := strings.TrimPrefix(c.PathValue("ref"), "heads/")
	switch from, to := c.repo.branches[branch], c.repo.git.Commits[request.SHA]; {
	case !decoded || from == nil || to == nil:
		return invalid("Reference does not exist")
	case !request.Force && gitstore.MergeBase(from, to) != from:
		return invalid("Update is not a fast forward")
	case from != to:
		c.repo.moveBranch(c.who.login, branch, to)
	}
	return ok200(c.repo.wireRef(branch))
}

func (c *call) getCommit() reply {
	commit := c.repo.git.Commits[c.PathValue("commit_sha")]
	if commit == nil {
		return notFound()
	}
	return ok200(c.repo.wireGitCommit(commit))
}

func (c *call) createCommit() reply {
	var request struct {
		Message, Tree string
		Parents       []string
	}
	decoded, git := c.decode(&request), c.repo.git
	parents := convert(request.Parents, func(sha string) *gitstore.Commit { return git.Commits[sha] })
	if !decoded || request.Message == "" || git.Trees[request.Tree] == nil || slices.Contains(parents, nil) {
		return invalid("The message is missing, or the tree or a parent does not exist")
	}
	return created(c.repo.wireGitCommit(git.PutCommit(request.Tree, c.who.login, request.Message, c.now(), parents...)))
}

func (c *call) getTree() reply {
	sha := c.PathValue("tree_sha")
	if commit := c.repo.resolve(sha); commit != nil {
		sha = commit.Tree
	}
	if c.repo.git.Trees[sha] == nil {
		return notFound()
	}
	return ok200(c.repo.wireTree(sha, c.query.Has("recursive")))
}

func (c *call) createTree() reply {
	var request struct {
		Base string `json:"base_tree"`
		Tree []struct {
			Path, Mode, SHA string
			Content         *string
		}
	}
	git := c.repo.git
	if !c.decode(&request) || len(request.Tree) == 0 || request.Base != "" && git.Trees[request.Base] == nil {
		return invalid("Invalid tree info")
	}
	files := git.TreeFiles(request.Base) // with no base, every other file goes
	for _, e := range request.Tree {
		if e.Content != nil {
			e.SHA = git.PutBlob([]byte(*e.Content))
		}
		_, exists := files[e.Path]
		_, stored := git.Blobs[e.SHA]
		switch {
		case strings.HasPrefix(e.Path, workflowFolder) && !c.who.may(c.repo, "workflows", write):
			return c.who.forbid("workflows", write)
		case e.SHA == "" && exists:
			delete(files, e.Path)
		case !stored || !fs.ValidPath(e.Path):
			return invalid("GitRPC::BadObjectState")
		default:
			files[e.Path] = gitstore.Entry{Mode: e.Mode, SHA: e.SHA}
		}
	}
	return created(c.repo.wireTree(git.PutTree(files), false))
}

func (c *call) getBlob() reply {
	if _, ok := c.repo.git.Blobs[c.PathValue("file_sha")]; !ok {
		return notFound()
	}
	return ok200(c.repo.wireBlob(c.PathValue("file_sha")))
}

func (c *call) createBlob() reply {
	var request struct{ Content, Encoding string }
	decoded := c.decode(&request)
	content, err := []byte(request.Content), error(nil)
	if request.Encoding == "base64" {
		content, err = base64.StdEncoding.DecodeString(request.Content)
	}
	if !decoded || err != nil {
		return invalid("content is not valid")
	}
	return created(c.repo.wireObject("blob", c.repo.git.PutBlob(content)))
}

func (c *call) getContents() reply {
	commit, name := c.repo.resolve(c.query.Get("ref")), c.PathValue("path")
	if commit == nil {
		return notFound()
	}
	entry, ok := c.repo.git.Find(commit.Tree, name)
	if !ok {
		return notFound()
	}
	if entry.Mode != gitstore.Folder {
		return ok200(c.repo.wireContent(name, entry))
	}
	folder := c.repo.git.Trees[entry.SHA]
	return ok200(convert(slices.Sorted(maps.Keys(folder)), func(child string) json.RawMessage {
		return c.repo.wireContent(path.Join(name, child), folder[child])
	}))
}

func (c *call) compare() reply {
	r := c.repo
	baseRef, headRef, ok := strings.Cut(c.PathValue("basehead"), "...")
	base, head := r.resolve(baseRef), r.resolve(headRef)
	if !ok || base == nil || head == nil {
		return notFound()
	}
	shared := gitstore.MergeBase(base, head)
	if shared == nil {
		return refuse(http.StatusNotFound, "No common ancestor between "+baseRef+" and "+headRef+".")
	}
	status := "diverged"
	switch {
	case base == head:
		status = "identical"
	case shared == base:
		status = "ahead"
	case shared == head:
		status = "behind"
	}
	ahead, url := gitstore.Between(base, head), r.apiURL()+"/compare/"+c.PathValue("basehead")
	return ok200(withLinks(struct {
		URL       string            `json:"url"`
		Status    string            `json:"status"`
		Base      json.RawMessage   `json:"base_commit"`
		MergeBase json.RawMessage   `json:"merge_base_commit"`
		AheadBy   int               `json:"ahead_by"`
		BehindBy  int               `json:"behind_by"`
		Total     int               `json:"total_commits"`
		Commits   []json.RawMessage `json:"commits"`
	}{
		url, status, r.wireCommit(base), r.wireCommit(shared), len(ahead), len(gitstore.Between(head, base)), len(ahead),
		page(c, ahead, r.wireCommit),
	}, url, "html permalink diff patch"))
}
