package redact

import "strings"

// shape is a kind of token: a prefix, and at least so many bytes of a class.
type shape struct {
	prefix string
	body   *class
	least  int
}

var shapes = []shape{
	// GitHub and GitLab.
	{"ghp_", alnum, 20}, {"gho_", alnum, 20}, {"ghu_", alnum, 20}, {"ghs_", alnum, 20}, {"ghr_", alnum, 20},
	{"github_pat_", dashed, 22}, {"glpat-", dashed, 20}, {"glrt-", dashed, 20}, {"glcbt-", dashed, 20},
	// AWS, Google, DigitalOcean and Vault.
	{"AKIA", capitals, 16}, {"ASIA", capitals, 16}, {"AIza", dashed, 30}, {"ya29.", dotted, 20},
	{"GOCSPX-", dashed, 20}, {"dop_v1_", alnum, 32}, {"hvs.", dashed, 24},
	// Slack and Discord.
	{"xoxb-", dashed, 10}, {"xoxp-", dashed, 10}, {"xoxa-", dashed, 10}, {"xoxr-", dashed, 10}, {"xoxs-", dashed, 10},
	{"xoxe-", dashed, 10}, {"xapp-", dashed, 20},
	{"hooks.slack.com/services/", pathed, 20}, {"discord.com/api/webhooks/", pathed, 20},
	// Registries and CI.
	{"npm_", alnum, 30}, {"pypi-Ag", dashed, 30}, {"rubygems_", alnum, 40}, {"dckr_pat_", dashed, 20},
	{"hf_", alnum, 30}, {"bkua_", alnum, 30}, {"CCIPAT_", dashed, 30},
	// Stripe, Shopify, SendGrid, and OpenAI and its like.
	{"sk_live_", alnum, 16}, {"sk_test_", alnum, 16}, {"rk_live_", alnum, 16}, {"rk_test_", alnum, 16},
	{"whsec_", alnum, 24}, {"shpat_", alnum, 32}, {"SG.", dotted, 60}, {"sk-", dashed, 32},
	// A JSON web token, our own upload token, and a key of age.
	{jwtPrefix, dotted, 24}, {"flkt_", capitals, 20}, {"AGE-SECRET-KEY-1", capitals, 20},
}

const (
	jwtPrefix = "eyJ"
	// shapeWindow is how much of a token is looked at to tell whether it is one.
	shapeWindow = 256
)

func token(text string, at int) span {
	for i := range shapes {
		s := &shapes[i]
		if s.prefix[0] != text[at] || !strings.HasPrefix(text[at:], s.prefix) || !startsWord(text, at) {
			continue
		}
		from := at + len(s.prefix)
		to := s.body.end(upTo(text, from+shapeWindow), from)
		if !s.fits(text[from:to], ellipsis(text[to:]) > 0) {
			continue
		}
		// Runners cut the middle out of a long value.
		to = s.body.end(text, to)
		if cut := to + ellipsis(text[to:]); s.body.end(text, cut) > cut {
			to = s.body.end(text, cut)
		}
		return span{at, at + len(strings.TrimRight(text[at:to], "."))}
	}
	return span{}
}

// startsWord allows for the end of an escape, such as \n, %3D or a colour.
func startsWord(text string, at int) bool {
	before := text[max(0, at-len("%3D")):at]
	if before == "" || !alnum[before[len(before)-1]] || strings.ContainsAny(before, `%\`) {
		return true
	}
	return len(before) > 1 && before[len(before)-1] == 'm' && digit[before[len(before)-2]]
}

func (s *shape) fits(body string, cut bool) bool {
	switch {
	case s.prefix == jwtPrefix:
		// Any JSON in base64 starts so.
		return len(body) >= s.least && (cut || len(body) == shapeWindow || strings.Contains(body, ".ey"))
	case cut && len(body) < s.least:
		return strings.ContainsAny(body, digits+uppers)
	case len(body) < s.least:
		return false
	}
	// Words that are joined by dashes make a name, as in test_github_pat_is_refused_when_it_has_expired.
	joinsWords := strings.ContainsAny(body, "_-.") && !strings.ContainsAny(body, digits)
	lowerCase := s.prefix == "sk-" && strings.Contains(body, "-") && !strings.ContainsAny(body, uppers)
	return !joinsWords && !lowerCase
}

// privateKey finds a PEM block, whose lines may have a log's prefixes and whose end may be cut off.
func privateKey(text string, at int) span {
	const begin, end, dashes, longestLabel, longestGap = "-----BEGIN ", "-----END ", "-----", 50, 100
	if !strings.HasPrefix(text[at:], begin) {
		return span{}
	}
	label, _, closed := strings.Cut(upTo(text[at+len(begin):], longestLabel), dashes)
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return span{}
	}
	var found span
	last := at + len(begin) + len(label) + len(dashes)
	for i := last; i < len(text) && i-last < longestGap; {
		if strings.HasPrefix(text[i:], end+label+dashes) {
			return span{at, i + len(end+label+dashes)}
		}
		run := base64d.end(text, i)
		if run-i >= longWord || run > i && ellipsis(text[run:]) > 0 {
			last, found = run, span{at, run}
		}
		i = max(run, i+1)
	}
	return found
}

// addressPassword finds the password of scheme://user:password@host, or of MySQL's user:password@tcp(host).
func addressPassword(text string, at int) (s span) {
	const longestLogin = 512
	switch {
	case strings.HasPrefix(text[at:], "://"):
		from := at + len("://")
		s = loginIn(text[from:inWord.end(upTo(text, from+longestLogin), from)])
		s = span{from + s.start, from + s.end}
	case strings.HasPrefix(text[at:], "@tcp("):
		from := max(0, at-longestLogin)
		from += inWord.start(text[from:], at-from)
		if colon := strings.IndexByte(text[from:at], ':'); colon >= 0 {
			s = span{from + colon + 1, at}
		}
	}
	if isPlaceholder(text[s.start:s.end]) {
		return span{}
	}
	return s
}

// loginIn takes an address after its scheme. People leave / and @ in a password unescaped.
func loginIn(address string) span {
	user := strings.IndexAny(address, ":@/?#[")
	switch {
	case user < 0:
		return span{}
	case address[user] == '@' && generated(address[:user], longWord):
		// A token can stand in the user's place.
		return span{0, user}
	case address[user] == '@':
		// The user may be an e-mail address.
		next := user + 1 + dotted.end(address[user+1:], 0)
		if !strings.HasPrefix(address[next:], ":") {
			return span{}
		}
		user = next
	case address[user] != ':':
		return span{}
	}
	from := user + 1
	if port := digit.end(address, from); hasAnyPrefix(address[port:], "/", "?", "#", ",", ";", ")", "…") {
		return span{}
	}
	host := strings.IndexByte(address[from:], '@')
	if host < 0 {
		if cut := strings.Index(address[from:], "…"); cut > 0 {
			return span{from, from + cut}
		}
		return span{}
	}
	host += from
	if more := strings.IndexAny(address[host:], "?,;"); more >= 0 {
		address = address[:host+more]
	}
	// An @ after a slash starts a name, as in /@scope/package.
	address, _, _ = strings.Cut(address[host:], "/@")
	return span{from, host + strings.LastIndexByte(address, '@')}
}
