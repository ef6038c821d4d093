// Package archivetest packs archives in memory, where writing cannot fail.
package archivetest

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"io"
	"slices"
	"strings"
)

// Zip takes names and contents in turn.
func Zip(files ...string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: file[0]})
		_, _ = io.WriteString(entry, file[1])
	}
	_ = w.Close()
	return out.String()
}

// Tar takes names and contents in turn.
func Tar(files ...string) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		_ = w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(w, file[1])
	}
	_ = w.Close()
	return out.String()
}

// Gzip packs one file.
func Gzip(content string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content)
	_ = w.Close()
	return out.String()
}
