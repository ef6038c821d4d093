// Package conformance holds the one test that every runner must pass, on the
// real runner and through the real command line. To add a runner, add a folder
// under testdata with a case.yml and a tiny flaky project.
package conformance
