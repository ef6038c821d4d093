package release

import (
	"runtime/debug"
	"testing"
)

func TestOnlyAProvenOriginIsPinned(t *testing.T) {
	built := &debug.BuildInfo{Path: "example.com/ft", Main: debug.Module{Version: "v1.2.0"}}
	downloaded := &debug.BuildInfo{Path: "example.com/ft", Main: debug.Module{Version: "v1.2.0", Sum: "h1:x"}}
	const archives = "https://example.com/v1.2.0/ft_{os}_{arch}.{ext}"
	for want, got := range map[Source]Source{
		"": origin(built, ""), "example.com/ft@v1.2.0": origin(downloaded, ""), archives: origin(built, archives),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
