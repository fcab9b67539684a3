package main

import (
	"bytes"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/shell/internal/display"
	"github.com/paddock-mcp/paddock/sdk/jobctl"
)

// page renders as many lines as fit, from the start of a line or, if from has an
// offset, from inside one. It also gives the offset that it reaches.
func (s *session) page(ctx context.Context, h *header, from position, lines int) (text string, end int64, err error) {
	request := jobctl.OutputRequest{ID: s.job.ID, Offset: from.Offset, Limit: endSize}
	if from.Offset == 0 {
		request.Line = from.Line
	}
	out, err := jobctl.ReadOutput(ctx, s.c, request)
	if err != nil {
		return "", 0, err
	}
	first, total := max(out.Line, from.Line), out.Newlines
	if last, err := s.output(ctx, s.job.Size-1, s.job.Size); err == nil && len(last.Data) > 0 && last.Data[0] != '\n' {
		total++
	}
	const kept = "only the first and last 32 MB are kept"
	switch {
	case from.Offset > 0 && out.Offset > from.Offset:
		h.notef("the rest of line %d is gone: %s; go on with offset=%d", first, kept, first+1)
		return "", 0, nil
	case first > from.Line:
		h.notef("lines %d-%d are gone: %s", from.Line, first-1, kept)
	}
	if len(out.Data) == 0 {
		h.notef("nothing from line %d on; there are %d lines", from.Line, total)
		return "", 0, nil
	}

	if display.Garbled(out.Data) {
		h.noteGarbled()
	}
	room := s.room(*h)
	text, count, size := s.wholeLines(out, lines, room)
	switch last := first + count - 1; {
	case count == 0:
		raw, _, _ := bytes.Cut(out.Data, []byte("\n"))
		size = len(display.First(string(raw), room))
		text, s.seen.Rest = display.Text(raw[:size], s.width()), position{out.Offset + int64(size), first}
		h.notef("a part of line %d of %d; more of it with only_new=true, the next with offset=%d", first, total, first+1)
	case last < total:
		h.notef("lines %d-%d of %d; more with offset=%d", first, last, total, last+1)
	default:
		h.notef("lines %d-%d of %d", first, last, last)
	}
	return text, out.Offset + int64(size), nil
}

// wholeLines renders the first lines of out that fit in room, and says how many
// lines and bytes of it they are.
func (s *session) wholeLines(out jobctl.Output, most, room int) (text string, count int64, size int) {
	var page strings.Builder
	for raw := range bytes.Lines(out.Data) {
		line := display.Text(raw, s.width())
		broken := raw[len(raw)-1] != '\n' && out.Offset+int64(size+len(raw)) < s.job.Size
		if room -= utf8.RuneCountInString(line); room < 0 || broken || count == int64(most) {
			break
		}
		page.WriteString(line)
		count, size = count+1, size+len(raw)
	}
	// On a terminal, a line may redraw or erase the ones before it.
	if s.job.Terminal {
		if together := display.Text(out.Data[:size], s.width()); len(together) < page.Len() {
			return together, count, size
		}
	}
	return page.String(), count, size
}
