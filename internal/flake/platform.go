package flake

import (
	"slices"
	"strings"
)

// Platform is an operating system and sorted tags joined by "+", such as
// "linux", "windows+gpu" or "+gpu". The empty Platform is unknown.
type Platform string

// NewPlatform builds a Platform from "linux", "windows", "macos" or "", and any tags.
func NewPlatform(os string, tags ...string) Platform {
	tags = slices.Compact(slices.Sorted(slices.Values(tags)))
	return Platform(strings.Join(append([]string{os}, tags...), "+"))
}

// OS returns the operating system, or "" if it is unknown.
func (p Platform) OS() string {
	os, _, _ := strings.Cut(string(p), "+")
	return os
}

// Tags returns the tags.
func (p Platform) Tags() []string { return strings.Split(string(p), "+")[1:] }

// Covers reports whether a run on p says anything about a failure on failed.
// An unknown system matches any, but a tag is never assumed: a machine that
// does not say it has a GPU cannot clear a GPU failure.
func (p Platform) Covers(failed Platform) bool {
	if p.OS() != "" && failed.OS() != "" && p.OS() != failed.OS() {
		return false
	}
	have := p.Tags()
	return !slices.ContainsFunc(failed.Tags(), func(tag string) bool { return !slices.Contains(have, tag) })
}
