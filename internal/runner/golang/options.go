package golang

import (
	"strings"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// The flags of `go test`, by who acts on them. One that ends in "=" takes a value.
const (
	buildOptions = "-race -msan -asan -a -cover -covermode= -coverpkg= -p= -asmflags= -buildmode= -buildvcs -compiler= " +
		"-gcflags= -ldflags= -mod= -modfile= -pgo= -tags= -trimpath -toolexec= -installsuffix= -linkshared"
	binaryOptions = "-short -v -failfast -fullpath -timeout= -parallel= -cpu= -count= -run= -skip= -shuffle="
	goTestOptions = "-exec= -vet= -overlay= -json -x -coverprofile= -outputdir= -cpuprofile= -memprofile= -trace= " +
		"-blockprofile= -mutexprofile= -bench= -benchtime= -benchmem -fuzz= -fuzztime= -o= -C="
	variables = "GOFLAGS GODEBUG GOEXPERIMENT GOMAXPROCS GORACE CGO_ENABLED"
)

var goOptions = kit.Options{
	Keep: "-asmflags= -buildmode= -gcflags= -ldflags= -mod= -modfile= -tags= -timeout= -parallel= -exec=",
	Drop: "-v -x -a -p= -json -cover -covermode= -coverpkg= -coverprofile= -outputdir= -count= -run= -skip= -shuffle= " +
		"-failfast -cpu= -vet= -bench= -benchtime= -benchmem -cpuprofile= -memprofile= -test.* -C=",
	Prized: "-race", Idle: "-c", Variables: variables, Placed: true,
	Starts: []kit.Starter{
		{Program: "gotestsum", Wraps: true}, {Program: "go", Verbs: "test", Then: "test"}, {Program: "richgo", Verbs: "test"},
	},
}

var ginkgoOptions = kit.Options{Keep: "-race -tags= -timeout=", Drop: "-*", Variables: variables, Placed: true}

// givenArgs is the config's arguments, sorted for a sweep that builds the test binary once and starts it by itself.
type givenArgs struct {
	build, tags []string
	// rest is the others as `go test` takes them, and forBinary as the binary does.
	rest, forBinary []string
	// needsGoTest is true if one is for `go test` alone.
	needsGoTest bool
}

func sortArgs(args []string) (given givenArgs) {
	known := kit.Options{Keep: buildOptions + " " + binaryOptions + " " + goTestOptions}
	for i := 0; i < len(args); i++ {
		if args[i] == "-args" {
			given.rest, given.forBinary = append(given.rest, args[i:]...), append(given.forBinary, args[i+1:]...)
			break
		}
		flag := args[i]
		if _, entry := known.Judge(flag[min(1, len(flag)):]); entry != "" {
			flag = flag[1:] // Go takes two dashes for one.
		}
		if _, entry := known.Judge(flag); entry == flag+"=" && i+1 < len(args) {
			i++
			flag += "=" + args[i]
		}
		given.add(flag)
	}
	return given
}

func (g *givenArgs) add(flag string) {
	among := func(options string) bool {
		_, entry := kit.Options{Keep: options}.Judge(flag)
		return entry != ""
	}
	switch tags, isTags := strings.CutPrefix(flag, "-tags="); {
	case isTags:
		g.tags = strings.Fields(strings.ReplaceAll(tags, ",", " "))
	case among(buildOptions):
		g.build = append(g.build, flag)
	case among(binaryOptions):
		g.rest, g.forBinary = append(g.rest, flag), append(g.forBinary, "-test."+flag[1:])
	default:
		g.rest, g.forBinary = append(g.rest, flag), append(g.forBinary, flag)
		g.needsGoTest = g.needsGoTest || among(goTestOptions)
	}
}
