package sandbox_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/sandbox"
	"github.com/flaketender/flaketender/internal/sandbox/sandboxtest"
)

func TestABrowserSeesAThreadRenderedWithNoHTMLOfItsOwn(t *testing.T) {
	repo := sandboxtest.New(t, sandbox.Options{}).CreateRepo("acme/shop", sandbox.RepoOptions{})
	issue := repo.OpenIssue("reporter", "<script>title</script>", "**Bold** <script>body</script> [link](javascript:run)")
	issue.Comment("reporter", "<details><summary>More</summary>\n\n`<script>`\n\n</details>")
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, issue.State().URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Accept", "text/html")
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	if err != nil {
		t.Fatal(err)
	}
	for part, want := range map[string]bool{
		"<strong>Bold</strong>": true, "<h4>More</h4>": true, "<script": false, "javascript:": false,
	} {
		if strings.Contains(string(page), part) != want {
			t.Errorf("has %q: want %t\n%s", part, want, page)
		}
	}
}
