package phpunit

import (
	"strings"

	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

var facts = kit.Declare(name, kit.Facts{
	Naming:    flake.Naming{Family: name, Titles: flake.Whole},
	Isolation: kit.OneProcess,
	Sources:   []string{".php"},
	Programs:  []kit.Program{{Name: "phpunit", Selectors: []string{"--filter"}}},
	Steps:     "pest",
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
