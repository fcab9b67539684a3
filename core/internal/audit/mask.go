package audit

import (
	"regexp"
	"slices"
	"strings"
	"sync"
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
	newShape(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?:\s|\\[nr])+[A-Za-z0-9+/=]{16,})+(?:(?:\s|\\[nr])+[A-Za-z0-9+/=]+)?)`, "private key"),
	newShape(`(?i)\bauthorization\\?["']?[ \t]*[:=][ \t]*\\?["']?(?:(?:basic|bearer|token|digest|bot|apikey)[ \t]+)?`+tokenValue, "authorization"),
	newShape(`(?i)\bbearer[ \t]+([\w.~+/=-]{6,})`, "bearer"),
	newShape(`(?i)["'](?:set-)?cookie:[ \t]*([^"'\n$`+"`"+`]+)`, "cookie:"),
	newShape(`://[^\s/:@'"]*:([^\s/'"(`+"`"+`]+)@`, "://"),
	newShape(`://([\w-]{24,})@`, "://"),
	newShape(`(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]+)`, "hooks"),
	newShape(secretName+`(?:_\w+)?(?:\\?["'][ \t]*[:=][ \t]*\[?|=|:[ \t]+|[ \t]+=[ \t]+)`+secretValue, nameHints...),
	newShape(`(?:\s|^)--(?i:[\w-]*(?:token|secret|passw(?:or)?d|passphrase|(?:api|access|secret)-?key))[ \t]+`+secretValue, nameHints...),
	newShape(`(?i)\b(?:aws_secret_access_key|aws_session_token|_authToken)[ \t]+`+tokenValue, "aws_", "_authtoken"),
	newShape(`\s-pass(?:in|out)?[ \t]+pass:`+secretValue, "pass:"),
	newShape(`(?i)\bx-[\w-]*(?:key|token):`+tokenValue, "key:", "token:"),
	newShape(`\bcurl\b[^\n;|]*?\s(?:-u|--user|--proxy-user)[ =]?["']?[^\s:'"]*:`+secretValue, "curl"),
	newShape(`\b(?:(?:mysql|mariadb)[\w-]*\b[^\n;|&]*?\s-p|(?:sshpass|docker login)\b[^\n;|&]*?\s-p ?)`+secretValue,
		"mysql", "mariadb", "sshpass", "docker login"),
	newShape(`\b((?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|whsec_|pypi-|AIza|ya29\.)[\w-]{16,}`+
		`|(?:npm|hf)_[A-Za-z0-9]{30,}|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "k_live_", "k_test_", "whsec_", "pypi-",
		"aiza", "ya29.", "npm_", "hf_", "xox", "akia", "asia", "eyj"),
}

// Mask replaces what looks like a secret with ***: the values of names such as DEPLOY_TOKEN in
// assignments, flags, headers and JSON, passwords in URLs, and keys of well-known shapes.
func Mask(text string) string {
	lower := strings.ToLower(text)
	for _, s := range shapes {
		if s.suspects(lower) {
			text = s.mask(text)
		}
	}
	return text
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
