package bot_test

import (
	"testing"

	"github.com/flaketender/flaketender/config"
)

func TestTheStatusCommentLinksToTheDashboard(t *testing.T) {
	t.Parallel()
	w := newWorld(t, scene{settings: func(s *config.Server) { s.PublicURL = "https://flaky.example" }})
	w.contains(w.status(w.reportDiscount()), "[Dashboard](https://flaky.example/repos/acme/shop/issues/1)")
}
