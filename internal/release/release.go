// Package release says where a sweep workflow gets flaketender from.
package release

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

const (
	// Variable is the repository variable that gives the source to a workflow that names none.
	Variable = "FLAKETENDER_SOURCE"
	// HowToSet is one sentence for whoever must set it.
	HowToSet = "Set the repository variable " + Variable + " to the URL of a release archive, a git URL with #REF, " +
		"or a Go module with @VERSION: `gh variable set " + Variable + " --body SOURCE`."
	// Unowned is what the first release installed by default. Nobody has shown that name to be this project's.
	Unowned = "github.com/flaketender/flaketender@latest"

	checksumMark  = "#sha256="
	checksumsFile = "checksums.txt"
	maxChecksums  = 1 << 20
	patience      = 15 * time.Second
)

// archives is the address of this release's archives. The release build sets it.
var archives string

// Source is a Go module with @VERSION, a git URL with an optional #REF, or an archive's URL with an optional checksum.
type Source string

// Own returns where this binary came from, or "" if that is not known.
func Own() Source {
	info, _ := debug.ReadBuildInfo()
	return origin(info, archives)
}

func origin(info *debug.BuildInfo, archives string) Source {
	// Only a module that was downloaded has a sum. One built in a checkout has a path too, which proves nothing.
	if archives == "" && info != nil && info.Main.Sum != "" {
		return Source(info.Path + "@" + info.Main.Version)
	}
	return Source(archives)
}

// Parse checks a source that a person gave.
func Parse(text string) (Source, error) {
	likeOptionOrPath := strings.HasPrefix(text, "-") || strings.HasPrefix(text, ".")
	if strings.ContainsAny(text, " \t\r\n") || strings.Contains(text, "${{") || likeOptionOrPath {
		return "", fmt.Errorf("%q is not a Go module, a git URL or an archive's URL", text)
	}
	if address, err := url.Parse(text); err == nil && address.User != nil && strings.HasPrefix(address.Scheme, "http") {
		return "", errors.New("it holds a login, which would be committed; " +
			"put the token in the repository secret FLAKETENDER_SOURCE_TOKEN")
	}
	if text != "" && !strings.ContainsAny(text, ":@") && text[0] != '/' {
		text += "@latest"
	}
	return Source(text), nil
}

// IsArchive is false of a source that must be built.
func (s Source) IsArchive() bool {
	address, _, _ := strings.Cut(strings.ReplaceAll(string(s), "#", "?"), "?")
	return slices.ContainsFunc([]string{".tar.gz", ".tgz", ".zip", ".{ext}"}, func(ending string) bool {
		return strings.HasSuffix(address, ending)
	})
}

// Unchecked is true of an archive with no checksum.
func (s Source) Unchecked() bool { return s.IsArchive() && !strings.Contains(string(s), checksumMark) }

// Checked gives an archive the checksum of the list of checksums beside it, which covers every system's.
func (s Source) Checked(ctx context.Context) (Source, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	address := string(s[:strings.LastIndexByte(string(s), '/')+1]) + checksumsFile
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return s, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return s, err
	}
	defer response.Body.Close()
	sums, err := io.ReadAll(io.LimitReader(response.Body, maxChecksums))
	switch first, _, _ := strings.Cut(string(sums), " "); {
	case err != nil:
		return s, err
	case response.StatusCode != http.StatusOK:
		return s, fmt.Errorf("%s gave %s", address, response.Status)
	case len(first) != 2*sha256.Size:
		return s, fmt.Errorf("%s is not a list of checksums", address)
	}
	return Source(fmt.Sprintf("%s%s%x", s, checksumMark, sha256.Sum256(sums))), nil
}
