package jvm

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var (
	reproduceLine = kit.Lazy(`(?i:reproduce with:? +(\S+))|^(?:\$ )?(\S*(?:gradlew|mvnw?|gradle)) `)
	reproduceTest = kit.Lazy(`--tests[ =]+(?:"([^"]+)"|'([^']+)'|(\S+))`)
	reproduceProp = kit.Lazy(`-D(tests\.seed|tests\.class|testcase|tests\.method|testmethod)=(?:"([^"]*)"|(\S+))`)
	reproduceTask = kit.Lazy(`\s['"]?(` + taskPath + `)['"]?\s`)
	seedFrame     = kit.Lazy(`SeedInfo\.seed\(\[([0-9A-F]+)[:\]]`)
)

// reproduce reads the command that Lucene, Elasticsearch and OpenSearch print for a failure.
func (r *reader) reproduce(text string) bool {
	launcher := reproduceLine().FindStringSubmatch(text)
	if launcher == nil {
		return false
	}
	runner := gradle
	if strings.Contains(launcher[1]+launcher[2], "mvn") {
		runner = maven
	}
	class, method, seed := reproduced(text)
	if !flake.ValidSeed(seed) {
		return false
	}
	t := named(runner, class, method)
	if m := dotted().FindStringSubmatch(class); m != nil && !isClass().MatchString(class) {
		t = named(runner, m[1], m[2])
	}
	if m := reproduceTask().FindStringSubmatch(text); m != nil && runner == gradle {
		t.Target = m[1]
	}
	found := flake.Seed{Value: seed, By: byRandomized}
	if notAMethod(t.Name) {
		r.FailedUnder(runner, found)
		return true
	}
	// Another seed is another failure.
	if e := r.Failure(t); e != nil && e.Value != "" && e.Seed != found {
		r.Release()
	}
	e := r.Mention(t)
	e.Seed, r.tool = found, runner
	if r.Open != e {
		r.follow(runner, e)
	}
	return true
}

// reproduced returns what the options of such a command name. The class may hold the method too.
func reproduced(command string) (class, method, seed string) {
	if m := reproduceTest().FindStringSubmatch(command); m != nil {
		class = m[1] + m[2] + m[3]
	}
	for _, m := range reproduceProp().FindAllStringSubmatch(command, -1) {
		switch value := m[2] + m[3]; m[1] {
		case randomizedSeed:
			// The method's half follows from the master seed.
			seed, _, _ = strings.Cut(strings.Trim(value, "`'"), ":")
		case "tests.class", "testcase":
			class = value
		default:
			method = value
		}
	}
	return class, method, seed
}

// seedIn reads the frame that randomizedtesting puts on top of a trace.
func seedIn(text string) flake.Seed {
	if m := kit.MatchIf(strings.Contains(text, "SeedInfo"), seedFrame, text); m != nil && flake.ValidSeed(m[1]) {
		return flake.Seed{Value: m[1], By: byRandomized}
	}
	return flake.Seed{}
}
