package store

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestJobsGiveWayToARushButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r rush
		waits := func(want time.Duration) {
			t.Helper()
			started := time.Now()
			if r.giveWay(t.Context(), longestGiveWay); time.Since(started) != want {
				t.Errorf("with %d deliveries a job waited %s, want %s", r.waiting.Load(), time.Since(started), want)
			}
		}
		for range rushSize - 1 {
			r.join()
		}
		waits(0)
		leave := r.join()
		waits(longestGiveWay)
		leave()
		waits(rushLasts)
		waits(0)
	})
}
