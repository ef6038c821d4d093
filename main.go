// Command flaketender looks after flaky-test issues on GitHub.
package main

import (
	_ "embed"
	"os"

	"github.com/flaketender/flaketender/internal/cli"
)

//go:embed app.yml
var manifest []byte

func main() {
	os.Exit(cli.Main(manifest, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
