package paged

import "strings"

// unread tells of a document that has pictures and no text, as one does that scans were pasted into.
func unread(lines []string) string {
	note := ""
	for _, line := range lines {
		if strings.HasPrefix(line, "[image") && strings.HasSuffix(line, "]") {
			note = "it has only pictures, whose text cannot be read"
		} else if line != "" && !strings.HasPrefix(line, "## Slide ") {
			return ""
		}
	}
	return note
}
