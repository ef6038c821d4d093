package sandbox

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// GraphQL is the route of the one query that the sandbox answers. No OpenAPI description has it.
const GraphQL = "/graphql"

// Link sets the pull request to close an issue, as the sidebar does. No webhook tells of it, and the event
// that it leaves does not say which pull request it was.
func (p *Pull) Link(by string, issue *Issue) {
	defer p.s.lock()()
	p.linked = append(p.linked, issue)
	issue.record(event{kind: "connected", by: by})
}

// closes lists the issues that a merge into the default branch closes.
func (p *Pull) closes() []*Issue {
	issues := slices.Clone(p.linked)
	for _, m := range p.Repo.mentions(prose(p.body)) {
		if m.closes {
			issues = append(issues, m.issue)
		}
	}
	return issues
}

type wireLinkedPull struct {
	Number     int `json:"number"`
	Repository struct {
		Name string `json:"nameWithOwner"`
	} `json:"repository"`
}

func (c *call) linkedPulls() reply {
	var request struct {
		Query     string
		Variables struct {
			Owner, Name string
			Number      int
		}
	}
	understood := c.decode(&request) && strings.Contains(request.Query, "closedByPullRequestsReferences(")
	repo := c.repos[strings.ToLower(request.Variables.Owner+"/"+request.Variables.Name)]
	if !understood || repo == nil || !c.who.sees(repo) {
		return ok200(json.RawMessage(`{"data": null, "errors": [{"message": "Could not resolve the query"}]}`))
	}
	nodes := []wireLinkedPull{}
	for _, p := range repo.pulls() {
		if slices.Contains(p.closes(), repo.issue(request.Variables.Number)) {
			node := wireLinkedPull{Number: p.Number}
			node.Repository.Name = repo.fullName()
			nodes = append(nodes, node)
		}
	}
	const shape = `{"data": {"repository": {"issue": {"closedByPullRequestsReferences": {"nodes": %s}}}}}`
	return ok200(json.RawMessage(fmt.Sprintf(shape, encode(nodes))))
}
