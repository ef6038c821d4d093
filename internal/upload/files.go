package upload

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Files returns the files that names, globs and folders stand for, each once.
func Files(patterns []string) ([]string, error) {
	var files []string
	for _, pattern := range patterns {
		found, err := expand(pattern)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("no report matches %s; check the path, and that the tests wrote one", pattern)
		}
		for _, file := range found {
			if file, err = filepath.Abs(file); err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}

func expand(pattern string) (files []string, err error) {
	matches := []string{pattern}
	if _, err := os.Stat(pattern); err != nil {
		if matches, err = doublestar.FilepathGlob(pattern); err != nil {
			return nil, fmt.Errorf("%s is neither a file nor a pattern: %w", pattern, err)
		}
	}
	for _, match := range matches {
		info, err := os.Stat(match)
		if err != nil {
			return nil, err
		}
		found := []string{match}
		if info.IsDir() {
			if found, err = reportsIn(match); err != nil {
				return nil, err
			}
		}
		files = append(files, found...)
	}
	return files, nil
}

// reportsIn takes a folder's logs only if it has no XML, since runners write both for the same runs.
func reportsIn(dir string) ([]string, error) {
	var reports, logs []string
	// The separator makes the walk follow a link to a folder, such as bazel-testlogs.
	root := dir + string(filepath.Separator)
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		switch ext := strings.ToLower(filepath.Ext(name)); {
		case err != nil:
			return err
		case entry.IsDir() && name != root && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return filepath.SkipDir
		case !entry.Type().IsRegular():
		case ext == ".xml":
			reports = append(reports, name)
		case slices.Contains([]string{".json", ".jsonl", ".log", ".txt", ".out"}, ext):
			logs = append(logs, name)
		}
		return nil
	})
	if len(reports) == 0 {
		return logs, err
	}
	return reports, err
}
