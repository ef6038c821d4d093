package golang

import (
	"cmp"
	"fmt"
	"go/build/constraint"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/list"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	// shuffle is the Seed.By of -shuffle.
	shuffle = "shuffle"
	// raceBuild is the Target of a test that failed under the race detector.
	raceBuild = "race"
)

var (
	plainPackage = kit.Lazy(`^\w[\w.~/-]*$`)
	// builtinTag is set by the toolchain, and never with -tags.
	builtinTag = kit.Lazy(`^(?:go1\.\d+|goexperiment\..*|cgo|gc|gccgo|race|msan|asan|unix|aix|android|darwin|dragonfly|` +
		`\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|386|amd64|` +
		`arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)$`)
)

func goSeeding(p kit.Project, t flake.Test, by string) kit.Seeding {
	if seeding, ok := p.SourceSeeding(t, by, listGo); ok {
		return seeding
	}
	return kit.Seeding{
		By: by, Supported: true, Order: true,
		HowToLog: "`go test -shuffle=on` prints its order seed; " +
			"for random values, read the seed from a variable and log it, as in `t.Logf(\"TEST_SEED=%d\", seed)`.",
	}
}

// testFlag is a flag of the test binary, which `go test` takes without "test.".
type testFlag struct{ name, value string }

func goCommand(p kit.Project, spec kit.Spec) (kit.Command, error) {
	var flags []testFlag
	switch {
	case len(spec.With) > 0:
		quoted := func(t flake.Test) string { return regexp.QuoteMeta(topLevel(fullName(t))) }
		flags = append(flags, testFlag{"run", "^(" + strings.Join(list.Map(spec.Chosen(), quoted), "|") + ")$"})
	case spec.Scope != flake.Suite:
		flags = append(flags, testFlag{"run", runPattern(spec.Test)})
	}
	if spec.OwnSeed() != "" {
		if _, err := strconv.ParseInt(spec.Seed.Value, 10, 64); err != nil {
			return kit.Command{}, kit.Refusal("-shuffle takes a decimal seed of at most 64 bits")
		}
		flags = append(flags, testFlag{shuffle, spec.Seed.Value})
	}
	// -count also keeps `go test` from showing a cached result.
	flags = append(flags, testFlag{"count", strconv.Itoa(max(1, spec.Repeat))})
	if spec.Repeat > 1 {
		flags = append(flags, testFlag{name: "failfast"})
	}
	if spec.Scratch != "" {
		flags = append(flags, testFlag{name: "v"})
	}
	c := launch(p, spec, flags)
	c.Repeats = spec.Repeat > 1
	return c, nil
}

// runPattern anchors each level. A subtest whose parent is unknown is sought under every test.
func runPattern(t flake.Test) string {
	name := fullName(t)
	parts := list.Map(strings.Split(name, "/"), func(part string) string { return "^" + regexp.QuoteMeta(part) + "$" })
	if !isTestName(topLevel(name)) {
		parts = slices.Insert(parts, 0, "")
	}
	return strings.Join(parts, "/")
}

// launch starts `go test`, or for a sweep the test binary, which is compiled once.
func launch(p kit.Project, spec kit.Spec, flags []testFlag) kit.Command {
	t := spec.Test
	c, given := p.Launch(spec, moduleDir(p, t), "go", "test"), sortArgs(p.Settings(t.File).Args)
	build := buildFlags(p, spec, given)
	if spec.Scratch != "" && t.Resolved && !spec.Whole && !p.HasCommand(t.File) && !given.needsGoTest {
		c = compiled(p, spec, c, build, flags)
		c.Add(given.forBinary...)
		return c
	}
	c.Add(packagePattern(p, spec, c.Dir))
	c.Add(build...)
	for _, flag := range flags {
		switch {
		case flag.value == "":
			c.Add("-" + flag.name)
		case flag.name == "run":
			c.Add("-"+flag.name, flag.value)
		default:
			c.Add("-" + flag.name + "=" + flag.value)
		}
	}
	c.Add(given.rest...)
	return c
}

// compiled starts a test binary under the name, and with the arguments, that `go test` gives it. Tests read both.
func compiled(p kit.Project, spec kit.Spec, c kit.Command, build []string, flags []testFlag) kit.Command {
	t := spec.Test
	c.Dir = path.Dir(t.File)
	variant := fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, c.Dir, build, spec.Strain.Yield > 0)))
	folder := filepath.Join(spec.Builds, variant)
	if spec.Strain.Yield > 0 {
		c.Env = append(c.Env, spec.Strain.YieldVariable())
		build = append(build, "-overlay="+filepath.Join(folder, overlayFile))
		c.Inputs = func() map[string]string { return withYields(p, c.Dir, folder) }
	}
	binary := filepath.Join(folder, binaryName(cmp.Or(t.Package, c.Dir)))
	// `go test` also leaves out the debugger's tables, unless it is to keep the binary.
	if !strings.Contains(fmt.Sprint(os.Getenv("GOFLAGS"), build, p.Settings(t.File).Env), "-ldflags") {
		build = append(build, "-ldflags=-s -w")
	}
	c.Before = [][]string{slices.Concat(c.Args, []string{"-c", "-vet=off", "-o", binary}, build)}
	if slices.Contains(build, "-race") {
		// The detector would wait a second as each trial ends. A later option of the user's own wins.
		own, _ := kit.First(p.Settings(t.File).Env, kit.StartsWith("GORACE="))
		own = cmp.Or(strings.TrimPrefix(own, "GORACE="), os.Getenv("GORACE"))
		c.Env = append(c.Env, strings.TrimSpace("GORACE=atexit_sleep_ms=0 "+own))
	}
	c.Args = []string{binary, "-test.paniconexit0", "-test.timeout=10m0s"}
	for _, flag := range flags {
		c.Add("-test." + flag.name + "=" + cmp.Or(flag.value, "true"))
	}
	return c
}

// binaryName is the last part of an import path that is no major version.
func binaryName(importPath string) string {
	if prefix, _, ok := module.SplitPathVersion(importPath); ok && !strings.HasPrefix(importPath, "gopkg.in/") {
		importPath = prefix
	}
	if runtime.GOOS == "windows" {
		return path.Base(importPath) + ".test.exe"
	}
	return path.Base(importPath) + ".test"
}

// moduleDir is the folder of the go.mod above a test's file or package.
func moduleDir(p kit.Project, t flake.Test) string {
	if t.File != "" {
		return p.NearestDir(t.File, "go.mod")
	}
	dirs, _ := detectGo(p) // The root will do without an answer.
	best := "."
	for _, dir := range dirs {
		if len(dirs) == 1 || strings.Contains("/"+t.Package+"/", "/"+dir+"/") && len(dir) > len(best) {
			best = dir
		}
	}
	return best
}

func packagePattern(p kit.Project, spec kit.Spec, dir string) string {
	t := spec.Test
	host, _, _ := strings.Cut(t.Package, "/")
	switch {
	case spec.Whole:
	case t.Resolved, p.Has(t.File):
		return strings.TrimSuffix("./"+kit.Rel(dir, path.Dir(t.File)), "/.")
	case strings.Contains(host, ".") && plainPackage().MatchString(t.Package) && !strings.HasSuffix(t.Package, ".go"):
		return t.Package
	}
	return "./..."
}

func withRaceDetector(t flake.Test, f flake.Failure) flake.Test {
	detected := kit.Contains(f.Message, "DATA RACE", "race detected during")
	if detected && t.Wrapper == "" {
		t.Target = raceBuild
	}
	return t
}

// buildFlags returns the config's, the race flag, and the tags without which the test's file is not compiled.
func buildFlags(p kit.Project, spec kit.Spec, given givenArgs) []string {
	t, flags := spec.Test, slices.Clone(given.build)
	if (t.Target == raceBuild || spec.Strain.Race) && !slices.Contains(flags, "-race") {
		flags = append(flags, "-race")
	}
	if tags := list.Distinct(slices.Concat(given.tags, tagsOf(p.Text(t.File)))); len(tags) > 0 {
		flags = append(flags, "-tags="+strings.Join(tags, ","))
	}
	return flags
}

func tagsOf(source string) []string {
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil && len(neededTags(expr)) > 0 {
			return neededTags(expr)
		}
	}
	return nil
}

func neededTags(expr constraint.Expr) []string {
	switch e := expr.(type) {
	case *constraint.TagExpr:
		if !builtinTag().MatchString(e.Tag) {
			return []string{e.Tag}
		}
	case *constraint.AndExpr:
		return append(neededTags(e.X), neededTags(e.Y)...)
	case *constraint.OrExpr:
		if len(neededTags(e.Y)) > 0 {
			return neededTags(e.X)
		}
	}
	return nil
}
