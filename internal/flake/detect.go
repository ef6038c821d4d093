package flake

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/flaketender/flaketender/internal/list"
)

var windowsPath = regexp.MustCompile(`\b[A-Za-z]:(?:\\\\?|/)[A-Za-z]`)

// DetectPlatform works out a platform from job names, labels, links, paths or
// test names. tags maps a tag to the words that show it, besides its own name.
// Text that names two systems equally often gives no system.
func DetectPlatform(text string, tags map[string][]string) Platform {
	words := platformWords(text)
	spaced := " " + strings.Join(words, " ") + " "
	var found []string
	for tag, signs := range tags {
		shown := func(sign string) bool {
			parts := platformWords(sign)
			return len(parts) > 0 && strings.Contains(spaced, " "+strings.Join(parts, " ")+" ") &&
				!strings.Contains(spaced, " no "+parts[0]+" ")
		}
		if shown(tag) || slices.ContainsFunc(signs, shown) {
			found = append(found, tag)
		}
	}
	return NewPlatform(detectOS(text, words), found...)
}

// platformWords drops version numbers, so that "cuda11" and "ubuntu2204" are words we know.
func platformWords(text string) []string {
	text = strings.NewReplacer("%2f", " ", "%20", " ").Replace(strings.ToLower(text))
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for i, word := range words {
		if stem := strings.TrimRight(word, "0123456789"); len(stem) > len("win") {
			words[i] = stem
		}
	}
	return words
}

func detectOS(text string, words []string) string {
	votes := map[string]int{}
	for _, word := range words {
		switch word {
		case "linux", "ubuntu", "debian", "centos", "fedora", "rhel", "alpine", "unix", "manylinux", "musl":
			votes["linux"]++
		case "windows", "win32", "win64", "win10", "win11", "msvc", "mingw", "appveyor":
			votes["windows"]++
		case "macos", "macosx", "osx", "darwin", "mac", "xcode":
			votes["macos"]++
		}
	}
	if len(votes) == 0 {
		return osOfPaths(text)
	}
	for os, n := range votes {
		if 2*n > votes["linux"]+votes["windows"]+votes["macos"] {
			return os
		}
	}
	return ""
}

func osOfPaths(text string) string {
	switch {
	case list.AnyIn(text, `:\`, ":/") && windowsPath.MatchString(text):
		return "windows"
	case list.AnyIn(text, "/Users/", "/opt/homebrew/", "/var/folders/"):
		return "macos"
	case list.AnyIn(text, "/home/", "/dist-packages/", "/opt/hostedtoolcache/"):
		return "linux"
	}
	return ""
}
