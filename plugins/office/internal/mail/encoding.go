package mail

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/paddock-mcp/paddock/sdk/charset"
)

var escape = regexp.MustCompile(`=(?:[ \t]*\r?\n|[[:xdigit:]]{2})`)

// content undoes a part's transfer encoding. Like a mail program, it passes over
// what breaks the rules.
func content(p *enmime.Part) []byte {
	switch strings.ToLower(strings.Trim(p.Header.Get("Content-Transfer-Encoding"), ` ;"`)) {
	case "quoted-printable":
		return escape.ReplaceAllFunc(p.Content, func(escape []byte) []byte {
			code, _ := hex.AppendDecode(nil, escape[1:]) // The end of a line gives nothing.
			return code
		})
	case "base64":
		var all []byte
		for piece := range bytes.SplitSeq(p.Content, []byte("=")) { // Some senders pad each line.
			all, _ = base64.RawStdEncoding.AppendDecode(all, bytes.Map(base64Only, piece))
		}
		return all
	}
	return p.Content
}

func base64Only(r rune) rune {
	if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '/' && r <= '9' || r == '+' {
		return r
	}
	return -1
}

// decoded is text in the encoding with the label. Senders often name none, or name
// ASCII or UTF-8 for something else, so the text itself decides then.
func decoded(raw []byte, label string) string {
	ascii := strings.Contains(strings.ToLower(label), "ascii")
	if e, err := htmlindex.Get(label); err == nil && !ascii {
		if name, _ := htmlindex.Name(e); name != "replacement" && (name != "utf-8" || utf8.Valid(raw)) {
			text, _ := e.NewDecoder().Bytes(raw) // A decoder replaces what it cannot read.
			return string(text)
		}
	}
	e, _, _ := charset.Detect(bytes.NewReader(raw)) // Reading from memory does not fail.
	return string(e.Decode(raw))
}
