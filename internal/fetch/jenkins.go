package fetch

import (
	"net/url"
	"slices"
	"strings"
)

// rawLog turns the address of a Jenkins build's page into that of its plain
// text. Any other address stays as it is.
func rawLog(u *url.URL) *url.URL {
	parts := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	text := blueOcean(parts)
	if text == nil {
		text = classic(parts)
	}
	if text == nil {
		return u
	}
	raw, err := url.Parse(u.Scheme + "://" + u.Host + "/" + strings.Join(text, "/"))
	if err != nil {
		return u
	}
	return raw
}

// classic reads [PREFIX/]job/NAME[/job/NAME...][/AXES]/BUILD[/PAGE].
func classic(parts []string) []string {
	i := slices.Index(parts, "job")
	if i < 0 {
		return nil
	}
	for i+1 < len(parts) && parts[i] == "job" {
		i += 2
	}
	if i+1 < len(parts) && isAxes(parts[i]) {
		i++
	}
	if i >= len(parts) || !isNumber(parts[i]) {
		return nil
	}
	if i++; i < len(parts) && isAxes(parts[i]) {
		i++
	}
	if i < len(parts) && !slices.Contains([]string{"console", "consoleFull", "display", "testReport", "pipeline-console", "pipeline-overview", "flowGraphTable"}, parts[i]) {
		return nil // an artifact, or text already
	}
	return append(parts[:i:i], "consoleText")
}

// isAxes reports a matrix job's configuration, such as os=linux,jdk=17.
func isAxes(part string) bool { return strings.Contains(part, "=") }

// blueOcean reads [PREFIX/]blue/organizations/ORG/FOLDER%2FJOB/detail/BRANCH/BUILD[/pipeline/NODE].
func blueOcean(parts []string) []string {
	i := slices.Index(parts, "blue")
	if i < 0 || len(parts) < i+7 || parts[i+1] != "organizations" || parts[i+4] != "detail" || !isNumber(parts[i+6]) {
		return nil
	}
	organization, branch, build, page := parts[i+2], parts[i+5], parts[i+6], parts[i+7:]
	jobs := strings.Split(strings.ReplaceAll(parts[i+3], "%2f", "%2F"), "%2F")
	// A job without branches repeats its own name there. A branch's job is named by its escaped name.
	hasBranch := branch != jobs[len(jobs)-1]
	branch = strings.ReplaceAll(branch, "%2F", "%252F")

	text := slices.Clone(parts[:i])
	if len(page) >= 2 && page[0] == "pipeline" && isNumber(page[1]) { // one stage, not the whole build
		text = append(text, "blue/rest/organizations", organization, "pipelines", strings.Join(jobs, "/pipelines/"))
		if hasBranch {
			text = append(text, "branches", branch)
		}
		return append(text, "runs", build, "nodes", page[1], "log/?start=0")
	}
	if hasBranch {
		jobs = append(jobs, branch)
	}
	return append(text, "job", strings.Join(jobs, "/job/"), build, "consoleText")
}
