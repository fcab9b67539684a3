package mail

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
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
		name := cmp.Or(oneLine(fileName(p)), "(no name)")
		lines = append(lines, fmt.Sprintf("Attachment: %s (%s, %d bytes)", name, cmp.Or(p.ContentType, plainType), len(content(p))))
	}
	return strings.Join(lines, "\n")
}

// encodedName matches a file's name, or a piece of it, in the form of RFC 2231.
var encodedName = regexp.MustCompile(`(?i)name\*(?:\d+\*?)?="?(?:([\w-]+)'[\w-]*')?([^;"\s]*)`)

// fileName also knows the names in that form whose encoding is not UTF-8, which the parser drops.
func fileName(p *enmime.Part) string {
	for _, header := range []string{"Content-Disposition", "Content-Type"} {
		var label, escaped string
		for _, piece := range encodedName.FindAllStringSubmatch(p.Header.Get(header), -1) {
			label, escaped = cmp.Or(label, piece[1]), escaped+piece[2]
		}
		if raw, err := url.PathUnescape(escaped); err == nil && label != "" && !strings.EqualFold(label, "utf-8") {
			return decoded([]byte(raw), label)
		}
	}
	return p.FileName
}

// oneLine keeps a header, whatever it decodes to, from posing as another.
func oneLine(value string) string {
	if !utf8.ValidString(value) {
		value = decoded([]byte(value), "")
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
