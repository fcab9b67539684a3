package mail

import (
	"regexp"
	"slices"
)

// attachmentLine matches the line that names an attachment, and takes the start of
// its type if that is a message, which is shown, or most likely a logo or a signature.
var attachmentLine = regexp.MustCompile(`^Attachment: .* \((message/|image/|application/\S*-signature)?\S*, \d+ bytes\)$`)

// unread tells of a message with attachments, of which only the names are shown.
func unread(lines []string) string {
	if slices.ContainsFunc(lines, func(line string) bool {
		match := attachmentLine.FindStringSubmatch(line)
		return match != nil && match[1] == ""
	}) {
		return "its attachments are not read"
	}
	return ""
}
