package config

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

func newKey(t *testing.T) string {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

func mustLoad(t *testing.T, e environment) Server {
	t.Helper()
	s, err := LoadServer(e.get)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// savedForms are the ways in which editors save a text file.
func savedForms(text string) []string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	return []string{text, crlf, "\ufeff" + crlf, utf16}
}

func TestServerSettings(t *testing.T) {
	want := Server{
		CredentialsPath: "flaketender.credentials.json", GitHubAPIURL: "https://api.github.com",
		DatabaseURL: "flaketender.db", Port: 3000, Workers: 16, DrainTimeout: 20 * time.Second,
	}
	got := mustLoad(t, nil)
	if diff := cmp.Diff(want, got); diff != "" || got.Registered() || !got.Allows("anyone") {
		t.Errorf("defaults (-want +got):\n%s", diff)
	}

	want.GitHubAPIURL, want.PublicURL, want.Host, want.Port = "https://git.example.com/api/v3",
		"https://flaky.example.com", "::1", 0
	want.AllowedAccounts, want.PollInterval, want.NoWritePacing = []string{"Acme", "b"}, time.Minute, true
	want.LogLevel, want.LogJSON = slog.LevelDebug, true
	got = mustLoad(t, environment{
		"GITHUB_API_URL": "https://git.example.com/api/v3/", "PUBLIC_URL": "Flaky.example.com/",
		"HOST": "::1", "PORT": " 0\r", "ALLOWED_ACCOUNTS": "@Acme, b,", "POLL_INTERVAL": "1M", "WRITE_PACING": "OFF",
		"LOG_LEVEL": "trace", "LOG_FORMAT": "JSON",
	})
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !got.Allows("acme") || got.Allows("acme2") || got.Address() != "[::1]:0" {
		t.Errorf("Allows or Address is wrong for %+v", got)
	}
}

func TestBadSettingIsNamedAndNoSecretShown(t *testing.T) {
	key := newKey(t)
	for _, c := range []struct{ name, value, want string }{
		{"APP_ID", "Iv1.abc", "APP_ID is \"Iv1.abc\"; it must be a whole number"},
		{"APP_ID", "12", "set PRIVATE_KEY or PRIVATE_KEY_PATH"},
		{"PRIVATE_KEY", key, "without APP_ID"},
		{"PRIVATE_KEY", key[:300], "PRIVATE_KEY is not a private key"},
		{"PRIVATE_KEY_PATH", key, "use PRIVATE_KEY"},
		{"PRIVATE_KEY_PATH", "absent.pem", "PRIVATE_KEY_PATH cannot be read"},
		{"PORT", "70000", "at most 65535"},
		{"WORKERS", "0", "at least 1"},
		{"POLL_INTERVAL", "60", "with its unit"},
		{"GITHUB_API_URL", "https://me:hunter2@example.com", "no user name"},
		{"PUBLIC_URL", "https://example.com/api/github/webhooks", "no path"},
		{"ALLOWED_ACCOUNTS", ",", "names nothing"},
		{"LOG_FORMAT", "xml", "text or json"},
	} {
		_, err := LoadServer(environment{c.name: c.value}.get)
		text := fmt.Sprint(err)
		if !strings.Contains(text, c.want) || strings.Contains(text, key[40:80]) || strings.Contains(text, "hunter2") {
			t.Errorf("%s=%.20q: %v; want %q", c.name, c.value, err, c.want)
		}
	}
}

func TestPrivateKeyInEveryForm(t *testing.T) {
	key := newKey(t)
	escaped := strings.ReplaceAll(key, "\n", `\n`)
	var forms []environment
	for _, value := range []string{key, escaped, `"` + escaped + `"`, strings.ReplaceAll(key, "\n", " "),
		base64.StdEncoding.EncodeToString([]byte(key))} {
		forms = append(forms, environment{"PRIVATE_KEY": value})
	}
	for _, content := range savedForms(key) {
		path := filepath.Join(t.TempDir(), "key.pem")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		forms = append(forms, environment{"PRIVATE_KEY_PATH": path})
	}
	for i, form := range forms {
		form["APP_ID"] = "1"
		if got := mustLoad(t, form); !bytes.Equal(got.PrivateKey, []byte(key)) {
			t.Errorf("form %d gave another key", i)
		}
	}
}

func FuzzServerSetting(f *testing.F) {
	for _, seed := range []string{"1", "-----BEGIN X-----\\nAAAA-----END X-----", "https://[::1]:80/", "1h", "a,@b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if origin, err := ParseOrigin(value); err == nil {
			if again, err := ParseOrigin(origin); again != origin {
				t.Errorf("%q gives %q, which gives %q, %v", value, origin, again, err)
			}
		}
		if key, err := privateKey(value); err == nil {
			if block, _ := pem.Decode(key); block == nil {
				t.Errorf("%q gives a key that is not PEM", value)
			}
		}
	})
}

func TestSavedCredentials(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "app.json")
	env := environment{"CREDENTIALS_PATH": path}
	want := mustLoad(t, env)
	want.AppID, want.PrivateKey, want.WebhookSecret, want.ClientID, want.ClientSecret = 7, []byte(newKey(t)),
		"hook", "id", "secret"
	want.GitHubAPIURL, want.PollInterval = "https://git.example.com/api/v3", time.Minute
	for _, err := range []error{want.CanSaveCredentials(), want.SaveCredentials()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	entries, _ := os.ReadDir(dir)
	if info, _ := os.Stat(path); len(entries) != 1 || (info.Mode().Perm() != 0o600 && runtime.GOOS != "windows") {
		t.Errorf("the folder holds %v, with mode %v", entries, info.Mode())
	}
	rewrite := func(content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	saved, _ := os.ReadFile(path)
	for _, content := range savedForms(string(saved)) {
		rewrite(content)
		if diff := cmp.Diff(want, mustLoad(t, env)); diff != "" {
			t.Errorf("(-saved +loaded):\n%s", diff)
		}
	}

	env["POLL_INTERVAL"] = "0"
	if got := mustLoad(t, env); got.PollInterval != 0 || got.AppID != 7 {
		t.Errorf("the environment did not win: %v, App %d", got.PollInterval, got.AppID)
	}
	otherApp := environment{"CREDENTIALS_PATH": path, "APP_ID": "8", "PRIVATE_KEY": newKey(t)}
	if got := mustLoad(t, otherApp); got.WebhookSecret != "" {
		t.Error("another App took the saved one's secret")
	}
	// A damaged file must not reopen setup.
	rewrite(string(saved[:len(saved)/2]))
	if _, err := LoadServer(env.get); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("half a file: %v", err)
	}
}

func TestDocsListEveryVariable(t *testing.T) {
	table := []byte("| Variable | Default | Meaning |\n|---|---|---|\n")
	for _, v := range ServerVariables() {
		if v.Default != "" {
			v.Default = "`" + v.Default + "`"
		}
		table = fmt.Appendf(table, "| `%s` | %s | %s |\n", v.Name, v.Default, v.Meaning)
	}
	page, err := os.ReadFile("../docs/operations.md")
	if err != nil || !bytes.Contains(page, append(table, '\n')) {
		t.Errorf("docs/operations.md (%v) must hold this table:\n%s", err, table)
	}
}
