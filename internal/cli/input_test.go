package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/flaketender/flaketender/internal/archive"
	"github.com/flaketender/flaketender/internal/archive/archivetest"
	"github.com/flaketender/flaketender/internal/flake"
	"github.com/flaketender/flaketender/internal/runner"
	"github.com/flaketender/flaketender/internal/upload"
)

const passingReport = `<testsuite><testcase name="c"/></testsuite>`

func runWithInput(stdin string, args ...string) (code int, stdout, stderr string) {
	var out, problems strings.Builder
	code = Main(nil, args, strings.NewReader(stdin), &out, &problems)
	return code, out.String(), problems.String()
}

func TestPackedResultsReadLikePlainOnes(t *testing.T) {
	files := []string{
		"go.log", failingGoLog, "pom.xml", "<?xml version='1.0'?><project/>", "stderr.txt", "", "notes.md", "hello",
	}
	_, want, _ := runResults(failingGoLog, "-")
	for name, packed := range map[string]string{
		"gzip": archivetest.Gzip(failingGoLog), "zip": archivetest.Zip(files...),
		"tar.gz": archivetest.Gzip(archivetest.Tar(files...)),
	} {
		if code, got, stderr := runResults(packed, "-"); code != 0 || got != want {
			t.Errorf("%s: exit %d: %s%s", name, code, got, stderr)
		}
	}
}

func TestAFaultInAnArchiveFailsTheCommand(t *testing.T) {
	whole := archivetest.Gzip(passingReport)
	for want, packed := range map[string]string{
		"has no test report":           archivetest.Zip("notes.md", "hello"),
		"b.xml: the report is cut off": archivetest.Zip("a.xml", passingReport, "b.xml", "<testsuite><testca"),
		"b.xml: it is empty":           archivetest.Zip("a.xml", passingReport, "b.xml", ""),
		"damaged or cut off":           whole[:len(whole)-4],
	} {
		for _, command := range [][]string{{"results", "-"}, {"gate", "--repo", t.TempDir(), "-"}} {
			if code, _, stderr := runWithInput(packed, command...); code != exitError || !strings.Contains(stderr, want) {
				t.Errorf("%s: want %q, got exit %d: %s", command[0], want, code, stderr)
			}
		}
	}
}

func TestUploadSendsTheTextOfEveryFile(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.xml": "\uFEFFone\r\n", "b.log.gz": archivetest.Gzip("two"), "c.zip": archivetest.Zip("d/e.xml", "three"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// The server answers with what it got.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var receipt upload.Receipt
		err := archive.Walk(r.Body, func(name string, file io.Reader) error {
			text, err := io.ReadAll(file)
			receipt.Problems = append(receipt.Problems, name+"="+string(text))
			return err
		})
		if err = errors.Join(err, json.NewEncoder(w).Encode(receipt)); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	for pattern, want := range map[string]string{
		"*": "\na.xml=one\n\nb.log=two\nc.zip/d/e.xml=three\n", "c.zip": "\nd/e.xml=three\n",
	} {
		code, stdout, stderr := runWithInput("", "upload", "--server", server.URL, "--token", "t", "--commit", "abcdef0",
			filepath.Join(dir, pattern))
		if code != 0 || !strings.HasSuffix(stdout, want) {
			t.Errorf("%s: exit %d: %q %s", pattern, code, stdout, stderr)
		}
	}
}

// readers are the commands that read standard input.
func readers(t *testing.T) [][]string {
	t.Helper()
	return [][]string{
		{"results", "-"}, {"gate", "--repo", t.TempDir(), "-"}, {"triage", "-"},
		{"upload", "--server", refusingServer(t), "--token", "t", "--commit", "abcdef0", "-"},
	}
}

func TestCommandsSayThatAFileIsNotUTF8(t *testing.T) {
	unmarked, err := textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM).NewEncoder().String(failingGoLog)
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range readers(t) {
		if _, _, stderr := runWithInput(failingGoLog+"caf\xe9\n", command...); !strings.Contains(stderr, "not UTF-8") {
			t.Errorf("%s of Latin-1: %s", command[0], stderr)
		}
		if code, _, stderr := runWithInput(unmarked, command...); code != exitError ||
			!strings.Contains(stderr, "no byte order mark") {
			t.Errorf("%s of UTF-16 with no mark: exit %d: %s", command[0], code, stderr)
		}
		if _, _, stderr := runWithInput(failingGoLog+"café\n", command...); strings.Contains(stderr, "UTF-8") {
			t.Errorf("%s of UTF-8: %s", command[0], stderr)
		}
	}
}

func TestCommandsSayThatACheckoutsFileIsNotUTF8(t *testing.T) {
	const config, gate, workflow = ".github/flaketender.yml", runner.GateDir + "/a.json", ".github/workflows/ci.yml"
	dir := t.TempDir()
	for name, content := range map[string]string{
		config: "# caf\xe9\n", workflow: "name: caf\xe9\n", "plan.json": `{"format": 1, "id": "caf` + "\xe9\"}",
		gate: `{"format": 1, "test": {"name": "caf` + "\xe9\"}}",
	} {
		name = filepath.Join(dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		file    string
		command []string
	}{
		{config, []string{"config", "check", dir}},
		{config, []string{"triage", "--repo", dir, "-"}},
		{config, []string{"quarantine", "--repo", dir, "--test", "a"}},
		{gate, []string{"gate", "--repo", dir, "-"}},
		{"plan.json", []string{"sweep", "--repo", dir, "--plan-file", filepath.Join(dir, "plan.json")}},
		{workflow, []string{"init", dir}},
	} {
		want := filepath.Join(dir, c.file) + ": it is not UTF-8"
		if _, _, stderr := runWithInput(passingReport, c.command...); !strings.Contains(stderr, want) {
			t.Errorf("%s: want %q in %s", c.command[0], want, stderr)
		}
	}
}

// stalled is a terminal at which somebody presses Ctrl-C and types nothing.
type stalled struct {
	interrupt func()
	until     <-chan struct{}
}

func (s stalled) Read([]byte) (int, error) {
	s.interrupt()
	<-s.until
	return 0, io.EOF
}

func TestAnInterruptEndsAWaitForInput(t *testing.T) {
	for _, command := range readers(t) {
		ctx, interrupt := context.WithCancel(t.Context())
		root := newRoot(nil)
		root.SetArgs(command)
		root.SetIn(io.MultiReader(strings.NewReader(passingReport), stalled{interrupt, t.Context().Done()}))
		root.SetOut(io.Discard)
		if err := root.ExecuteContext(ctx); !errors.Is(err, errInterrupted) {
			t.Errorf("%s: %v", command[0], err)
		}
	}
}

func TestNoCommandPrintsControlCharacters(t *testing.T) {
	const name = "a\x1b]0;title\a\x1b[2J\u009b2J\x7f\bz"
	event, _ := json.Marshal(map[string]string{"Action": "fail", "Package": "p", "Test": "Test" + name})
	file := filepath.Join(t.TempDir(), "report.xml")
	if err := os.WriteFile(file, []byte("<testcase name='a\u009b2J\x7f&#13;z'><failure/></testcase>"), 0o600); err != nil {
		t.Fatal(err)
	}
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	for _, command := range append(readers(t), []string{"results", name}, []string{"gate", "--repo", t.TempDir(), file}) {
		if _, stdout, stderr := runWithInput(string(event)+"\n", command...); strings.ContainsFunc(stdout+stderr, control) {
			t.Errorf("%s printed %q", command[0], stdout+stderr)
		}
	}
	_, stdout, _ := runResults("", "--json", file)
	var got struct{ Runs []flake.Run }
	err := json.Unmarshal([]byte(stdout), &got)
	if err != nil || strings.ContainsFunc(stdout, control) || len(got.Runs) != 1 ||
		got.Runs[0].Test.Name != "a\u009b2J\x7f\rz" {
		t.Errorf("JSON: %q, %v", stdout, err)
	}
}

func refusingServer(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "refused\x1b[2J", http.StatusBadRequest)
	}))
	t.Cleanup(server.Close)
	return server.URL
}
