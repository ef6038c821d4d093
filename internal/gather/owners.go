package gather

import (
	"bytes"
	"cmp"
	"context"

	"github.com/hmarr/codeowners"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
	"github.com/flaketender/flaketender/internal/textfile"
)

// maxOwnersFile is GitHub's limit for CODEOWNERS.
const maxOwnersFile = 3 << 20

// ownersOf reads the first CODEOWNERS file as GitHub does: the last match wins, and a bad line is skipped.
func ownersOf(project kit.Project, file string) []string {
	for _, name := range []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"} {
		content, err := project.Tree.Read(name)
		if err != nil {
			continue
		}
		if len(content) > maxOwnersFile {
			return nil
		}
		var owners []string
		for line := range bytes.Lines([]byte(textfile.Decode(content))) {
			rules, err := codeowners.ParseFile(bytes.NewReader(line))
			if err != nil {
				continue
			}
			if rule, err := rules.Match(file); err == nil && rule != nil {
				owners = nil
				for _, owner := range rule.Owners {
					owners = append(owners, owner.String())
				}
			}
		}
		return owners
	}
	return nil
}

// Owners returns the code owners of some tests. One that is not found may still have some, by its logged path.
func (r Reader) Owners(ctx context.Context, tests []flake.Test) (owners []string, err error) {
	src, err := r.source(ctx)
	for _, named := range tests {
		err = cmp.Or(err, src.search(func(t *tree) {
			project := r.Config.Project(t)
			if test, _ := runner.Resolve(project, named); test.File != "" {
				owners = append(owners, ownersOf(project, test.File)...)
			}
		}))
	}
	return list.Distinct(owners), err
}
