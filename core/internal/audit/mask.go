package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/core/internal/secret"
)

const masked = "***"

const (
	// secretName matches the end of a name whose value is a secret.
	secretName = `(?i:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret)[_-]?key` +
		`|[_-](?:key|pwd|pass|auth|pat))\d*`
	// secretValue captures a value, but stops at a command substitution: the log must show what runs.
	secretValue = `(?:\\"([^"\\\n$` + "`" + `]+)` +
		`|"((?:\\.|\$[^("\n]|[^"\\\n$` + "`" + `])+)` +
		`|'([^'\n]+)` +
		`|((?:\\[^"]|\$[^(\s;&|]|[^\s\\$;&|<>()'"` + "`" + `])+))`
	// tokenValue is a value that cannot hold shell syntax.
	tokenValue = `([\w.~+/=-]+)`
)

var nameHints = []string{"token", "secret", "pass", "credential", "key", "pwd", "auth", "_pat", "-pat"}

// A shape is a pattern whose groups capture a secret. Regexes are slow, so it is tried only on
// text that has one of its hints, in lower case.
type shape struct {
	hints   []string
	pattern func() *regexp.Regexp
}

func newShape(pattern string, hints ...string) shape {
	return shape{hints, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var shapes = []shape{
	newShape(`(?i)\bauthorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:(?:basic|bearer|token|digest|bot|apikey)[ \t]+)?`+tokenValue, "authorization"),
	newShape(`(?i)\bbearer[ \t]+([\w.~+/=-]{6,})`, "bearer"),
	newShape(`(?i)["'](?:set-)?cookie:[ \t]*([^"'\n$`+"`"+`]+)`, "cookie:"),
	newShape(`://[^\s/:@'"]*:([^\s/'"(`+"`"+`]+)@`, "://"),
	newShape(`://([\w-]{24,})@`, "://"),
	newShape(`(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)`, "hooks"),
	newShape(secretName+`(?:_\w+)?(?:\\?["'][ \t]*[:=][ \t]*\[?|=|:[ \t]+|[ \t]+=[ \t]+)`+secretValue, nameHints...),
	newShape(`(?:\s|^)--(?i:[\w-]*(?:token|secret|pass(?:w(?:or)?d|phrase)?|pwd|(?:api|access|secret|account|auth|license)-?key))[ \t]+`+secretValue, nameHints...),
	newShape(`(?i)\b(?:aws_secret_access_key|aws_session_token|_authToken)[ \t]+`+tokenValue, "aws_", "_authtoken"),
	newShape(`\s-(?:(?:src|dest)?(?:store|key)pass|password|token)[ \t]+`+secretValue, "pass", "token"),
	newShape(`\s-pass(?:in|out)?[ \t]+pass:`+secretValue, "pass:"),
	newShape(`(?i)\bx-[\w-]*(?:key|token):`+tokenValue, "key:", "token:"),
	newShape(`\b(?:curl|https?)\s(?:[^\n;|]*?\s)?(?:-[a-zA-Z]*u|--user|--proxy-user|-a|--auth)[ =]?["']?[^\s:'"]*:`+secretValue, "curl", "http ", "https "),
	newShape(`\b(?:(?:mysql|mariadb)[\w-]*\b[^\n;|&]*?\s-p|(?:sshpass|docker login)\b[^\n;|&]*?\s-p ?)`+secretValue,
		"mysql", "mariadb", "sshpass", "docker login"),
	newShape(`\b(?:(?:mongo\w*|(?:az|podman|helm registry|oc|cf) login)\b[^\n;|&]*?\s-p |redis-cli\b[^\n;|&]*?\s-a |(?:un)?zip\b[^\n;|&]*?\s-P `+
		`|(?:7za?|(?:un)?rar)\b[^\n;|&]*?\s-p|ssh-keygen\b[^\n;|&]*?\s-[NP] |ldap\w+\b[^\n;|&]*?\s-w |curl\b[^\n;|&]*?\s(?:-b|--cookie) `+
		`|htpasswd\s+-\w*b\w*(?:\s+[^\s;|&]+){2} |security\b[^\n;|&]*?\s-[wp] |smbclient\b[^\n;|&]*?\s-U ?\w+%|vault login `+
		`|gh secret set\b[^\n;|&]*?\s(?:-b|--body) )`+secretValue,
		"mongo", " login", "redis-cli", "zip", "7z", "rar ", "ssh-keygen", "ldap", "curl", "htpasswd", "security", "smbclient", "gh secret"),
	newShape(`\b(?:config(?:ure)?|setenv|set)\b(?:[ \t]+(?:set|--?\w+))*[ \t]+[\w./:@-]*`+secretName+`[ \t]+`+secretValue, nameHints...),
	newShape(`\b(?:echo|printf)[ \t]+(?:-n |%s |'%s' )?`+secretValue+`["']?[ \t]*\|[^\n;|&]*(?:--password-stdin|--with-token)`, "-stdin", "--with-token"),
	newShape(`(?i)\b(?:identified by|password)[ \t]+'([^'\n]+)'`, "identified by", "password"),
	newShape(`(?i)[?&](?:sig|signature|x-amz-signature|key)=([\w%.~+/=-]+)`, "sig", "key="),
	newShape(`\b(?:bot)?\d{8,10}:(AA[\w-]{30,})`, ":aa"),
}

// Mask replaces what looks like a secret with ***: what package secret finds in any text, and
// the values that a command line gives as passwords, in assignments, flags and headers.
func Mask(text string) string {
	text = hide(text, secret.Keys(text))
	lower := strings.ToLower(text)
	for _, s := range shapes {
		if s.suspects(lower) {
			text = s.mask(text)
		}
	}
	// The log must show what runs, and in a settings file a value may run on past a semicolon.
	return hide(text, slices.DeleteFunc(secret.Find("", text), func(m secret.Match) bool {
		return strings.ContainsAny(text[m.Start:m.End], " \t;&|<>()`$'\"*")
	}))
}

// Mask is the function [Mask] for a text that may also hold secrets which are known by value.
func (l *Log) Mask(text string) string { return Mask(hide(text, l.secrets.Find(text))) }

func hide(text string, matches []secret.Match) string {
	return secret.Replace(text, matches, func(secret.Match) string { return masked })
}

func (s shape) suspects(lower string) bool {
	return slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) })
}

func (s shape) mask(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range s.pattern().FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			if group[0] >= 0 {
				out.WriteString(text[done:group[0]] + masked)
				done = group[1]
			}
		}
	}
	return out.String() + text[done:]
}

// maskArgument masks an item of an argument list, whose secret may be named by the item before it.
func maskArgument(previous, argument string) string {
	if strings.HasPrefix(previous, "--") && isSecretName(previous) && !strings.ContainsAny(argument, " \t\n") {
		return masked
	}
	if user, _, ok := strings.Cut(argument, ":"); ok && (previous == "-u" || previous == "--user") {
		return user + ":" + masked
	}
	return argument
}

var wholeName = newShape(`(?:`+secretName+`|(?i:authorization|cookie))$`, append([]string{"cookie"}, nameHints...)...)

func isSecretName(name string) bool {
	name = name[max(0, len(name)-maxName):]
	return wholeName.suspects(strings.ToLower(name)) && wholeName.pattern().MatchString(name)
}
