// Package cpp is the runners of C++: GoogleTest, Catch2, and CTest around them or any program.
package cpp

import "github.com/flaketender/flaketender/internal/runner/kit"

const (
	gtestName  = "gtest"
	catch2Name = "catch2"
	ctestName  = "ctest"
)

// GoogleTest is GoogleTest, on its own or under CTest or Bazel.
func GoogleTest() kit.Runner {
	return kit.Runner{
		Name: gtestName, ID: gtestID, Parse: parseGtest, FromCase: gtestFromCase, Log: gtestLog,
	}
}

// Catch2 is Catch2, versions 2 and 3.
func Catch2() kit.Runner {
	return kit.Runner{
		Name: catch2Name, ID: plainID, Parse: parseAs(catch2Name), FromCase: catchFromCase, Log: catchLog,
	}
}

// CTest is a test that CTest starts, taken as a whole.
func CTest() kit.Runner {
	return kit.Runner{
		Name: ctestName, ID: plainID, Parse: parseAs(ctestName), FromCase: ctestFromCase, Log: ctestLog,
	}
}
