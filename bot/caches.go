package bot

import (
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/flaketender/flaketender/internal/github"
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

type cachedRole struct {
	role github.Role
	at   time.Time
}

type caches struct {
	trees *lru.Cache[cacheKey, *listing]
	blobs *lru.Cache[cacheKey, []byte]
	roles *lru.Cache[cacheKey, cachedRole]
}

func newCaches() caches {
	return caches{newCache[*listing](cachedTrees), newCache[[]byte](cachedBlobs), newCache[cachedRole](cachedRoles)}
}

func newCache[V any](size int) *lru.Cache[cacheKey, V] {
	cache, _ := lru.New[cacheKey, V](size) // It fails only for a size below 1.
	return cache
}
