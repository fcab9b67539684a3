// Package compose makes a workbook from CSV, TSV or Markdown tables.
package compose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/delimited"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/literal"
	"github.com/paddock-mcp/paddock/sdk"
)

// A source is the text of a workbook, sorted into sheets and cells.
type source struct {
	title  string
	sheets []*sheet
	usual  literal.Notation // to assume where the values do not tell
}

type sheet struct {
	name string
	rows []row
}

type row struct {
	cells []string
	role  role
	runs  map[int][]book.Run // by column, of the cells with struck text
}

type role int

const (
	body role = iota
	header
	caption // a title: bold, and no reason to widen a column
	remark  // prose
)

var english = literal.Notation{Decimal: '.', Grouping: literal.Assumed}

// tableRule matches the line under the header of a Markdown table.
var tableRule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ \t]*\|?[ \t]*:?-+:?[ \t]*(\|[ \t]*:?-+:?[ \t]*)*\|?\s*$`)
})

func parse(content string) (source, error) {
	content = delimited.Unfenced(strings.TrimPrefix(content, "\uFEFF"))
	if text := strings.TrimSpace(content); strings.IndexAny(text, "[{") == 0 && json.Valid([]byte(text)) {
		return source{}, sdk.Errorf(sdk.InvalidArgument, "content is JSON, and a workbook is made from CSV, TSV or Markdown tables").
			WithHint("send the rows as one text, a line each")
	}
	for line := range strings.Lines(content) {
		if strings.Contains(line, "|") && tableRule().MatchString(line) {
			if blocks := markdown.Parse(content); slices.ContainsFunc(blocks, isTable) {
				return fromMarkdown(blocks), nil
			}
			break
		}
	}
	return fromDelimited(content)
}

func fromDelimited(content string) (source, error) {
	records, separator, err := delimited.Parse(content)
	if err != nil {
		return source{}, sdk.Errorf(sdk.InvalidArgument, "content: %v", err).
			WithHint(`close the quote; inside a quoted field, write a quote as ""`)
	}
	for len(records) > 0 && filled(records[0]) == 0 {
		records = records[1:]
	}
	s := &sheet{name: "Sheet1"}
	for _, record := range records {
		s.rows = append(s.rows, row{cells: record})
	}
	// The header is the first row of several cells, and above it are titles.
	top := records[:min(len(records), 10)]
	at := max(slices.IndexFunc(top, func(r []string) bool { return filled(r) > 1 }), 0)
	for i := range top[:min(len(top), at+1)] {
		s.rows[i].role = caption
		if i == at {
			s.rows[i].role = header
		}
	}
	src := source{sheets: []*sheet{s}, usual: english}
	if separator == ';' {
		src.usual = literal.Notation{Decimal: ','}
	}
	return src, nil
}

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

func fromMarkdown(blocks []markdown.Block) source {
	src := source{usual: english}
	level := sheetLevel(blocks)
	var name string
	var content []markdown.Block
	finish := func() {
		src.sheets = append(src.sheets, &sheet{name: src.unusedName(name), rows: layOut(content)})
		content = nil
	}
	for _, b := range blocks {
		switch {
		case b.Kind == markdown.Heading && b.Level < level && src.title == "":
			src.title = markdown.Plain(b.Spans)
		case b.Kind == markdown.Heading && b.Level == level:
			// Prose before the first sheet joins that sheet.
			if name != "" || slices.ContainsFunc(content, isTable) {
				finish()
			}
			name = strings.TrimPrefix(markdown.Plain(b.Spans), "Sheet: ")
		case b.HasText():
			content = append(content, b)
		}
	}
	finish()
	return src
}

func isTable(b markdown.Block) bool { return b.Kind == markdown.Table }

// sheetLevel is the level of the headings that name sheets: 2, or with none of
// those the highest in use.
func sheetLevel(blocks []markdown.Block) int {
	level := 6
	for _, b := range blocks {
		if b.Kind == markdown.Heading && b.Level == 2 {
			return 2
		} else if b.Kind == markdown.Heading {
			level = min(level, b.Level)
		}
	}
	return level
}

// layOut stacks a sheet's blocks. Prose that precedes the first table goes to the
// end, so that the header is at the top, where filters and programs expect it.
func layOut(blocks []markdown.Block) []row {
	if at := slices.IndexFunc(blocks, func(b markdown.Block) bool { return isTable(b) || b.Kind == markdown.Heading }); at > 0 {
		blocks = slices.Concat(blocks[at:], blocks[:at])
	}
	var rows []row
	for _, b := range blocks {
		if len(rows) > 0 && rows[len(rows)-1].role != caption && (b.Kind != markdown.Paragraph || rows[len(rows)-1].role != remark) {
			rows = append(rows, row{})
		}
		switch b.Kind {
		case markdown.Table:
			for i, cells := range b.Rows {
				r := row{}
				if i == 0 {
					r.role = header
				}
				for _, spans := range cells {
					r.add(spans)
				}
				rows = append(rows, r)
			}
		case markdown.Heading:
			r := row{role: caption}
			r.add(b.Spans)
			rows = append(rows, r)
		default:
			r := row{role: remark}
			if r.add(b.Spans); r.runs != nil {
				rows = append(rows, r)
			} else {
				rows = append(rows, remarks(cmp.Or(b.Text, r.cells[0]))...)
			}
		}
	}
	return rows
}

// remarks breaks prose into rows that fit a screen, since they run on over the
// empty cells beside them.
func remarks(text string) []row {
	const width = 90
	var rows []row
	for line := range strings.SplitSeq(text, "\n") {
		for len(line) > width && strings.Contains(line[width:], " ") {
			end := width + strings.IndexByte(line[width:], ' ')
			rows, line = append(rows, row{cells: []string{line[:end]}, role: remark}), line[end+1:]
		}
		rows = append(rows, row{cells: []string{line}, role: remark})
	}
	return rows
}

// add appends a cell, with the address after a link that does not show it.
func (r *row) add(spans []markdown.Span) {
	var text strings.Builder
	runs := make([]book.Run, len(spans))
	for i, s := range spans {
		last := i+1 == len(spans) || spans[i+1].Link != s.Link
		if s.Link != "" && last && !strings.HasSuffix(s.Link, s.Text) {
			s.Text += " (" + s.Link + ")"
		}
		text.WriteString(s.Text)
		if runs[i].Text = s.Text; s.Strike {
			if runs[i].Font = (&book.Font{Strike: true}); r.runs == nil {
				r.runs = map[int][]book.Run{}
			}
			r.runs[len(r.cells)] = runs
		}
	}
	r.cells = append(r.cells, text.String())
}

// struck reports whether all of a cell's text is struck.
func (r *row) struck(col int) bool {
	return r.runs[col] != nil && !slices.ContainsFunc(r.runs[col], func(run book.Run) bool { return run.Font == nil })
}

func (src *source) unusedName(wanted string) string {
	base := cmp.Or(book.SheetName(wanted), fmt.Sprint("Sheet", len(src.sheets)+1))
	name := base
	for n := 2; slices.ContainsFunc(src.sheets, func(s *sheet) bool { return strings.EqualFold(s.name, name) }); n++ {
		stem, suffix := []rune(base), fmt.Sprintf(" (%d)", n)
		for book.Length(string(stem)+suffix) > book.MaxSheetName {
			stem = stem[:len(stem)-1]
		}
		name = string(stem) + suffix
	}
	return name
}
