package golang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/junit"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

const (
	ginkgoName = "ginkgo"
	// randomizeAll is the Seed.By of a run that shuffled every spec, and not just the top-level containers.
	randomizeAll = "randomize-all"
	specRule     = "------------------------------"
)

var (
	specSummary = kit.Lazy(`^\[(?:FAIL|Fail|PANICKED!|Panic!|TIMEDOUT|Timeout\.\.\.|INTERRUPTED|ABORTED)` +
		`\] (.*\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|DeferCleanup[^\]]*|\w*Suite)\].*)$`)
	specResult = kit.Lazy(`^(•!?|↺|S|P|\+) (?:\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED|SKIPPED|PENDING|FLAKEY)` +
		`[^\]]*\] ?|(Failure|Panic)[^\[]*)?(?:\[([\d.]+) seconds\])?$`)
	specNode   = kit.Lazy(`(?:^| )\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|DeferCleanup[^\]]*)\] `)
	specPlace  = kit.Lazy(`^(?:\[It\] )?(\S+\.go):\d+$`)
	specLabels = kit.Lazy(`(?: ?\[[^\[\]]*\])+$`)
	suiteSeed  = kit.Lazy(`^Random Seed: (\d+)( - will randomize all specs)?`)
)

var ginkgoLog = kit.LogFormat{
	Literals: []string{
		"Running Suite: ", "Random Seed: ", " seconds]", "• Failure", "[FAILED] ", "[PANICKED", "[TIMEDOUT] ", "[FAIL] ",
		"[Fail] ", "[Panic!] ", "[It] ",
	},
	ReportSeed: func(c junit.Case) flake.Seed {
		return ginkgoSeed(c.Properties["RandomSeed"], c.Properties["RandomizeAllSpecs"] == "true")
	},
	// Its command starts no suite after one that failed.
	FailFast: []kit.FailFast{{
		On:   kit.Lazy(`\bginkgo` + kit.Args + `(?:-r\b|\S*/\.\.\.|--?fail-fast)|-ginkgo\.fail-fast`),
		Off:  kit.Lazy(`--?keep-?[gG]oing`),
		Mend: "run it with --keep-going, and without --fail-fast",
	}},
	New: func(sink kit.Sink) kit.LogReader { return &specReader{run: kit.NewInvocation(sink, ginkgoName)} },
}

// specBlock is what Ginkgo prints between two rules.
type specBlock struct {
	run    flake.Run
	output flake.Excerpt
	// titled is true once the lines that name the spec are over.
	titled bool
}

// specReader reads Ginkgo 2, and the failures of Ginkgo 1. Passes show only with -v.
type specReader struct {
	run *kit.Invocation
	suiteState
}

type suiteState struct {
	seed  flake.Seed
	block *specBlock
	// planned and ran count the specs.
	planned, ran int
	// failedLast is true until a spec passes after a failure, and skippedLast if one was skipped in that time.
	failedLast, skippedLast bool
	previous                string
	// inSuite is true once something showed that this is Ginkgo: PHPUnit prints "Random Seed" too.
	inSuite, v1, recapping bool
}

func (r *specReader) Line(line string) bool {
	line = trimIndent(line)
	switch {
	case strings.HasPrefix(line, "Running Suite: "):
		r.end(nil)
		r.inSuite = true
		r.run.Start()
	case strings.HasPrefix(line, "Random Seed: "):
		if m := suiteSeed().FindStringSubmatch(line); m != nil {
			r.seed = ginkgoSeed(m[1], m[2] != "" || strings.Contains(line, "Will randomize all"))
		}
	case strings.HasPrefix(line, "Will run "):
		r.planned = kit.Count(line, "of")
	case strings.HasPrefix(line, "Ran ") && strings.Contains(line, " Spec"):
		r.endBlock()
		r.ran = kit.Count(line, "of")
	case kit.HasPrefix(line, "SUCCESS! --", "FAIL! -"):
		r.finish(line)
	case line == specRule || strings.HasPrefix(line, "Summarizing "):
		r.endBlock()
	case strings.HasPrefix(line, "[") && r.summary(line):
	default:
		r.inBlock(line)
	}
	r.previous = line
	return r.inSuite || r.block != nil
}

func (r *specReader) Close() { r.end(nil) }

func (r *specReader) inBlock(line string) {
	result := kit.MatchIf(strings.HasSuffix(line, "]"), specResult, line)
	failure := kit.HasPrefix(line, "[FAILED] ", "[PANICKED] ", "[TIMEDOUT] ")
	surelyGinkgo := result != nil || failure || strings.Contains(line, "[It] ")
	if r.recapping || !r.inSuite && r.block == nil && !surelyGinkgo {
		return
	}
	if r.block == nil {
		r.block = &specBlock{}
	}
	if strings.Trim(line, "•SP") == "" {
		r.progress(line)
	}
	switch run := &r.block.run; {
	case result != nil:
		r.inSuite, r.v1 = true, r.v1 || result[3] != ""
		run.Outcome, run.Flaky = specOutcome(result[2]+result[3]), result[2] == "FLAKEY"
		run.Seconds = seconds(result[4])
	case strings.Contains(line, ".go:") && specPlace().MatchString(line):
		r.heading(line)
	default:
		r.block.add(line, failure)
	}
}

// add takes a line of output, which may report a failure.
func (b *specBlock) add(line string, failure bool) {
	b.titled = b.titled || line == "" && b.run.Test.Name != ""
	// The timeline's "[FAILED] in [It]" is also printed for an attempt that is retried.
	if failure && !strings.Contains(line, "] in [") {
		b.run.Outcome = cmp.Or(b.run.Outcome, flake.Failed)
	}
	b.output.Add(line)
}

// heading names a block from the line before a source location.
func (r *specReader) heading(place string) {
	test := &r.block.run.Test
	isNode := specNode().MatchString(r.previous)
	if r.v1 {
		r.nestedHeading()
		return
	}
	named := test.Name != "" && (!isNode || len(test.Suite) > 0)
	if named || r.previous == "" || specPlace().MatchString(r.previous) || strings.Contains(r.previous, "Suite]") {
		return
	}
	if isNode && !strings.HasPrefix(r.previous, "[It] ") || r.block.output.Len() <= len(r.previous)+1 {
		*test = newSpec(r.previous)
		test.File = specPlace().FindStringSubmatch(place)[1]
		r.block.output.Reset()
	}
}

// nestedHeading reads Ginkgo 1, which gives each container a line, and puts the node's kind last.
func (r *specReader) nestedHeading() {
	b, test := r.block, &r.block.run.Test
	if b.titled || r.previous == "" || strings.Contains(r.previous, "Suite]") {
		return
	}
	if test.Name != "" {
		test.Suite = []string{specID(*test)}
	}
	title := strings.TrimSpace(specNode().ReplaceAllString(r.previous+" ", ""))
	b.titled = strings.HasSuffix(r.previous, "[It]")
	test.Runner, test.Name = ginkgoName, title
	b.output.Reset()
}

func specOutcome(word string) flake.Outcome {
	switch word {
	case "", "FLAKEY":
		return flake.Passed
	case "SKIPPED", "PENDING":
		return flake.Skipped
	}
	return flake.Failed
}

func (r *specReader) endBlock() {
	b := r.block
	r.block = nil
	if b == nil || b.run.Outcome == "" {
		return
	}
	b.run.Test.Name = withoutLabels(b.run.Test.Name)
	if !b.run.Failed() {
		b.output.Reset()
	}
	r.run.Keep(b.run, b.output.String())
	r.progress(map[flake.Outcome]string{flake.Failed: "F", flake.Passed: "•", flake.Skipped: "S"}[b.run.Outcome])
}

// progress follows Ginkgo's symbols, to see whether it only skipped after a failure.
func (r *specReader) progress(symbols string) {
	switch {
	case symbols == "F":
		r.failedLast, r.skippedLast = true, false
	case strings.Contains(symbols, "•"):
		r.failedLast, r.skippedLast = false, false
	case strings.Contains(symbols, "S"):
		r.skippedLast = r.failedLast
	}
}

// summary reads a failure in the closing list, which names any block that had no heading.
func (r *specReader) summary(line string) bool {
	m := specSummary().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	r.endBlock()
	r.inSuite, r.recapping = true, true
	if !specNode().MatchString(m[1] + " ") {
		r.run.Problem("a Ginkgo suite failed outside its specs, in " + m[1])
		return true
	}
	test := newSpec(m[1])
	failure := func(named string) int {
		return slices.IndexFunc(r.run.Entries(), func(e *kit.Entry) bool {
			return e.Outcome == flake.Failed && withoutLabels(specID(e.Test)) == named
		})
	}
	if failure(specID(test)) >= 0 {
		return true
	}
	if i := failure(""); i >= 0 {
		r.run.Entries()[i].Test = test
		return true
	}
	cause := map[string]string{"[PAN": "panic: ", "[TIM": "timed out"}[strings.ToUpper(line[:len("[PAN")])]
	r.run.Add(test, flake.Failed).Write(cause)
	return true
}

// finish reads the verdict, as in "FAIL! - Interrupted by User -- 2 Passed | 1 Failed".
func (r *specReader) finish(line string) {
	r.endBlock()
	totals := kit.Counted(1, kit.Count(line, "Failed"))
	if why, _, _ := strings.Cut(strings.TrimPrefix(line, "FAIL! - "), " -- "); strings.HasPrefix(line, "FAIL! - ") {
		r.run.Problem("a Ginkgo suite ended early: " + why)
	}
	// A spec that skips itself is also counted as not run, but others go on after it.
	if r.skippedLast {
		totals.Planned, totals.Ran = r.planned, r.ran
		totals.Mend = "run it without --fail-fast; a spec in an Ordered container needs mode skip"
	}
	r.end(&totals)
}

func (r *specReader) end(totals *kit.Totals) {
	r.endBlock()
	if r.inSuite || r.run.Started() {
		r.run.Seed = r.seed
		r.run.End(totals)
	}
	r.suiteState = suiteState{}
}
