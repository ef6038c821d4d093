package main

import (
	"cmp"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/flaketender/flaketender/internal/testenv"
)

const module = "github.com/flaketender/flaketender/"

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var (
	localLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func anchors(page string) []string {
	var slugs []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	// Each folder's pages are listed in one place.
	contents := map[string]string{
		filepath.Join(testenv.Root(), "docs", "contributing"): "CONTRIBUTING.md",
		filepath.Join(testenv.Root(), "bench"):                "bench/README.md",
	}
	for _, page := range testenv.Docs(t) {
		list := cmp.Or(contents[filepath.Dir(page)], "README.md")
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(readPage(t, list), name+")") {
			t.Errorf("%s does not link to %s", list, name)
		}
		for _, link := range localLink.FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(readPage(t, target)), link[2]) {
				t.Errorf("%s: %s has no heading #%s", page, target, link[2])
			}
		}
	}
}

// layers reads the table of packages in the architecture page: a folder's row, from the top.
func layers(t *testing.T) map[string]int {
	t.Helper()
	_, table, _ := strings.Cut(readPage(t, "docs/contributing/architecture.md"), "| Package | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]int{}
	for n, row := range strings.Split(table, "\n") {
		folders, _, _ := strings.Cut(strings.TrimPrefix(row, "|"), "|")
		for _, match := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(folders, -1) {
			rows[match[1]] = n
		}
	}
	return rows
}

func TestPackagesImportOnlyFromAbove(t *testing.T) {
	rows, checked := layers(t), 0
	for folder, row := range rows {
		err := filepath.WalkDir(folder, func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			if strings.HasSuffix(dir, "test") || entry.Name() == "testdata" {
				return filepath.SkipDir
			}
			pkg, _ := build.ImportDir(dir, 0) // A folder with no Go file imports nothing.
			for _, imported := range pkg.Imports {
				if other, listed := rows[strings.TrimPrefix(imported, module)]; listed {
					if checked++; other > row {
						t.Errorf("%s imports %s", dir, imported)
					}
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
	if checked == 0 {
		t.Error("no import was checked")
	}
}

func TestDecisionsReachForNothing(t *testing.T) {
	for _, folder := range []string{"command", "triage", "policy", "issue", "plan", "dashboard"} {
		pkg, err := build.ImportDir("internal/"+folder, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range []string{"context", "os", "net/http", "log/slog", module + "internal/store"} {
			if slices.Contains(pkg.Imports, imported) {
				t.Errorf("%s imports %s", folder, imported)
			}
		}
	}
}

func TestOnePackageWritesToGitHub(t *testing.T) {
	var writers []string
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		product := strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go")
		if product && strings.Contains(readPage(t, path), ".Writer()") {
			writers = append(writers, filepath.ToSlash(filepath.Dir(path)))
		}
		return err
	})
	// A rehearsal writes with a person's token, and never as the App.
	if err != nil || !slices.Equal(writers, []string{"internal/effect", "internal/rehearsal"}) {
		t.Errorf("the writers are %v: %v", writers, err)
	}
}
