package fetch

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// rules say which addresses may be read.
type rules struct {
	hosts []string
	web   *url.URL
}

func newRules(hosts []string, webURL string) rules {
	r := rules{web: &url.URL{}}
	if web, err := url.Parse(webURL); err == nil {
		r.web = web
	}
	for _, host := range hosts {
		host = strings.TrimSpace(host)
		if u, err := url.Parse(host); err == nil && u.Host != "" { // written as a URL
			host = authority(u)
		}
		if host = strings.ToLower(strings.TrimSuffix(host, "/")); host != "" {
			r.hosts = append(r.hosts, host)
		}
	}
	return r
}

// authority is the host in lower case, with its port unless that is the scheme's own.
func authority(u *url.URL) string {
	usual := ":80"
	if u.Scheme == "https" {
		usual = ":443"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), usual)
}

func ordinary(u *url.URL) bool {
	return (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil
}

// listed reports a host that the operator allows. An entry without a port
// allows only the usual ones.
func (r rules) listed(u *url.URL) bool {
	host := authority(u)
	return ordinary(u) && slices.ContainsFunc(r.hosts, func(entry string) bool {
		if domain, ok := strings.CutPrefix(entry, "*."); ok {
			return strings.HasSuffix(host, "."+domain)
		}
		return entry == host || entry == strings.ToLower(u.Host)
	})
}

// attachment reports a file that was dropped into a comment:
// /user-attachments/files/ID/NAME, or the older /OWNER/REPO/files/ID/NAME.
func (r rules) attachment(u *url.URL) bool {
	if !ordinary(u) || u.Scheme != r.web.Scheme || authority(u) != authority(r.web) || path.Clean(u.Path) != u.Path {
		return false
	}
	parts := strings.Split(u.Path, "/")[1:]
	n := len(parts)
	knownForm := n == 4 && parts[0] == "user-attachments" || n == 5
	return knownForm && parts[n-3] == "files" && isNumber(parts[n-2])
}

// storage reports where GitHub sends a request for an attachment.
func (r rules) storage(u *url.URL) bool {
	if !ordinary(u) || u.Scheme != r.web.Scheme {
		return false
	}
	host, web := authority(u), authority(r.web)
	if web == "github.com" && strings.HasSuffix(host, ".githubusercontent.com") {
		return true
	}
	return host == web || host == "media."+web || host == "objects-origin."+web
}

func signInPage(u *url.URL) bool {
	last := path.Base(u.Path)
	return last == "login" || last == "commenceLogin"
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
