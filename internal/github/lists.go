package github

import (
	"context"
	"fmt"
	"iter"

	gh "github.com/google/go-github/v93/github"
)

func fullPages() *gh.ListOptions { return &gh.ListOptions{PerPage: pageSize} }

// collect reads every page of a list. An error yields no partial list.
func collect[Wire, T any](pages iter.Seq2[Wire, error], convert func(Wire) T) ([]T, error) {
	var all []T
	for item, err := range pages {
		if err != nil {
			return nil, err
		}
		all = append(all, convert(item))
	}
	return all, nil
}

// pages walks a list for which go-github has no fitting method or type.
func pages[Wire any](ctx context.Context, s *session, path string) iter.Seq2[Wire, error] {
	return func(yield func(Wire, error) bool) {
		for page := 1; page != 0; {
			var items []Wire
			resp, err := s.get(ctx, fmt.Sprintf("%s?per_page=%d&page=%d", path, pageSize, page), &items)
			if err != nil {
				var none Wire
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			page = resp.NextPage
		}
	}
}
