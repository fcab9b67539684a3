package secret

import (
	"strings"
	"sync"
)

// A shape is the form of the keys that one service issues.
type shape struct {
	name     string
	prefixes []string
	body     func(byte) bool
	least    int // the length of the shortest body
	// loose says that ordinary names start so too, and the body must have a random part.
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
	{"jwt", []string{"eyJ"}, isName, 30, true},
}

// openings marks the first two bytes of each prefix, so that most of a text costs one look-up a byte.
var openings = sync.OnceValue(func() *[1 << 16]bool {
	var pairs [1 << 16]bool
	for _, s := range shapes {
		for _, prefix := range s.prefixes {
			pairs[uint16(prefix[0])<<8|uint16(prefix[1])] = true
		}
	}
	return &pairs
})

// findShapes finds keys of well-known shapes.
func findShapes(text string) []Match {
	const shortestKey = 20
	var matches []Match
	opens := openings()
	for i := 0; i+shortestKey <= len(text); i++ {
		if opens[uint16(text[i])<<8|uint16(text[i+1])] && startsWord(text, i) {
			if m, ok := shapeAt(text, i); ok {
				matches, i = append(matches, m), m.End
			}
		}
	}
	return matches
}

// startsWord allows for an escape before the word: \n, %3D, or a terminal's colour.
func startsWord(text string, i int) bool {
	return !isAlnum(at(text, i-1)) || at(text, i-2) == '\\' || at(text, i-3) == '%' ||
		text[i-1] == 'm' && strings.Contains(text[max(0, i-12):i], "\x1b[")
}

func shapeAt(text string, i int) (Match, bool) {
	for n := range shapes {
		s := &shapes[n]
		for _, prefix := range s.prefixes {
			if prefix[0] != text[i] || !strings.HasPrefix(text[i:], prefix) {
				continue
			}
			const longestKey = 8 << 10
			rest := text[i+len(prefix) : min(len(text), i+longestKey)]
			if s.loose && !s.startsRandom(rest) {
				continue
			}
			body := strings.TrimRight(rest[:skip(rest, 0, s.body)], ".")
			if end := i + len(prefix) + len(body); s.fits(body) && !isAlnum(at(text, end)) {
				before := at(text, skipBack(text, i, isBlank)-1)
				whole := (before == '=' || before == ':' || isBreak(before)) && isSpace(at(text, end))
				return Match{Start: i, End: end, Name: s.name, inner: !whole}, true
			}
		}
	}
	return Match{}, false
}

// startsRandom reports whether a body soon has a long run that is no word. The parts of
// sk_X509V3_EXT_METHOD_free are too short.
func (s *shape) startsRandom(body string) bool {
	const soon, long, longerThanWords = 64, 12, 32
	for i := 0; i < min(len(body), soon) && s.body(body[i]); i++ {
		end := skip(body, i, isAlnum)
		if end-i >= longerThanWords || end-i >= long && !isWordy(body[i:end]) {
			return true
		}
		i = max(i, end-1)
	}
	return false
}

func (s *shape) fits(body string) bool {
	return len(body) >= s.least && !strings.HasSuffix(body, "EXAMPLE") &&
		(s.name != "jwt" || strings.Count(body, ".") >= 2)
}
