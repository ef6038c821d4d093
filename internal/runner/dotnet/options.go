package dotnet

import (
	"slices"

	"github.com/flaketender/flaketender/internal/runner/kit"
)

// options keeps only what a build takes too.
var options = kit.Options{
	Keep: "-c= --configuration= -p:* --property:*", Drop: "-* -p:Collect* -p:Coverlet*", Placed: true,
}

// buildOptions picks those out of the config's arguments.
func buildOptions(args []string) []string {
	kept, _ := options.Sort(args, nil)
	return slices.Concat(kept...)
}
