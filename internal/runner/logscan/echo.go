package logscan

import "github.com/flaketender/flaketender/internal/runner/kit"

// echoes returns the format of the lines in which a log repeats a command, as make, npm and CI systems do.
func echoes(runners []kit.Runner) kit.LogFormat {
	format := kit.LogFormat{New: func(sink kit.Sink) kit.LogReader { return echoReader{runners, sink} }}
	for _, r := range runners {
		for _, failFast := range r.Log.FailFast {
			format.Literals = append(format.Literals, failFast.Echo...)
		}
	}
	return format
}

type echoReader struct {
	runners []kit.Runner
	sink    kit.Sink
}

func (e echoReader) Line(line string) bool {
	for i := range e.runners {
		for _, failFast := range e.runners[i].Log.FailFast {
			if option, ok := failFast.InEcho(line); ok {
				e.sink.FailFast(e.runners[i].Name, option)
			}
		}
	}
	return false
}

func (echoReader) Close() {}
