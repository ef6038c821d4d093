package golang

import (
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// route is one way to a test: its site, after those of its parents.
type route struct {
	sites []site
	// short is true if the sites stop before the test, since code that cannot be seen would start it.
	short bool
	// numbered is true if `go test` had to number one of the titles to tell it from a twin.
	numbered bool
}

func (r route) last() site { return kit.Last(r.sites) }

func (r route) whole() bool { return !r.short }

func (r route) exact() bool { return r.all(site.exact) && !r.numbered && !r.short }

func (r route) all(holds func(site) bool) bool {
	return !slices.ContainsFunc(r.sites, func(s site) bool { return !holds(s) })
}

var twinNumber = kit.Lazy(`#\d\d+$`)

// routes returns each way in which the sites could lead to a name.
func (w *folders) routes(before route, sites []site, name string) (found []route) {
	for _, s := range sites {
		// A title may hold slashes, so each is tried as its end.
		for end := range len(name) + 1 {
			if end < len(name) && name[end] != '/' {
				continue
			}
			plain := kit.Fits(s.title, name[:end])
			if !plain && !kit.Fits(s.title, twinNumber().ReplaceAllString(name[:end], "")) {
				continue
			}
			r := route{sites: append(slices.Clip(before.sites), s), numbered: before.numbered || !plain}
			if end < len(name) {
				found = append(found, w.onwards(r, name[end+1:])...)
			} else if !w.mayBeChild(s, name) {
				found = append(found, r)
			}
		}
	}
	return found
}

// mayBeChild reports whether the slash in a computed title could as well come before a subtest that cannot be seen.
func (w *folders) mayBeChild(s site, name string) bool {
	if strings.Count(name, "/") == strings.Count(s.title, "/") {
		return false
	}
	_, hidden := w.subtests(s)
	return hidden
}

func (w *folders) onwards(r route, rest string) []route {
	if len(r.sites) > maxDepth {
		return nil
	}
	sites, hidden := w.subtests(r.last())
	found := w.routes(r, sites, rest)
	// Where titles are not spelt out in place, a run may know a name that the source does not show.
	if r.short = true; len(found) == 0 && (hidden || len(sites) == 0 || slices.ContainsFunc(sites, isShared)) {
		return []route{r}
	}
	return found
}

func isShared(s site) bool { return s.shared }

// surest keeps the routes that fit a name best, and one for each function.
func surest(routes []route) (kept []route) {
	routes = kit.Prefer(routes, route.whole)
	routes = kit.Prefer(routes, route.exact)
	routes = kit.Prefer(routes, func(r route) bool { return r.last().exact() && !r.numbered })
	for _, r := range routes {
		same := func(k route) bool { return k.last().fn.node == r.last().fn.node }
		if len(kept) <= maxRoutes && !slices.ContainsFunc(kept, same) {
			kept = append(kept, r)
		}
	}
	return kept
}

// fullNames returns the names of the tests and subtests that end as name does.
func (w *folders) fullNames(sites []site, prefix, name string) (names []string) {
	for _, s := range sites {
		if !s.exact() || strings.Contains(prefix, "/"+s.title+"/") || strings.Count(prefix, "/") > maxDepth {
			continue
		}
		full := prefix + "/" + s.title
		if strings.HasSuffix(full, "/"+name) {
			names = append(names, full[1:])
		}
		inner, _ := w.subtests(s)
		names = append(names, w.fullNames(inner, full, name)...)
	}
	return list.Distinct(names)
}
