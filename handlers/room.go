package handlers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sync/semaphore"
)

const (
	webhookMemory = 16 << 20
	webhookDisk   = 1 << 30
	// smallBody covers nearly every webhook. That much of a body is never refused for lack of room.
	smallBody = 256 << 10
)

var errNoRoom = errors.New("the server has no room for the webhook now")

// room holds bodies until their signatures can be checked, which is before
// anything is known of the sender. Nobody waits for room: a body that gets no
// memory goes to a file, so slow senders cannot hold up the others.
type room struct{ memory, disk *semaphore.Weighted }

func newRoom(memory, disk int64) *room {
	return &room{semaphore.NewWeighted(memory), semaphore.NewWeighted(disk)}
}

// heldBody is in memory, or else in a file from its first byte on.
type heldBody struct {
	room   *room
	memory []byte
	file   *os.File
	size   int64
}

// hold makes room for a body of the announced length, which is negative if there is none.
func (r *room) hold(length int64) *heldBody {
	b := &heldBody{room: r}
	if length > 0 && length <= smallBody && r.memory.TryAcquire(length) {
		b.memory = make([]byte, length)
	}
	return b
}

// diskShare counts what has arrived, since announcing a length costs a sender nothing.
func diskShare(size int64) int64 { return max(0, size-smallBody) }

func (b *heldBody) Write(p []byte) (n int, err error) {
	if b.memory != nil {
		n = copy(b.memory[b.size:], p)
		b.size += int64(n)
		return n, nil
	}
	grown := b.size + int64(len(p))
	if !b.room.disk.TryAcquire(diskShare(grown) - diskShare(b.size)) {
		return 0, errNoRoom
	}
	b.size = grown
	if b.file == nil {
		b.file, err = os.CreateTemp("", "flaketender-webhook-")
	}
	if err == nil {
		n, err = b.file.Write(p)
	}
	if err != nil {
		return n, fmt.Errorf("%w: %w", errNoRoom, err)
	}
	return n, nil
}

func (b *heldBody) reader() *io.SectionReader {
	if b.file != nil {
		return io.NewSectionReader(b.file, 0, b.size)
	}
	return io.NewSectionReader(bytes.NewReader(b.memory), 0, b.size)
}

func (b *heldBody) release() {
	if b.file != nil {
		b.file.Close()
		os.Remove(b.file.Name())
	}
	b.room.memory.Release(int64(len(b.memory)))
	b.room.disk.Release(diskShare(b.size))
}
