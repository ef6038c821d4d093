package flake

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/flaketender/flaketender/internal/list"
)

// missForm is one library's way to say that two numbers were too far apart.
type missForm struct {
	// literal must be in the text before the pattern is tried.
	literal string
	pattern func() *regexp.Regexp
	read    func(n []float64) Miss
}

// form builds a missForm. In the pattern, # is a number and a space is any white space.
func form(literal, pattern string, read func(n []float64) Miss) missForm {
	const number = `([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf|nan)`
	return missForm{literal, sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)" + strings.NewReplacer("#", number, " ", `\s+`).Replace(pattern))
	}), read}
}

var missForms = []missForm{
	// MXNet.
	form("exceeds tolerance", `Error # exceeds tolerance rtol=#, atol=#(?:.{0,200}?a=#, b=#)?`, scaledError),
	// NumPy and CuPy.
	form("to tolerance rtol", `rtol=#, atol=#.*?Max absolute difference[a-z\s]*: #.*?Max relative difference[a-z\s]*: #`,
		func(n []float64) Miss { return cheaperMiss(n[0], n[3], n[1], n[2]) }),
	form("decimals", `equal to # decimals.*?Max absolute difference[a-z\s]*: #`,
		func(n []float64) Miss { return Miss{Setting: "atol", Allowed: 1.5 * math.Pow(10, -n[0]), Needed: n[1]} }),
	form("DESIRED", `equal to # decimals.*?ACTUAL: # DESIRED: #`,
		func(n []float64) Miss { return missBetween("atol", n[1], n[2], 1.5*math.Pow(10, -n[0])) }),
	// PyTorch.
	form(" allowed)", `bsolute difference: #.*?\(up to # allowed\).*?elative difference: #.*?\(up to # allowed\)`,
		func(n []float64) Miss { return cheaperMiss(n[3], n[2], n[1], n[0]) }),
	// pytest.approx.
	form("±", `Obtained: # (?:E )?Expected: # ± #`, ordered("abs", 0, 1, 2)),
	form("±", `#\)? == # ± #`, ordered("abs", 0, 1, 2)),
	// unittest.
	form(" places", `#\)? != (?:[\w.]+\()?#\)? within # places`, toPlaces("delta")),
	form(" delta", `#\)? != (?:[\w.]+\()?#\)? within # delta`, ordered("delta", 0, 1, 2)),
	// GoogleTest.
	form("which exceeds", `which exceeds.*?evaluates to #,.*?evaluates to #, and.*?evaluates to #`,
		ordered("abs_error", 0, 1, 2)),
	form(" vs ", `Expected: \([^\n]*\) <=? \([^\n]*\), actual: # vs #`, overLimit),
	// Jest, Vitest, Chai, Jasmine and TensorFlow.js.
	form("Expected difference", `Expected: # Received: #.*?Expected difference: < #`, ordered("tolerance", 1, 0, 2)),
	form("received difference", `# to be close to #, received difference is \S+ but expected #`,
		ordered("tolerance", 0, 1, 2)),
	form("+/-", `# to be close to # \+/- #`, ordered("delta", 0, 1, 2)),
	form("by less than", `#\w? to be close to: #\w? by less than #`, ordered("offset", 0, 1, 2)),
	form("to be close to", `# to be close to #, #`, toPlaces("tolerance")),
	form("to be close to", `# to be close to #`, valuesOnly("tolerance")),
	form("Arrays differ", `actual\[\d+\] = #, expected\[\d+\] = #`, valuesOnly("epsilon")),
	// testify.
	form("Max difference between", `Max difference between # and # allowed is #`, ordered("delta", 1, 0, 2)),
	form("Relative error is too high", `too high: # \(expected\) < # \(actual\)`,
		func(n []float64) Miss { return Miss{Setting: "epsilon", Allowed: n[0], Needed: n[1]} }),
	// Gomega, Hamcrest, NUnit, Catch2, RSpec, Minitest and ExUnit.
	form("to be within", `>: # to be within # of ~ <\w+>: #`, ordered("threshold", 0, 2, 1)),
	form("numeric value within", `within <#> of <#>.*?<#> differed`, ordered("error", 2, 1, 0)),
	form("+/-", `Expected: #\w? \+/- #\w? But was: #`, ordered("tolerance", 2, 0, 1)),
	form(" within ", `#f? (?:is|to be) within # of #`, ordered("margin", 0, 2, 1)),
	form("Approx(", `#f? == Approx\( # \)`, valuesOnly("margin")),
	form("Expected |", `Expected \|# - #\| \(\S+\) to be <= #`, ordered("delta", 1, 0, 2)),
	form("difference between", `difference between # and # \(\S+\) to be less than (?:or equal to )?#`,
		ordered("delta", 0, 1, 2)),
	// A plain bound on an error, in any language.
	form(" <", `(?:assert|failed:) (?:[\w.]+\()?#\)? <=? #(?:\s|$)`, overLimit),
	form("less than", `#\)?"? (?:is not|not|to be) less than (?:or equal to )?"?#(?:["\s]|\.?$)`, overLimit),
	// Floating-point values compared exactly, or with a delta that is not logged, as in JUnit.
	form(".", `(?i)(?:expected|want|right):?\s*[<\[]?#[>\]]?,? (?:but )?(?:was|got|actual|found|received):?\s*[<\[]?#`,
		func(n []float64) Miss { return nearlyEqual(n[1], n[0]) }),
	form(".", `#,? (?:==|!=|want|to be|to equal|right:|matches expected) #`, func(n []float64) Miss {
		return nearlyEqual(n[0], n[1])
	}),
}

// readMiss returns the numbers of the first comparison in text that it knows.
func readMiss(text string) *Miss {
	if !hasFraction(text) {
		return nil
	}
	for _, f := range missForms {
		if !strings.Contains(text, f.literal) {
			continue
		}
		match := f.pattern().FindStringSubmatch(text)
		if match == nil {
			continue
		}
		numbers := make([]float64, len(match)-1)
		for i, word := range match[1:] {
			numbers[i], _ = strconv.ParseFloat(word, 64) // A number that is not logged is 0.
		}
		if miss := f.read(numbers); miss.usable() {
			return &miss
		}
	}
	return nil
}

var threshold = lazy(`\d\.\d+\)?"? (?:[<>]=?|(?:is not|not|to be) (?:greater|less|above|below)[a-z ]*) ` +
	`"?-?0\.\d+(?:["\s]|\.?$)`)

// missesThreshold reports whether a score fell on the wrong side of a bound, as an accuracy does.
func missesThreshold(text string) bool {
	return strings.Contains(text, "0.") && list.AnyIn(text, " <", " >", " than ", " above ", " below ") &&
		threshold().MatchString(text)
}

// hasFraction reports whether text holds a number such as 0.5 or 1e-5, and not just an address or version.
func hasFraction(text string) bool {
	notInNumber := func(r rune) bool { return !strings.ContainsRune("0123456789.e-", r) }
	for number := range strings.FieldsFuncSeq(text, notInNumber) {
		number = strings.Trim(number, ".e-")
		if strings.Count(number, ".") == 1 || strings.Contains(number, "e-") {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func missBetween(setting string, actual, expected, allowed float64) Miss {
	return Miss{
		Setting: setting, Allowed: allowed, Needed: math.Abs(actual - expected), Actual: actual, Expected: expected,
	}
}

// ordered reads a form whose numbers, at these places, are the two values and the tolerance.
func ordered(setting string, actual, expected, allowed int) func([]float64) Miss {
	return func(n []float64) Miss { return missBetween(setting, n[actual], n[expected], n[allowed]) }
}

// toPlaces reads the two values, and the decimal places to which they must agree.
func toPlaces(setting string) func([]float64) Miss {
	return func(n []float64) Miss { return missBetween(setting, n[0], n[1], 0.5*math.Pow(10, -n[2])) }
}

// valuesOnly reads a form that does not log its tolerance.
func valuesOnly(setting string) func([]float64) Miss {
	return func(n []float64) Miss { return missBetween(setting, n[0], n[1], 0) }
}

// cheaperMiss picks whichever of the relative and absolute tolerance has to grow less.
func cheaperMiss(rtol, relative, atol, absolute float64) Miss {
	byRelative := Miss{Setting: "rtol", Allowed: rtol, Needed: relative}
	// A relative error of 1 or more comes from an expected value near zero, which no rtol covers.
	if !byRelative.usable() || relative >= 1 || atol > 0 && absolute*rtol < relative*atol {
		return Miss{Setting: "atol", Allowed: atol, Needed: absolute}
	}
	return byRelative
}

// scaledError reads an error given as |a-b| / (atol + rtol*|b|).
func scaledError(n []float64) Miss {
	scale, rtol, atol, a, b := n[0], n[1], n[2], n[3], n[4]
	gap := scale * (atol + rtol*math.Abs(b))
	switch {
	case a == 0 && b == 0:
		return Miss{Setting: "rtol", Allowed: rtol, Needed: scale * rtol}
	case atol > rtol*math.Abs(b) || b == 0:
		return Miss{Setting: "atol", Allowed: atol, Needed: gap - rtol*math.Abs(b), Actual: a, Expected: b}
	}
	return Miss{Setting: "rtol", Allowed: rtol, Needed: (gap - atol) / math.Abs(b), Actual: a, Expected: b}
}

// overLimit reads "error <= limit". With a whole limit it is more likely a count or a time.
func overLimit(n []float64) Miss {
	if n[1] == math.Trunc(n[1]) {
		return Miss{}
	}
	return Miss{Setting: "tolerance", Allowed: n[1], Needed: n[0]}
}

// nearlyEqual is a miss only if rounding could explain it.
func nearlyEqual(actual, expected float64) Miss {
	const rounding = 0.01
	whole := actual == math.Trunc(actual) && expected == math.Trunc(expected)
	if whole || math.Abs(actual-expected) > rounding*math.Abs(expected) {
		return Miss{}
	}
	return missBetween("delta", actual, expected, 0)
}
