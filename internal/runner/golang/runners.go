package golang

import "github.com/flaketender/flaketender/internal/runner/kit"

// Go is `go test`.
func Go() kit.Runner {
	return kit.Runner{
		Name: goName, ID: goID, Parse: parseGo, FromCase: goFromCase, Log: goLog,
	}
}

// Ginkgo is Ginkgo, run through `go test`.
func Ginkgo() kit.Runner {
	return kit.Runner{
		Name: ginkgoName, ID: specID, Parse: parseSpec, FromCase: specFromCase, Log: ginkgoLog,
	}
}
