package rust

import "github.com/flaketender/flaketender/internal/runner/kit"

var options = kit.Options{
	Keep: "--features= -F= --all-features --no-default-features --release -r --profile= --locked --frozen --offline " +
		"--include-ignored --test-threads= --",
	Drop:   "-* --target= -p= --package= --exclude= --test= --manifest-path= --skip= -j= --jobs= -Z= --color=",
	Prized: "--all-features", Variables: "RUSTFLAGS RUST_MIN_STACK RUST_TEST_THREADS", Placed: true,
	Actions: map[string]string{"actions-rs/cargo": "cargo $command $args"},
	Starts: []kit.Starter{
		{Program: cargoName, Verbs: "nextest", Then: "nextest run", Special: true},
		{Program: cargoName, Verbs: "test llvm-cov tarpaulin", Then: "test"},
	},
}
