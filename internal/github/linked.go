package github

import (
	"context"
	"net/http"
	"strings"
)

// linkedQuery asks for what the REST API does not give.
const linkedQuery = `query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
  issue(number: $number) { closedByPullRequestsReferences(first: 10, includeClosedPrs: true) {
    nodes { number repository { nameWithOwner } } } } } }`

type linkedRequest struct {
	Query     string `json:"query"`
	Variables struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Number int    `json:"number"`
	} `json:"variables"`
}

type linkedReply struct {
	Errors []struct{ Message string }
	Data   struct {
		Repository struct {
			Issue struct {
				Pulls struct {
					Nodes []struct {
						Number     int
						Repository struct{ NameWithOwner string }
					}
				} `json:"closedByPullRequestsReferences"`
			}
		}
	}
}

// LinkedPulls lists the repository's pull requests that are set to close an issue, by a keyword or from the sidebar.
func (r *Repo) LinkedPulls(ctx context.Context, number int) (numbers []int, err error) {
	request, reply := linkedRequest{Query: linkedQuery}, linkedReply{}
	request.Variables.Owner, request.Variables.Name, request.Variables.Number = r.owner, r.name, number
	// Enterprise Server has it beside the REST API's root, and not below.
	req, err := r.s.api.NewRequest(ctx, http.MethodPost, strings.TrimSuffix(r.s.APIURL, "/v3")+"/graphql", request)
	if err == nil {
		_, err = r.s.api.Do(req, &reply)
	}
	if err == nil && len(reply.Errors) > 0 {
		err = &APIError{Status: http.StatusUnprocessableEntity, Message: reply.Errors[0].Message}
	}
	for _, pull := range reply.Data.Repository.Issue.Pulls.Nodes {
		if strings.EqualFold(pull.Repository.NameWithOwner, r.owner+"/"+r.name) {
			numbers = append(numbers, pull.Number)
		}
	}
	return numbers, err
}
