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
	maxFailures  = 500
	specRule     = "------------------------------"
)

var (
	specSummary = kit.Lazy(`^\[(?:FAIL|Fail|PANICKED!|Panic!|TIMEDOUT|Timeout\.\.\.|INTERRUPTED|ABORTED)\] (.*\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|DeferCleanup[^\]]*|\w*Suite)\].*)$`)
	specResult  = kit.Lazy(`^(•!?|↺|S|P|\+) (?:\[(FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED|SKIPPED|PENDING|FLAKEY)[^\]]*\] ?|(Failure|Panic)[^\[]*)?(?:\[([\d.]+) seconds\])?$`)
	specNode    = kit.Lazy(`(?:^| )\[(?:It|(?:Just)?(?:Before|After)(?:Each|All)|DeferCleanup[^\]]*)\] `)
	specPlace   = kit.Lazy(`^(?:\[It\] )?(\S+\.go):\d+$`)
	specLabels  = kit.Lazy(`(?: ?\[[^\[\]]*\])+$`)
	suiteSeed   = kit.Lazy(`^Random Seed: (\d+)( - will randomize all specs)?`)
)

var ginkgoLog = kit.LogFormat{
	Literals: []string{
		"Running Suite: ", "Random Seed: ", " seconds]", "• Failure", "[FAILED] ", "[PANICKED", "[TIMEDOUT] ", "[FAIL] ", "[Fail] ", "[Panic!] ", "[It] ",
	},
	ReportSeed: func(c junit.Case) flake.Seed {
		return ginkgoSeed(c.Properties["RandomSeed"], c.Properties["RandomizeAllSpecs"] == "true")
	},
	New: func(sink kit.Sink) kit.LogReader { return &specReader{sink: sink} },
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
	sink kit.Sink
	suiteState
}

type suiteState struct {
	seed     flake.Seed
	block    *specBlock
	failures []*specBlock
	previous string
	// inSuite is true once something showed that this is Ginkgo: PHPUnit prints "Random Seed" too.
	inSuite, announced, v1, recapping bool
}

func (r *specReader) Line(line string) bool {
	line = trimIndent(line)
	switch {
	case strings.HasPrefix(line, "Running Suite: "):
		r.end(flake.NotRun)
		r.inSuite, r.announced = true, true
	case strings.HasPrefix(line, "Random Seed: "):
		if m := suiteSeed().FindStringSubmatch(line); m != nil {
			r.seed = ginkgoSeed(m[1], m[2] != "" || strings.Contains(line, "Will randomize all"))
		}
	case strings.HasPrefix(line, "SUCCESS! --"):
		r.end(flake.Passed)
	case strings.HasPrefix(line, "FAIL! -"):
		r.end(flake.Failed)
	case line == specRule || strings.HasPrefix(line, "Summarizing "):
		r.endBlock()
	case strings.HasPrefix(line, "[") && r.summary(line):
	default:
		r.inBlock(line)
	}
	r.previous = line
	return r.inSuite || r.block != nil
}

func (r *specReader) Close() { r.end(flake.NotRun) }

func (r *specReader) inBlock(line string) {
	var result []string
	if strings.HasSuffix(line, "]") {
		result = specResult().FindStringSubmatch(line)
	}
	failure := strings.HasPrefix(line, "[FAILED] ") || strings.HasPrefix(line, "[PANICKED] ") || strings.HasPrefix(line, "[TIMEDOUT] ")
	if r.recapping || !r.inSuite && r.block == nil && result == nil && !failure && !strings.Contains(line, "[It] ") {
		return
	}
	if r.block == nil {
		r.block = &specBlock{}
	}
	run := &r.block.run
	switch {
	case result != nil:
		r.inSuite, r.v1 = true, r.v1 || result[3] != ""
		run.Outcome, run.Flaky = specOutcome(result[2]+result[3]), result[2] == "FLAKEY"
		run.Seconds = seconds(result[4])
	case strings.Contains(line, ".go:") && specPlace().MatchString(line):
		r.heading(line)
	default:
		r.block.titled = r.block.titled || line == "" && run.Test.Name != ""
		// The timeline's "[FAILED] in [It]" is also printed for an attempt that is retried.
		if failure && !strings.Contains(line, "] in [") {
			run.Outcome = cmp.Or(run.Outcome, flake.Failed)
		}
		r.block.output.Add(line)
	}
}

// heading names a block from the line before a source location.
func (r *specReader) heading(place string) {
	test := &r.block.run.Test
	marked := specNode().MatchString(r.previous)
	if r.v1 {
		r.nestedHeading()
		return
	}
	if r.previous == "" || specPlace().MatchString(r.previous) || test.Name != "" && (!marked || len(test.Suite) > 0) ||
		strings.Contains(r.previous, "Suite]") {
		return
	}
	if marked && !strings.HasPrefix(r.previous, "[It] ") || r.block.output.Len() <= len(r.previous)+1 {
		*test = newSpec(r.previous)
		test.File = specPlace().FindStringSubmatch(place)[1]
		r.block.output.Reset()
	}
}

// nestedHeading reads Ginkgo 1, which gives each container a line, and puts the node's mark last.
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
	switch {
	case b == nil || b.run.Outcome == "":
	case b.run.Outcome == flake.Failed && len(r.failures) < maxFailures:
		r.failures = append(r.failures, b)
	default:
		r.report(b)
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
		r.sink.Problem("a Ginkgo suite failed outside its specs, in " + m[1])
		return true
	}
	test := newSpec(m[1])
	if slices.ContainsFunc(r.failures, func(b *specBlock) bool { return withoutLabels(specID(b.run.Test)) == specID(test) }) {
		return true
	}
	if i := slices.IndexFunc(r.failures, func(b *specBlock) bool { return b.run.Test.Name == "" }); i >= 0 {
		r.failures[i].run.Test = test
	} else if len(r.failures) < maxFailures {
		b := &specBlock{run: flake.Run{Test: test, Outcome: flake.Failed}}
		b.output.Add(map[string]string{"[PAN": "panic: ", "[Pan": "panic: ", "[TIM": "timed out", "[Tim": "timed out"}[line[:len("[PAN")]])
		r.failures = append(r.failures, b)
	}
	return true
}

func (r *specReader) report(b *specBlock) {
	b.run.Seed, b.run.Test.Name = r.seed, withoutLabels(b.run.Test.Name)
	r.sink.Run(b.run, b.output.String())
}

func (r *specReader) end(outcome flake.Outcome) {
	r.endBlock()
	if outcome == flake.NotRun && r.announced {
		r.sink.Problem("the output of a Ginkgo suite is cut off")
	}
	for _, b := range r.failures {
		r.report(b)
		outcome = flake.Failed
	}
	if r.inSuite {
		r.sink.Seed(ginkgoName, r.seed, outcome)
	}
	r.suiteState = suiteState{}
}
