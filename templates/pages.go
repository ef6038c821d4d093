package templates

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/flaketender/flaketender/internal/dashboard"
)

// pageFiles holds layout.html, a file per page that defines the layout's
// blocks, the parts that pages share, and the assets.
//
//go:embed pages
var pageFiles embed.FS

// WritePage renders a page inside the shared layout.
func WritePage(w io.Writer, p dashboard.Page) error {
	pages, err := parsedPages()
	if err != nil {
		return err
	}
	file, view := viewOf(p)
	return pages[file].Execute(w, view)
}

// viewOf picks a page's template, and gives its data the methods that the template calls.
func viewOf(p dashboard.Page) (file string, view any) {
	switch p := p.(type) {
	case dashboard.HomePage:
		return "home.html", p
	case dashboard.RepoPage:
		return "repo.html", repoView(p)
	case dashboard.TestPage:
		return "test.html", testView(p)
	case dashboard.SaidPage:
		return "said.html", p
	case dashboard.TokensPage:
		return "tokens.html", p
	case dashboard.RefusalPage:
		return "notice.html", refusalView(p)
	case dashboard.NoticePage:
		return "notice.html", newNoticeView(p)
	case dashboard.SetupPage:
		return "setup.html", p
	case dashboard.SetupReviewPage:
		return "setup_review.html", p
	default:
		return "setup_done.html", p
	}
}

// PageAsset returns a file that pages link to under /assets/.
func PageAsset(name string) ([]byte, error) { return pageFiles.ReadFile("pages/assets/" + name) }

var parsedPages = sync.OnceValues(func() (map[string]*template.Template, error) {
	files, err := fs.Glob(pageFiles, "pages/*.html")
	if err != nil {
		return nil, err
	}
	pages := map[string]*template.Template{}
	for _, file := range files {
		layout := template.New("layout.html").Funcs(pageFuncs())
		pages[path.Base(file)], err = layout.ParseFS(pageFiles, "pages/layout.html", "pages/parts/*.html", file)
		if err != nil {
			return nil, err
		}
	}
	return pages, nil
})

// assetURL changes with the file, so that browsers may keep it for good.
func assetURL(name string) (string, error) {
	data, err := PageAsset(name)
	return fmt.Sprintf("/assets/%s?v=%.6x", name, sha256.Sum256(data)), err
}
