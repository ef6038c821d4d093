package golang

import "github.com/flaketender/flaketender/internal/runner/kit"

// Go is `go test`.
func Go() kit.Runner {
	return kit.Runner{
		Name: goName, Facts: goFacts, ID: goID, Parse: parseGo, FromCase: goFromCase, Log: goLog,
		Detect: detectGo, Locate: locateGo, List: listGo, Seeding: goSeeding, Command: goCommand,
		Provoke: withRaceDetector, Quarantine: quarantineGo, Pin: pinGo, Marks: goMarks,
	}
}

// Ginkgo is Ginkgo, run through `go test`.
func Ginkgo() kit.Runner {
	return kit.Runner{
		Name: ginkgoName, Facts: ginkgoFacts, ID: specID, Parse: parseSpec, FromCase: specFromCase, Log: ginkgoLog,
		Detect: detectGinkgo, Locate: locateSpec, List: listSpecs, Seeding: ginkgoSeeding, Command: ginkgoCommand,
		Provoke: withRaceDetector, Quarantine: quarantineSpec, Pin: pinSpec, Marks: specMarks,
	}
}
