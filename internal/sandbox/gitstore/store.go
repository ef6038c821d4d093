// Package gitstore holds a git repository's objects in memory, under the SHAs
// that git itself would give them. It is not safe for concurrent use.
package gitstore

import (
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Modes of tree entries.
const (
	File       = "100644"
	Executable = "100755"
	Symlink    = "120000"
	Folder     = "040000"
)

// Entry is a file or folder in a tree.
type Entry struct{ Mode, SHA string }

// Snapshot maps paths to entries.
type Snapshot map[string]Entry

// Commit is a commit.
type Commit struct {
	SHA, Tree string
	Parents   []*Commit
	Author    string
	Message   string
	At        time.Time
	order     int // parents come before children
}

// Email returns the address in the commit.
func (c *Commit) Email() string { return strings.Trim(c.Author, "[]") + "@example.com" }

// Store holds blobs, trees and commits.
type Store struct {
	Blobs   map[string][]byte
	Trees   map[string]Snapshot // one level each
	Commits map[string]*Commit
}

// New returns an empty store.
func New() *Store {
	return &Store{map[string][]byte{}, map[string]Snapshot{}, map[string]*Commit{}}
}

func hash(kind string, content []byte) string {
	sum := sha1.Sum(append(fmt.Appendf(nil, "%s %d\x00", kind, len(content)), content...))
	return hex.EncodeToString(sum[:])
}

// PutBlob stores a file's content.
func (s *Store) PutBlob(content []byte) string {
	sha := hash("blob", content)
	s.Blobs[sha] = content
	return sha
}

// PutTree stores files, and the folders that their paths imply.
func (s *Store) PutTree(files Snapshot) string {
	level, folders := Snapshot{}, map[string]Snapshot{}
	for path, entry := range files {
		folder, rest, nested := strings.Cut(path, "/")
		if !nested {
			level[path] = entry
			continue
		}
		if folders[folder] == nil {
			folders[folder] = Snapshot{}
		}
		folders[folder][rest] = entry
	}
	for name, inner := range folders {
		level[name] = Entry{Folder, s.PutTree(inner)}
	}
	sortName := func(name string) string {
		if level[name].Mode == Folder {
			return name + "/"
		}
		return name
	}
	var object bytes.Buffer
	gitOrder := func(a, b string) int { return strings.Compare(sortName(a), sortName(b)) }
	for _, name := range slices.SortedFunc(maps.Keys(level), gitOrder) {
		raw, _ := hex.DecodeString(level[name].SHA) // our own hash
		fmt.Fprintf(&object, "%s %s\x00%s", strings.TrimPrefix(level[name].Mode, "0"), name, raw)
	}
	sha := hash("tree", object.Bytes())
	s.Trees[sha] = level
	return sha
}

// PutCommit stores a commit. Nil parents are left out.
func (s *Store) PutCommit(tree, author, message string, at time.Time, parents ...*Commit) *Commit {
	c := &Commit{Tree: tree, Author: author, Message: message, At: at, order: len(s.Commits)}
	object := []byte("tree " + tree + "\n")
	for _, parent := range parents {
		if parent != nil {
			c.Parents = append(c.Parents, parent)
			object = fmt.Appendln(object, "parent", parent.SHA)
		}
	}
	person := fmt.Sprintf("%s <%s> %d +0000", author, c.Email(), at.Unix())
	c.SHA = hash("commit", fmt.Appendf(object, "author %s\ncommitter %[1]s\n\n%s\n", person, message))
	if s.Commits[c.SHA] == nil {
		s.Commits[c.SHA] = c
	}
	return s.Commits[c.SHA]
}

// Walk lists a tree's files and folders at every depth.
func (s *Store) Walk(tree string) Snapshot {
	all := Snapshot{}
	for name, entry := range s.Trees[tree] {
		all[name] = entry
		if entry.Mode == Folder {
			for path, inner := range s.Walk(entry.SHA) {
				all[name+"/"+path] = inner
			}
		}
	}
	return all
}

// TreeFiles lists a tree's files, in a map that the caller may change.
func (s *Store) TreeFiles(tree string) Snapshot {
	files := s.Walk(tree)
	maps.DeleteFunc(files, func(_ string, e Entry) bool { return e.Mode == Folder })
	return files
}

// Files is TreeFiles for a commit, which may be nil.
func (s *Store) Files(c *Commit) Snapshot {
	if c == nil {
		return Snapshot{}
	}
	return s.TreeFiles(c.Tree)
}

// Find looks a path up in a tree.
func (s *Store) Find(tree, path string) (Entry, bool) {
	entry, ok := Entry{Folder, tree}, true
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if entry, ok = s.Trees[entry.SHA][name]; !ok {
			break
		}
	}
	return entry, ok
}

// Diff lists the paths that differ, each list sorted.
func Diff(before, after Snapshot) (added, modified, removed []string) {
	added, modified, removed = []string{}, []string{}, []string{}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		if old, ok := before[path]; !ok {
			added = append(added, path)
		} else if old != after[path] {
			modified = append(modified, path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if _, ok := after[path]; !ok {
			removed = append(removed, path)
		}
	}
	return added, modified, removed
}
