package sandbox

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

const storagePath = "/storage/"

func (s *Sandbox) pages() http.Handler {
	mux := http.NewServeMux()
	locked := func(pattern string, serve http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
			if err := req.ParseForm(); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			defer s.lock()()
			serve(w, req)
		})
	}
	locked("POST /settings/apps/new", s.manifestPage)
	locked("POST /organizations/{organization}/settings/apps/new", s.manifestPage)
	locked("/apps/{slug}/installations/new", s.installPage)
	locked("/login/oauth/authorize", s.authorizePage)
	locked("POST /login/oauth/access_token", s.exchangeCode)
	locked("GET /user-attachments/files/{id}/{name}", s.attachment)
	mux.HandleFunc("GET "+storagePath, s.storage)
	mux.HandleFunc("/", s.threadPage)
	return mux
}

// form is a page with one button, whose id is "submit", and at most one text field.
type form struct {
	Title  string
	Field  string // the text field's name and id
	Value  string
	Hidden url.Values
}

var formPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("form").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{{.Title}}</title>
<h1>{{.Title}}</h1>
<p>This is a simulated GitHub.</p>
<form method="post">
{{range $name, $values := .Hidden}}<input type="hidden" name="{{$name}}" value="{{index $values 0}}">{{end}}
<input type="hidden" name="confirmed" value="1">
{{if .Field}}<label>{{.Field}} <input id="{{.Field}}" name="{{.Field}}" placeholder="{{.Value}}"></label>{{end}}
<button id="submit">{{.Title}}</button>
</form>
`))
})

// confirmed reports whether the form was submitted, and shows it if not.
func (f form) confirmed(w http.ResponseWriter, req *http.Request) bool {
	if req.PostForm.Has("confirmed") {
		return true
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = formPage().Execute(w, f) // it fails only if the browser has gone
	return false
}

func sendBack(w http.ResponseWriter, req *http.Request, address string, query url.Values) {
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	http.Redirect(w, req, address+separator+query.Encode(), http.StatusFound)
}

// Attach stores a file as if it were dropped into a comment, and returns its link.
func (s *Sandbox) Attach(name, content string) string {
	defer s.lock()()
	path := fmt.Sprintf("/user-attachments/files/%d/%s", s.nextID(), url.PathEscape(name))
	s.files[path] = []byte(content)
	return s.web + path
}

func (s *Sandbox) attachment(w http.ResponseWriter, req *http.Request) {
	file, ok := s.files[req.URL.EscapedPath()]
	if !ok {
		http.NotFound(w, req)
		return
	}
	path := storagePath + rand.Text()
	s.files[path] = file
	http.Redirect(w, req, path, http.StatusFound)
}

// storage plays the other host that downloads come from, which must never get
// a token. An address works once, which stands for its short life.
func (s *Sandbox) storage(w http.ResponseWriter, req *http.Request) {
	unlock := s.lock()
	file, ok := s.files[req.URL.Path]
	delete(s.files, req.URL.Path)
	unlock()
	switch {
	case req.Header.Get("Authorization") != "":
		http.Error(w, "A credential was sent to storage.", http.StatusBadRequest)
	case !ok:
		http.Error(w, "The address has expired.", http.StatusForbidden)
	default:
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(file) // it fails only if the client has gone
	}
}
