package secret

import "strings"

// A shape is the form of the keys that one service issues.
type shape struct {
	name     string
	prefixes []string
	body     func(byte) bool
	least    int // the length of the shortest body
	// loose says that ordinary names start so too, and the body must look generated.
	loose bool
}

var shapes = []shape{
	{"github-token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_"}, isAlnum, 20, false},
	{"github-token", []string{"github_pat_"}, isWord, 20, true},
	{"gitlab-token", []string{"glpat-", "glrt-", "gldt-", "glptt-"}, isWord, 20, false},
	{"api-key", []string{"sk-", "sk_", "xai-", "gsk_", "pplx-", "r8_", "tvly-", "lin_api_", "ntn_", "sbp_", "dapi"}, isWord, 24, true},
	{"stripe-key", []string{"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"}, isAlnum, 16, false},
	{"aws-key", []string{"AKIA", "ASIA"}, func(c byte) bool { return isUpper(c) || isDigit(c) }, 16, false},
	{"google-key", []string{"AIza", "GOCSPX-", "ya29."}, isWord, 24, false},
	{"slack-token", []string{"xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"}, isWord, 16, true},
	{"webhook", []string{"hooks.slack.com/services/", "discord.com/api/webhooks/"}, func(c byte) bool { return isWord(c) || c == '/' }, 24, true},
	{"registry-token", []string{"npm_", "hf_"}, isAlnum, 30, false},
	{"registry-token", []string{"pypi-", "rubygems_", "dckr_pat_"}, isWord, 24, true},
	{"cloud-token", []string{"dop_v1_", "doo_v1_", "shpat_", "shpss_", "hvs.", "tskey-", "glsa_", "sntrys_", "nfp_", "ATATT"}, isWord, 24, true},
	{"sendgrid-key", []string{"SG."}, isName, 60, true},
	{"age-key", []string{"AGE-SECRET-KEY-"}, isAlnum, 40, false},
	{"jwt", []string{"eyJ"}, isName, 30, false},
}

// shortestKey is the least length of a prefix and its body.
const shortestKey = 20

// findShapes finds keys of well-known shapes.
func findShapes(text string) []Match {
	var matches []Match
	for i := 0; i < len(text); i++ {
		end := skip(text, i, func(c byte) bool { return isName(c) || c == '/' })
		for ; end-i >= shortestKey; i++ {
			if !startsWord(text, i) {
				continue
			}
			if m, ok := shapeAt(text, i); ok {
				matches, i = append(matches, m), m.End
			}
		}
		i = end
	}
	return matches
}

// startsWord allows for an escape such as \n or %3D before the word.
func startsWord(text string, i int) bool {
	return !isAlnum(at(text, i-1)) || at(text, i-2) == '\\' || at(text, i-3) == '%'
}

func shapeAt(text string, i int) (Match, bool) {
	for n := range shapes {
		s := &shapes[n]
		for _, prefix := range s.prefixes {
			if prefix[0] != text[i] || !strings.HasPrefix(text[i:], prefix) {
				continue
			}
			body := strings.TrimRight(text[i+len(prefix):skip(text, i+len(prefix), s.body)], ".")
			if end := i + len(prefix) + len(body); s.fits(body) && !isAlnum(at(text, end)) {
				before := at(text, skipBack(text, i, isBlank)-1)
				whole := (before == '=' || before == ':' || isBreak(before)) && isSpace(at(text, end))
				return Match{Start: i, End: end, Name: s.name, inner: !whole}, true
			}
		}
	}
	return Match{}, false
}

func (s *shape) fits(body string) bool {
	return len(body) >= s.least && (!s.loose || looksGenerated(body)) && !strings.HasSuffix(body, "EXAMPLE") &&
		(s.name != "jwt" || strings.Count(body, ".") >= 2)
}
