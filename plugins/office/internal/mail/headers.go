package mail

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
)

var shownHeaders = []string{"From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject"}

// headers gives a line for each header that a mail program shows, and for each attachment.
func headers(root *enmime.Part) string {
	var lines []string
	for _, name := range shownHeaders {
		for _, value := range root.Header.Values(name) {
			if value = oneLine(enmime.DecodeRFC2047(value)); value != "" {
				lines = append(lines, name+": "+value)
			}
		}
	}
	for _, p := range root.DepthMatchAll(isAttachment) {
		name := cmp.Or(oneLine(p.FileName), "(no name)")
		lines = append(lines, fmt.Sprintf("Attachment: %s (%s, %d bytes)", name, cmp.Or(p.ContentType, plainType), len(p.Content)))
	}
	return strings.Join(lines, "\n")
}

// oneLine keeps a header, whatever it decodes to, from posing as another.
func oneLine(value string) string {
	if !utf8.ValidString(value) {
		value = decoded([]byte(value))
	}
	return strings.Join(strings.Fields(value), " ")
}

// damage warns of parts that are lost.
func damage(root *enmime.Part) string {
	lost := func(e *enmime.Error) bool { return e.Severe || e.Name == enmime.ErrorMissingBoundary }
	if root.DepthMatchFirst(func(p *enmime.Part) bool { return slices.ContainsFunc(p.Errors, lost) }) == nil {
		return ""
	}
	return "(This message is damaged or cut short, so some of it may be missing; " + sourceHint + ".)"
}
