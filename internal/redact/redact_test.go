package redact

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// Tokens are put together here, so that no scanner takes this file for a leak.
const random = "Zq7Lm2Xv9Rt4Kw8Np3Hs6Jd1Fg5Bc0Ya" + "Ue7Ti2Oo9Pl4Mk8Nj3Bh6Vg1Cf5Xd0Zs"

var (
	gitHub = "ghp" + "_" + random[:36]
	pem    = "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random + "\n" + random +
		"\nAb==\n-----END RSA PRIVATE" + " KEY-----"
	tokens = []string{
		gitHub, "ghs" + "_" + strings.Repeat("a", 36), "github_pat" + "_11" + random[:20] + "_" + random[:59],
		"AKIA" + strings.ToUpper(random[:16]), "xoxb" + "-1234567890-1234567890-" + random[:24], "npm" + "_" + random[:36],
		"AIza" + random[:35], "sk_live" + "_" + random[:24], "glpat" + "-" + random[:20], "sk" + "-proj-" + random,
		"eyJ" + "hbGciOiJIUzI1NiJ9.eyJ" + "zdWIiOiIxIn0." + random[:43], pem,
		"hooks.slack.com/services" + "/T0123ABCD/B0123ABCD/" + random[:24],
	}
)

func TestTokensAreMaskedWhereverTheyStand(t *testing.T) {
	for _, token := range tokens {
		for _, frame := range []string{
			"§", "got '§', want 1", "x=§&y=1", `a\n§\n`, "a%3D§", "\x1b[31m§\x1b[0m", "test[§]", "é§.",
		} {
			text := strings.Replace(frame, "§", token, 1)
			if got, want := Text(text), strings.Replace(frame, "§", mask, 1); got != want {
				t.Errorf("%q gave %q", text, got)
			}
			if got := Name(text); len(got) != len(frame)-len("§")+len("***1234") || Name(got) != got || Text(got) != got {
				t.Errorf("as a name, %q gave %q", text, got)
			}
		}
	}
}

// masked has each secret between « and ».
var masked = []string{
	"dial postgres://ci:«hunter»@db:5432/app: refused", "redis://:«p@ss/w0rd»@cache", "amqp://u:«a/b»@host/@x/y",
	"https://«0123456789abcdef0123»@sentry.example/1", "smtp://me@example.com:«pw»@mail", "root:«pw»@tcp(db:3306)/app",
	"https://x-access-token:«" + gitHub + "»@example.com/a.git", "mongodb://u:«cutsho»…",
	"password=«hunter»", "host=db password=«a;b» dbname=x", "Server=x;Pwd=«abc»;User=y", "PGPASSWORD=«abc» psql",
	`{"password": "«two words»", "user": "me"}`, `{\"client_secret\":\"«abcdefgh»\"}`, `{'api_key': '«abcdefghij»'}`,
	`:password => "«a\"b»"`, "{User:me Password:«hunter2»}", "config:\n  password: «swordfish»\n  user: me",
	"aws_secret_access_key = «/" + random[:39] + "»", "GET /a?access_token=«abcdefghijkl»&page=2 failed",
	"https://blob.example/a?sv=1&sig=«abc%2Bdef»", "mysql --password «hunter2» app", "//registry/:_authToken=«abcd-efgh»",
	"Authorization: Basic «dTpw»", "map[Authorization:[Bearer «abc»]]", `"authorization": "token «abcdef»"`,
	"sent Bearer «a1b2c3d4e5».", "X-Api-Key: «a1b2c3d4e5»", "Cookie: «session=a1b2c3d4»", `env["DB_PASSWORD"] = "«abc»"`,
	"assert '«" + gitHub[:12] + "..." + gitHub[27:] + "»' == 'x'", "stored: «" + gitHub[:9] + "»…",
	"E   «" + strings.ReplaceAll(pem, "\n", "\nE   ") + "»\nafter", `"«` + strings.ReplaceAll(pem, "\n", `\n`) + `»\n"`,
	"«" + pem[:70] + "»…", "token=«" + strings.Repeat(random, 70) + "» sent",
}

func unmark(marked string) (text, want string) {
	before, rest, _ := strings.Cut(marked, "«")
	secret, after, _ := strings.Cut(rest, "»")
	return before + secret + after, before + mask + after
}

func TestSecretsAreKnownByTheirPlace(t *testing.T) {
	for _, marked := range masked {
		if text, want := unmark(marked); Text(text) != want {
			t.Errorf("%q gave %q", text, Text(text))
		}
	}
}

var kept = []string{
	"MXNET_TEST_SEED=1234567890 --seed 0xDEADBEEF -Dtests.seed=8A3F9C2B1D4E5F60:AB12 TOKEN_SEED=12ab34cd56",
	"commit 4740047a9c1d2e3f4a5b6c7d8e9f0a1b2c3d4e5f, sha256:" + strings.Repeat("0a", 32),
	"id=550e8400-e29b-41d4-a716-446655440000", "http://localhost:3000/@vite/client",
	"git@example.com:a/b.git ssh://git@example.com:22/a", "http://[::1]:80/a@b", "https://example.com/a:b@c",
	"postgres://u:${PASSWORD}@db postgres://u:***@db", "http://localhost:8080,me@example.com",
	"SyntaxError: Unexpected token: punc", "invalid token: expired", "get secret: connection refused",
	"wrong password: try again", "password=None token=nil password=$PASSWORD",
	"assert token == other1234", "auth::token::tests::refresh1", "tests/test_token.py::test_v2_refresh",
	"token_test.go:1234: max_tokens=4096 token=12", "PWD=/home/runner/work", "authorization: denied",
	"the Bearer token is missing", "key=abcdefgh12 cache_key=a1b2c3d4e5", "test_github_pat_is_refused_when_it_has_expired",
	"TestHighs_WhenThereAreManyValuesInIt", "npm_config_cache", "task-0123456789abcdef0123456789abcdef",
	"sk-learn-is-not-installed-on-python-3-12", "eyJ" + "wYWdlIjoyLCJzaXplIjoxMDB9",
	"want -----BEGIN PRIVATE" + " KEY----- first", "-----BEGIN CERTIFICATE-----\n" + random, "--password --verbose1",
}

func TestWhatIsNoSecretStays(t *testing.T) {
	for _, text := range kept {
		if Text(text) != text || Name(text) != text {
			t.Errorf("%q gave %q and %q", text, Text(text), Name(text))
		}
	}
}

func TestNamesStayUsableAndApart(t *testing.T) {
	for _, name := range []string{"rejects password=abc123", "test_parse[http://user:pass@host]"} {
		if Name(name) != name {
			t.Errorf("%q gave %q", name, Name(name))
		}
	}
	one, other := Name("test[pg://ci:s3cretOne@db]"), Name("test[pg://ci:s3cretTwo@db]")
	if one == other || strings.Contains(one+other, "s3cret") || Text(one) != one {
		t.Error(one, other)
	}
}

func TestJSONKeepsAllElse(t *testing.T) {
	const document = `{"n": 12345678901234567890, "name" : "password=abc", "suite": ["a", "password=abc"],
		"body": "a\npassword=%s\u0026b=\"", "https://a/?token=%s": {"id": "%s"}}`
	fill := func(with ...string) (text string) {
		text = document
		for _, value := range with {
			text = strings.Replace(text, "%s", value, 1)
		}
		return text
	}
	if got := string(JSON([]byte(fill("abc", "abcdefgh", gitHub)))); got != fill(mask, mask, Name(gitHub)) {
		t.Error(got)
	}
}

func TestTheValuesOfSecretVariables(t *testing.T) {
	const phrase = "correct horse\nbattery staple"
	values := FromEnvironment([]string{
		"DEPLOY_KEY=" + random[:40], "DB=postgres://ci:p%40ssword@db/app", "PLAIN=declared", "MY_PASSPHRASE=" + phrase,
		"PWD=/work/checkout", "SSH_AUTH_SOCK=/tmp/agent.1234", "POSTGRES_PASSWORD=postgres", "USE_TOKEN=true",
		"TOKEN_SEED=123456", "GIT_AUTHOR_NAME=somebody",
	}, []string{"PLAIN"})
	for _, marked := range []string{
		"got «" + random[:40] + "»!", "got «" + random[:5] + "»…", "got ...«" + random[35:40] + "»", "«" + random[9:25] + "»",
		"«" + base64.RawStdEncoding.EncodeToString([]byte(random[:40])) + "»==", "login «p@ssword» refused",
		"«declared»", "said «correct horse battery staple»",
	} {
		if text, want := unmark(marked); values.Text(text) != want {
			t.Errorf("%q gave %q", text, values.Text(text))
		}
	}
	const plain = "somebody ran postgres in /work/checkout with /tmp/agent.1234 and 123456: true"
	if values.Text(plain) != plain {
		t.Error(values.Text(plain))
	}
}

func FuzzText(f *testing.F) {
	for _, marked := range append(masked, kept...) {
		text, _ := unmark(marked)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Text(text)
		if utf8.ValidString(text) && (!utf8.ValidString(got) || !utf8.ValidString(Name(text))) {
			t.Errorf("a character was split: %q", got)
		}
		for _, hide := range []func(string) string{Text, Name} {
			got := hide(text + " " + gitHub + " " + text)
			if strings.Count(got, gitHub[4:]) > 2*strings.Count(text, gitHub[4:]) {
				t.Errorf("a token is left in %q", got)
			}
		}
		document, _ := json.Marshal(map[string]string{"body": text})
		var read map[string]string
		if err := json.Unmarshal(JSON(document), &read); err != nil || utf8.ValidString(text) && read["body"] != got {
			t.Errorf("as JSON it gave %q, %v", read, err)
		}
		if json.Valid([]byte(text)) && !json.Valid(JSON([]byte(text))) {
			t.Errorf("%q is no longer JSON", JSON([]byte(text)))
		}
		FromEnvironment([]string{"A_TOKEN=" + text}, nil).Text(text)
	})
}

func BenchmarkText(b *testing.B) {
	for name, line := range map[string]string{
		"log":     "2026-01-02T03:04:05Z cart_test.go:41: GET https://example.com/a?b=c: got status=503, want 200\n",
		"secrets": "password=hunter2 " + gitHub + "\n", "colons": "abc:", "addresses": "a://b:", "prefixes": "eyJ-",
		"quotes": "token:\"$", "keys": pem[:32], "words": "token:",
	} {
		text := strings.Repeat(line, 1<<20/len(line))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
