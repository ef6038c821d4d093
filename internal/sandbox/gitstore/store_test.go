package gitstore

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/flaketender/flaketender/internal/testenv"
)

func commit(s *Store, parent *Commit, contents map[string]string) *Commit {
	files := Snapshot{}
	for path, content := range contents {
		files[path] = Entry{File, s.PutBlob([]byte(content))}
	}
	return s.PutCommit(s.PutTree(files), "maintainer", "Message", time.Unix(1_700_000_000, 0), parent)
}

func TestSHAsAreGits(t *testing.T) {
	program, dir := testenv.Program(t, "git"), t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir = dir
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1"}
		for _, who := range []string{"AUTHOR", "COMMITTER"} {
			cmd.Env = append(cmd.Env, "GIT_"+who+"_NAME=maintainer", "GIT_"+who+"_EMAIL=maintainer@example.com",
				"GIT_"+who+"_DATE=1700000000 +0000")
		}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	// Git sorts the folder "a" after "a.txt", and before "a0".
	files := map[string]string{"a.txt": "one", "a/b/c": "two", "a0": ""}
	for path, content := range files {
		path = filepath.Join(dir, path)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "Message")
	git("commit", "--allow-empty", "-m", "Message")

	s := New()
	if got, want := commit(s, commit(s, nil, files), files).SHA, git("rev-parse", "HEAD"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMerge(t *testing.T) {
	type files = map[string]string
	base := files{"f": "1\n2\n3\n", "g": "g"}
	for name, c := range map[string]struct{ ours, theirs, want files }{
		"other files":      {files{"f": "x", "g": "g"}, files{"f": base["f"], "h": "h"}, files{"f": "x", "h": "h"}},
		"other lines":      {files{"f": "0\n1\n2\n3\n"}, files{"f": "1\n2\nthree"}, files{"f": "0\n1\n2\nthree"}},
		"the same change":  {files{"f": "one\n2\n3\n"}, files{"f": "one\n2\n"}, files{"f": "one\n2\n"}},
		"the same line":    {files{"f": "1\na\n3\n"}, files{"f": "1\nb\n3\n"}, nil},
		"adjacent lines":   {files{"f": "a\n2\n3\n"}, files{"f": "1\nb\n3\n"}, nil},
		"changed, deleted": {files{"f": "x"}, files{"g": "g"}, nil},
		"both added":       {files{"h": "a"}, files{"h": "b"}, nil},
	} {
		s := New()
		root := commit(s, nil, base)
		tree, err := s.Merge(commit(s, root, c.ours), commit(s, root, c.theirs))
		if errors.Is(err, ErrConflict) != (c.want == nil) || c.want != nil && tree != commit(s, nil, c.want).Tree {
			t.Errorf("%s: got %v, %v", name, s.TreeFiles(tree), err)
		}
	}
}

func TestEditsOnEitherSideOfAKeptLineMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := func(part string) []string {
			line := rapid.Map(rapid.IntRange(0, 3), func(n int) string { return fmt.Sprint(part, n) })
			return rapid.SliceOfN(line, 0, 6).Draw(t, part)
		}
		top, newTop, kept, end, newEnd := lines("top"), lines("top"), []string{"kept"}, lines("end"), lines("end")
		got, ok := mergeLines(slices.Concat(top, kept, end), slices.Concat(newTop, kept, end),
			slices.Concat(top, kept, newEnd))
		if want := slices.Concat(newTop, kept, newEnd); !ok || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
