package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/grep"
	"github.com/paddock-mcp/paddock/sdk"
)

// namesRoom is how much of a search's reply may go to naming the documents that it could not read.
func namesRoom(c *sdk.Call) int { return room(c) / 10 }

// sortUnread tells the documents that a search could not read, which include those
// in a format that no plugin has, from the other binary files.
func sortUnread(c *sdk.Call, found grep.Result) (unread []grep.Unread, binary []string) {
	unread = found.Unread
	for _, path := range found.Binary {
		if !c.HasFormat(path) && slices.ContainsFunc(documentKinds, func(k binaryKind) bool { return k.has(path) }) {
			unread = append(unread, grep.Unread{Path: path, Part: "Paddock cannot read " + extension(path) + " files"})
		} else {
			binary = append(binary, path)
		}
	}
	return unread, binary
}

// unreadNote names as many documents as fit in room, and at least one, each with its reason.
func unreadNote(unread []grep.Unread, show func(string) string, room int) string {
	lines := []string{note("%s could not be searched, or not in full:", count(len(unread), "document"))}
	for i, u := range unread {
		line := fmt.Sprintf("  %s (%s)", show(u.Path), reason(u))
		if room -= chars(line) + 1; room < 0 && i > 0 {
			lines = append(lines, fmt.Sprintf("  and %d more; narrow path or glob to name them", len(unread)-i))
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func reason(u grep.Unread) string {
	switch {
	case u.Err == nil:
		return printable(u.Part)
	case errors.Is(u.Err, context.DeadlineExceeded):
		return "time ran out; a second search goes faster over the documents before it"
	}
	message := strings.TrimPrefix(sdk.AsError(u.Err).Message, u.Path+": ")
	return printable(strings.ReplaceAll(message, u.Path, "it"))
}
