package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/textfile"
)

// Path is the usual name of a repository's config.
const Path = ".github/flaketender.yml"

// Paths lists the names that the config may have. The first that exists is read.
func Paths() []string { return []string{Path, ".github/flaketender.yaml"} }

// File is a repository's config, as it was found.
type File struct {
	// Path is empty if there is none.
	Path string
	Text []byte
	// Ignored is a second file, under the other name. ForcesDryRun is true when that one may ask for a dry run.
	Ignored      string
	ForcesDryRun bool
}

// Find looks for the config with read, which gives fs.ErrNotExist for a file that is not there.
func Find(read func(path string) ([]byte, error)) (File, error) {
	var file File
	for _, path := range Paths() {
		switch text, err := read(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return File{}, err
		case file.Path == "":
			file.Path, file.Text = path, text
		default:
			file.Ignored, file.ForcesDryRun = path, MayAskForDryRun(text)
		}
	}
	return file, nil
}

// FindIn looks for the config of the checkout at dir.
func FindIn(dir string) (File, error) {
	return Find(func(path string) ([]byte, error) { return readFile(filepath.Join(dir, filepath.FromSlash(path))) })
}

// Parse gives the settings in force, which with no file are the defaults. Its error is an *Error.
func (f File) Parse() (Repo, error) {
	repo, err := Parse(f.Text)
	repo.DryRun = repo.DryRun || f.ForcesDryRun
	return repo, err
}

// Load reads the config of the checkout at dir, or gives the defaults if it has none.
func Load(dir string) (Repo, error) {
	file, err := FindIn(dir)
	if err != nil {
		return Repo{}, err
	}
	return file.parseAs(filepath.Join(dir, filepath.FromSlash(file.Path)))
}

// LoadFile reads one config file.
func LoadFile(name string) (Repo, error) {
	text, err := readFile(name)
	if err != nil {
		return Repo{}, err
	}
	return File{Text: text}.parseAs(name)
}

func (f File) parseAs(name string) (Repo, error) {
	repo, err := f.Parse()
	if err != nil {
		return Repo{}, fmt.Errorf("%s: %w", name, err)
	}
	return repo, nil
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileBytes+1))
}

// dryRunSetting finds the key in any spelling, and takes its value if that is plainly "no".
var dryRunSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)dry[-_ ]?run(["']?\s*:\s*["']?(?:false|no|off)\b)?`)
})

// MayAskForDryRun is true of a valid file that asks for one, and of a bad file that may have been meant to.
func MayAskForDryRun(text []byte) bool {
	repo, err := Parse(text)
	bad, isBad := errors.AsType[*Error](err)
	if !isBad {
		return repo.DryRun
	}
	// UTF-16 with no mark is refused, but its words can still be made out.
	for line := range strings.Lines(strings.ReplaceAll(textfile.Decode(text), "\x00", "")) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, m := range dryRunSetting().FindAllStringSubmatch(line, -1) {
			if m[1] == "" {
				return true
			}
		}
	}
	return strings.Contains(bad.Mend, `did you mean "dry_run"`)
}
