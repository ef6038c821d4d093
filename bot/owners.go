package bot

import (
	"bytes"

	"github.com/hmarr/codeowners"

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
