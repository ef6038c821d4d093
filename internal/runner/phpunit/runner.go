// Package phpunit is the runner of PHPUnit.
package phpunit

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// Runner returns the PHPUnit runner.
func Runner() kit.Runner {
	return kit.Runner{
		Name: name, Facts: facts, ID: id, Parse: parse, FromCase: fromCase, Log: logFormat,
		Detect: detect, Locate: outline.LocateAmong(testFiles), List: outline.ListFile, Seeding: seeding, Command: command,
		Quarantine: outline.Quarantine(quarantine, quarantineInherited), Pin: outline.Pin(pin), Marks: outline.Marks(marks),
	}
}

var facts = kit.Declare(name, kit.Facts{
	Options:   options,
	Naming:    flake.Naming{Family: name, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Sources:   []string{".php"}, RunsAnySource: true,
	Programs: []kit.Program{{Name: "phpunit", Selectors: []string{"--filter"}}},
	Setup: []kit.Setup{{
		Action: "shivammathur/setup-php@v2", Script: "if [ -f composer.json ]; then composer install; fi",
	}},
	Thread: kit.Thread{
		Words: []string{"phpunit"}, TestWords: []string{"phpunit"}, Extensions: []string{".php"},
		TestFiles: []string{"Test.php"},
		Opens: func(line string) bool {
			return strings.HasPrefix(line, "PHPUnit ") && strings.Contains(line, "Bergmann")
		},
	},
})
