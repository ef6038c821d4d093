package handlers

import (
	"errors"
	"testing"
)

func TestFullRoomRefusesOnlyLargeBodiesAndIsGivenBack(t *testing.T) {
	r := newRoom(smallBody, smallBody)
	fill := func(size int64) (*heldBody, error) {
		body := r.hold(size)
		_, err := body.Write(make([]byte, size))
		return body, err
	}
	for range 2 {
		first, errFirst := fill(smallBody)
		large, errLarge := fill(2 * smallBody)
		small, errSmall := fill(smallBody)
		if err := errors.Join(errFirst, errLarge, errSmall); err != nil {
			t.Fatal(err)
		}
		if first.file != nil || small.file == nil {
			t.Error("the first small body should be in memory, and the second in a file")
		}
		refused, err := fill(smallBody + 1)
		if !errors.Is(err, errNoRoom) {
			t.Errorf("a body beyond the disk's share: %v", err)
		}
		for _, body := range []*heldBody{first, large, small, refused} {
			body.release()
		}
	}
}
