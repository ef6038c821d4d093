package fetch

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

const (
	// maxZipBytes is GitHub's limit on an attachment. A zip is held whole, since its index is at its end.
	maxZipBytes = 25 << 20
	maxFiles    = 1000
	zipMagic    = "PK\x03\x04"
	tarMagic    = "ustar"
	tarMagicAt  = 257
)

// Read hands use the log behind a link, or each log and report in the zip or
// tar archive there. The cap on size holds for all of them together, unpacked:
// when it is reached, use sees ErrTooLarge and the rest is left out.
func (c *Client) Read(ctx context.Context, link string, use func(io.Reader) error) error {
	log, err := c.Open(ctx, link)
	if err != nil {
		return err
	}
	defer log.Close()
	if err := unpack(log, c.maxBytes, use); err != nil && !errors.Is(err, ErrTooLarge) {
		return fmt.Errorf("read %s: %w", link, err)
	}
	return nil
}

func unpack(from io.Reader, maxBytes int64, use func(io.Reader) error) error {
	buffered := bufio.NewReader(from)
	head, err := buffered.Peek(tarMagicAt + len(tarMagic))
	switch {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, ErrTooLarge):
		return err
	case bytes.HasPrefix(head, []byte(zipMagic)):
		return unzip(buffered, maxBytes, use)
	case len(head) > tarMagicAt && string(head[tarMagicAt:]) == tarMagic && bytes.IndexByte(head, 0) >= 0:
		return untar(buffered, use)
	}
	return use(buffered)
}

func unzip(from io.Reader, maxBytes int64, use func(io.Reader) error) error {
	packed, err := io.ReadAll(io.LimitReader(from, maxZipBytes))
	if err != nil && !errors.Is(err, ErrTooLarge) {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return fmt.Errorf("%w: the zip is damaged or too large", ErrNotLog)
	}
	log := &cappedLog{left: maxBytes}
	for _, file := range archive.File[:min(len(archive.File), maxFiles)] {
		if !logName(file.Name) || log.left < 0 {
			continue
		}
		entry, err := file.Open()
		if err == nil {
			log.text = entry
			err = errors.Join(use(log), entry.Close())
		}
		if err != nil && !errors.Is(err, ErrTooLarge) {
			return fmt.Errorf("%w: %w", ErrNotLog, err)
		}
	}
	return nil
}

func untar(from io.Reader, use func(io.Reader) error) error {
	archive := tar.NewReader(from)
	for range maxFiles {
		file, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		// A sparse file would unpack to more than was counted.
		if err == nil && file.Typeflag == tar.TypeReg && logName(file.Name) && file.PAXRecords["GNU.sparse.map"]+file.PAXRecords["GNU.sparse.major"] == "" {
			err = use(archive)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// logName leaves out folders, sources, pictures and what macOS adds to an archive.
func logName(name string) bool {
	return !strings.HasSuffix(name, "/") && !strings.HasPrefix(path.Base(name), "._") &&
		slices.Contains([]string{"", ".log", ".txt", ".out", ".xml", ".json", ".jsonl"}, strings.ToLower(path.Ext(name)))
}
