package github

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	entryOverhead = 256 // bytes of bookkeeping, roughly
	largestShare  = 8   // no reply may take more than one part in this many
)

// cacheKey keeps one installation from ever seeing another's replies.
type cacheKey struct {
	installation int64
	url          string
}

type cached struct {
	etag, link string
	body       []byte
}

func (c cached) reply() *reply {
	return &reply{http.StatusOK, http.Header{"Link": {c.link}}, c.body}
}

// cache holds replies for conditional requests, which cost no rate limit.
type cache struct {
	mu          sync.Mutex
	entries     *simplelru.LRU[cacheKey, cached]
	size, limit int
}

func newCache(limit int) *cache {
	c := &cache{limit: limit}
	// NewLRU fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt32, func(k cacheKey, e cached) { c.size -= weigh(k, e) })
	return c
}

func weigh(k cacheKey, e cached) int { return len(k.url) + len(e.link) + cap(e.body) + entryOverhead }

func (c *cache) get(k cacheKey) (cached, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(k)
}

func (c *cache) put(k cacheKey, r *reply) {
	e := cached{r.header.Get("Etag"), r.header.Get("Link"), r.body}
	keep := e.etag != "" && weigh(k, e) <= c.limit/largestShare && !fullLastPage(e)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(k)
	if !keep {
		return
	}
	c.entries.Add(k, e)
	for c.size += weigh(k, e); c.size > c.limit; {
		c.entries.RemoveOldest()
	}
}

// fullLastPage spots a page whose ETag would stay the same when the list grows
// onto a next one, so that a cached copy would hide the rest.
func fullLastPage(e cached) bool {
	if !bytes.HasPrefix(e.body, []byte("[")) || strings.Contains(e.link, `rel="next"`) ||
		bytes.Count(e.body, []byte("{")) < pageSize {
		return false
	}
	var items []struct{}
	return json.Unmarshal(e.body, &items) != nil || len(items) >= pageSize
}
