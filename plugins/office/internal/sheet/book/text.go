package book

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// An arena makes many small strings out of a few large allocations.
type arena struct {
	block strings.Builder
	total int
}

func (a *arena) keep(s string) string {
	if a.block.Cap()-a.block.Len() < len(s) {
		a.block = strings.Builder{}
		a.block.Grow(max(len(s), min(a.total, 64<<10), 256))
	}
	start := a.block.Len()
	a.block.WriteString(s)
	a.total += len(s)
	return a.block.String()[start:]
}

// unescape gives the characters that a piece of XML text stands for.
func unescape(escaped string) string {
	for _, c := range []byte(escaped) {
		if c == '&' || c == '<' || c == '_' || c == '\r' {
			return unescapeCodes(xmltree.Unescape(escaped))
		}
	}
	return escaped
}

const codeLength = len("_x000D_")

// codeAt reads the _x000D_ form, in which workbooks hold what XML cannot.
func codeAt(s string) (uint16, bool) {
	if len(s) < codeLength || s[:2] != "_x" || s[codeLength-1] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:codeLength-1], 16, 16)
	return uint16(unit), err == nil
}

func unescapeCodes(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	var out strings.Builder
	for s != "" {
		var units []uint16
		for unit, ok := codeAt(s); ok; unit, ok = codeAt(s) {
			units, s = append(units, unit), s[codeLength:]
		}
		if units != nil {
			out.WriteString(string(utf16.Decode(units)))
			continue
		}
		out.WriteByte(s[0])
		s = s[1:]
	}
	return out.String()
}

// Escape writes text for an element or an attribute of a workbook, so that it
// reads back the same.
func Escape(text string) string {
	var coded strings.Builder
	for i, r := range text {
		// Only the start of a code is tested, since its end may be a code's start.
		if !xmltree.Allowed(r) || startsLikeCode(text[i:]) {
			fmt.Fprintf(&coded, "_x%04X_", r)
		} else {
			coded.WriteRune(r)
		}
	}
	return xmltree.Escape(coded.String())
}

func startsLikeCode(s string) bool {
	if len(s) < codeLength || s[0] != '_' {
		return false
	}
	_, ok := codeAt(s[:codeLength-1] + "_")
	return ok
}

// readStrings reads the table of shared strings.
func (l *loader) readStrings(from io.Reader) error {
	s := xmltree.NewScanner(from)
	for !s.Ends("sst") {
		if !s.Next() {
			return s.Err()
		}
		if !s.Opens("si") {
			continue
		}
		t, err := l.richText(s, "si")
		if err != nil {
			return err
		}
		if t.runs != nil {
			l.sharedRuns[len(l.strings)] = t.runs
		}
		l.strings = append(l.strings, t.text)
		if err := l.count(1); err != nil {
			return err
		}
	}
	return s.Finish()
}

// Length counts text as Excel does for its limits, in UTF-16 units.
func Length(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// MaxSheetName is the [Length] of the longest name for a sheet.
const MaxSheetName = 31

// SheetName is the nearest that Excel allows to a wanted name, which may be "".
func SheetName(wanted string) string {
	var name []rune
	for _, r := range strings.Trim(wanted, "' ") {
		if r < ' ' || strings.ContainsRune(`\/?*[]:`, r) {
			r = '-'
		}
		if Length(string(name))+utf16.RuneLen(r) > MaxSheetName {
			break
		}
		name = append(name, r)
	}
	return strings.TrimRight(string(name), "' ")
}
