// Package gather reads. It makes every read of GitHub for an issue, joins them with
// what is stored into one Snapshot, and remembers what is worth not asking twice.
package gather

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/flaketender/flaketender/config"
	"github.com/flaketender/flaketender/internal/fetch"
	"github.com/flaketender/flaketender/internal/github"
	"github.com/flaketender/flaketender/internal/job"
)

const (
	cachedTrees = 16
	cachedBlobs = 512
	cachedRoles = 4096
	// maxCachedBlob bounds the blob cache at 128 MB; real source files make it far smaller.
	maxCachedBlob = 256 << 10
)

// cacheKey holds the repository, so that no cache carries data between installations.
type cacheKey struct {
	repo int64
	name string
}

// Shared is what the Readers of one server have in common.
type Shared struct {
	logs  *fetch.Client
	trees *lru.Cache[cacheKey, *listing]
	blobs *lru.Cache[cacheKey, []byte]
	roles *lru.Cache[cacheKey, cachedRole]
}

// NewShared returns empty caches, and a client for the hosts whose logs may be read.
func NewShared(settings config.Server) *Shared {
	return &Shared{
		logs:  fetch.New(fetch.Options{Hosts: settings.LogHosts, WebURL: github.WebURL(settings.GitHubAPIURL)}),
		trees: newCache[*listing](cachedTrees),
		blobs: newCache[[]byte](cachedBlobs),
		roles: newCache[cachedRole](cachedRoles),
	}
}

func newCache[V any](size int) *lru.Cache[cacheKey, V] {
	cache, _ := lru.New[cacheKey, V](size) // It fails only for a size below 1.
	return cache
}

// Reader reads one repository.
type Reader struct {
	*job.Repo
	*Shared
}
