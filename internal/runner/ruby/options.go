package ruby

import "github.com/flaketender/flaketender/internal/runner/kit"

const variables = "RAILS_ENV RACK_ENV RUBYOPT"

var rspecOptions = kit.Options{
	Keep: "-I= -r= --require= -O= --options= --default-path= --pattern= -P= --exclude-pattern=",
	Drop: "-f= -f* --format= -o= --out= --color --force-color --no-color --tty -b --backtrace -p --profile= --fail-fast " +
		"--order= --seed= -t= --tag= -e= --example= --only-failures",
	Variables: variables, Paths: true,
}

var minitestOptions = kit.Options{
	Drop: "-*", Variables: variables, Starts: []kit.Starter{{Program: "rails", Verbs: "test test:all", Then: "test"}},
}
