package phpunit

import "github.com/flaketender/flaketender/internal/runner/kit"

var options = kit.Options{
	Keep: "-c= --configuration= --bootstrap= -d= --process-isolation", Drop: "-*", Variables: "APP_ENV",
	Starts: []kit.Starter{{Program: "pest", Special: true}, {Program: "simple-phpunit", Special: true}},
}
