package sweep

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// reports returns the JUnit files that the trial wrote.
func (s *stage) reports(o *observation) []string {
	names := o.scratchReports()
	for name, written := range s.reportsInPlace(o) {
		if !written.Equal(o.earlier[name]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// forgetReports keeps an earlier run's report from passing for this one's. What is in the project is not ours to
// delete, so it counts only once it has been written again.
func (s *stage) forgetReports(o *observation) error {
	o.earlier = s.reportsInPlace(o)
	for _, stale := range o.scratchReports() {
		if err := os.Remove(stale); err != nil {
			return err
		}
	}
	return nil
}

func (o *observation) scratchReports() []string {
	if o.command.Reports == "" {
		return nil
	}
	// A malformed pattern finds no report, and so no pass.
	names, _ := doublestar.FilepathGlob(inScratch(o.scratch, o.command.Reports), doublestar.WithFilesOnly())
	return names
}

// reportsInPlace says when each report in the project was last written.
func (s *stage) reportsInPlace(o *observation) map[string]time.Time {
	if o.command.InPlace == "" {
		return nil
	}
	times := map[string]time.Time{}
	names, _ := doublestar.Glob(os.DirFS(s.root), o.command.InPlace, doublestar.WithFilesOnly()) // As above.
	for _, name := range names {
		name = filepath.Join(s.root, filepath.FromSlash(name))
		if info, err := os.Stat(name); err == nil {
			times[name] = info.ModTime()
		}
	}
	return times
}
