package triage

import (
	"path"
	"strings"

	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/runner/kit"
)

// The tables of this file are gathered from what each runner says of itself.
var (
	// runnerWords are the words that name a runner and nothing else.
	runnerWords = runnerBy(func(t kit.Thread) []string { return t.Words })
	// runnerOptions name a test, and show the runner whatever the program.
	runnerOptions = runnerBy(func(t kit.Thread) []string { return t.Options })
	// runnerKeywords stand before a test's name in pasted source.
	runnerKeywords = runnerBy(func(t kit.Thread) []string { return strings.Fields(t.Keyword) })
	// sourceRunners maps the extensions of source files to the runner, where the language has only one.
	sourceRunners = sourceExtensions()
	programs      = programsByName()
)

func ofEachRunner(field func(kit.Thread) []string) (all []string) {
	for r := range runner.All() {
		all = append(all, field(r.Thread)...)
	}
	return all
}

func runnerBy(field func(kit.Thread) []string) map[string]string {
	table := map[string]string{}
	for r := range runner.All() {
		for _, key := range field(r.Thread) {
			table[key] = r.Name
		}
	}
	return table
}

func sourceExtensions() map[string]string {
	table := runnerBy(func(t kit.Thread) []string { return t.Extensions })
	others := []string{".c", ".sh"}
	for r := range runner.All() {
		others = append(others, r.Sources...)
	}
	for _, ending := range others {
		if _, known := table[path.Ext(ending)]; !known {
			table[path.Ext(ending)] = ""
		}
	}
	return table
}

// program is what a command's name says.
type program struct {
	kit.Program
	runner string
}

func programsByName() map[string]program {
	table := map[string]program{}
	for p, runnerName := range runner.Programs() {
		table[p.Name] = program{p, runnerName}
	}
	return table
}

// runnerNames lists, with a space after each, the runners' names and words that look like a test's name.
func runnerNames() string {
	var names strings.Builder
	for _, name := range append(runner.Names(), ofEachRunner(func(t kit.Thread) []string { return t.Words })...) {
		if strings.HasSuffix(name, "test") || strings.HasSuffix(name, "spec") {
			names.WriteString(name + " ")
		}
	}
	return names.String()
}

// anyOf writes the runners' words as a choice in a phrase pattern.
func anyOf(field func(kit.Thread) []string) string { return strings.Join(ofEachRunner(field), "|") }

func testWords(t kit.Thread) []string { return t.TestWords }

func toolWords(t kit.Thread) []string { return t.ToolWords }
