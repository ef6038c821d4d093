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
)

// pageFiles holds layout.html, a file per page that defines the layout's
// blocks, the parts that pages share, and the assets.
//
//go:embed pages
var pageFiles embed.FS

// Page is the data of one web page.
type Page interface {
	// file names the page's template in pages/.
	file() string
}

// WritePage renders a page inside the shared layout.
func WritePage(w io.Writer, p Page) error {
	pages, err := parsedPages()
	if err != nil {
		return err
	}
	return pages[p.file()].Execute(w, p)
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
		page := template.New("layout.html").Funcs(pageFuncs())
		if pages[path.Base(file)], err = page.ParseFS(pageFiles, "pages/layout.html", "pages/parts/*.html", file); err != nil {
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

// NoticePage says one thing, such as why a request was refused.
type NoticePage struct {
	// Frame is empty unless somebody is signed in.
	Frame
	Title, Text string
	// Command, if set, is shown to copy.
	Command string
	// Link, if set, is the way on, and Action its label.
	Link, Action string
}

func (NoticePage) file() string { return "notice.html" }
