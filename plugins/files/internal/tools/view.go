package tools

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
)

// frameChars is enough for a view's heading and note, less the file's name.
const frameChars = 130

// A view is what was read of one file: some of its lines, or else a message.
type view struct {
	text.Page
	name   string
	offset int // as asked, or the same place counted from the end
	// cutAbove is the number of lines of a tail that there was no room for.
	cutAbove int

	message string
	images  []sdk.Image
}

// fitted returns v with as many whole lines as room has space for. A tail keeps
// its end, and any other view its start.
func (v view) fitted(room int) view {
	room -= chars(v.name) + len(encodingRemark(v.Format)) + frameChars
	isTail := v.offset < 0 && (v.offset+len(v.Lines) >= 0 || v.First > 0 && len(v.Lines) == v.Total)
	overhead := len(strconv.Itoa(v.First+len(v.Lines))) + len("\t\n")
	n := 0
	for ; n < len(v.Lines); n++ {
		i := n
		if isTail {
			i = len(v.Lines) - 1 - n
		}
		if room -= chars(v.Lines[i]) + overhead; room < 0 {
			if n == 0 { // something must be shown, or paging would never move on
				v.Lines = slices.Clone(v.Lines)
				line := []rune(v.Lines[i])
				v.Lines[i], n = string(line[:max(len(line)+room-len(cutMark), 0)])+cutMark, 1
			}
			break
		}
	}
	dropped := len(v.Lines) - n
	if !isTail || dropped == 0 {
		v.Lines = slices.Clone(v.Lines[:n])
		return v
	}
	v.Lines, v.offset, v.cutAbove = v.Lines[dropped:], -n, dropped
	if v.First > 0 {
		v.First += dropped
	}
	return v
}

const cutMark = "… [cut to fit the reply]"

func (v view) render(room int) string {
	switch {
	case v.message != "":
		return v.message
	case v.Total == 0:
		return v.name + ": lines 0-0 of 0 (it is empty)"
	case len(v.Lines) == 0:
		return fmt.Sprintf("%s: there is no line %d; it has %s", v.name, v.offset, count(v.Total, "line"))
	}
	v = v.fitted(room)
	first := max(v.First, 1)
	last := first + len(v.Lines) - 1

	var out strings.Builder
	fmt.Fprintf(&out, "%s: lines %d-%d", v.name, first, last)
	if v.Total >= 0 {
		fmt.Fprintf(&out, " of %d", v.Total)
	}
	out.WriteString(encodingRemark(v.Format))
	if v.First == 0 {
		fmt.Fprintf(&out, " (numbered from line %d before the end, not from the start: the file is too large to count)", -v.offset)
	}
	for i, line := range v.Lines {
		fmt.Fprintf(&out, "\n%d\t%s", first+i, line)
	}
	switch {
	case v.cutAbove > 0:
		out.WriteString("\n" + note("%s before these did not fit; read them with offset=%d limit=%d",
			count(v.cutAbove, "line"), v.offset-v.cutAbove, v.cutAbove))
	case v.First == 0 && v.offset+len(v.Lines) < 0:
		out.WriteString("\n" + note("more follows; read_file offset=%d", v.offset+len(v.Lines)))
	case v.First > 0 && v.Total < 0:
		out.WriteString("\n" + note("more follows; read_file offset=%d", last+1))
	case v.First > 0 && last < v.Total:
		out.WriteString("\n" + note("%s; read_file offset=%d", count(v.Total-last, "more line"), last+1))
	}
	return out.String()
}
