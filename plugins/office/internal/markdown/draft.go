package markdown

import (
	"cmp"
	"regexp"
	"strings"
)

// Draft collects the blocks that a reader finds. A line of text is escaped only
// if it would read as the start of a block.
type Draft struct{ chunks []chunk }

type chunk struct {
	kind chunkKind
	// marker goes in front of the text's first line.
	marker, text string
	rows         [][]string
}

type chunkKind int

const (
	proseChunk chunkKind = iota
	headingChunk
	itemChunk
	codeChunk
	asideChunk
	tableChunk
)

func (d *Draft) add(kind chunkKind, marker, text string) {
	if text = strings.TrimSpace(text); text != "" {
		d.chunks = append(d.chunks, chunk{kind: kind, marker: marker, text: text})
	}
}

// Paragraph adds text, unless it is blank. A newline in it is a line break.
func (d *Draft) Paragraph(text string) { d.add(proseChunk, "", text) }

// Quote adds a paragraph of quotation, unless it is blank.
func (d *Draft) Quote(text string) { d.add(proseChunk, "> ", text) }

// Quotation adds another draft as a quotation, with its blocks as they are.
func (d *Draft) Quotation(other *Draft) { d.add(asideChunk, "> ", strings.Join(other.Lines(), "\n")) }

// Heading adds a heading on one line, unless it is blank.
func (d *Draft) Heading(level int, text string) {
	d.add(headingChunk, "###### "[6-min(max(level, 1), 6):], OneLine(text))
}

// Item adds a list item, unless it is a blank bullet. Depth starts at 0, and an
// empty label is a bullet.
func (d *Draft) Item(depth int, label, text string) {
	if text = strings.TrimSpace(text); label+text != "" {
		marker := strings.Repeat("    ", min(max(depth, 0), 8)) + cmp.Or(label, "-") + " "
		d.chunks = append(d.chunks, chunk{kind: itemChunk, marker: marker, text: text})
	}
}

// Aside adds another draft as one paragraph after a label, such as "Notes:". Its
// later lines are indented so.
func (d *Draft) Aside(label, indent string, other *Draft) {
	d.add(asideChunk, "", label+" "+strings.ReplaceAll(other.flat(escapeBlocks), "\n", "\n"+indent))
}

// Code adds lines of code. Code that follows code shares its fence.
func (d *Draft) Code(text string) {
	d.chunks = append(d.chunks, chunk{kind: codeChunk, text: text})
}

// Table adds a table whose first row is its header, unless all cells are blank.
func (d *Draft) Table(rows [][]string) {
	for _, row := range rows {
		if Untagged(strings.Join(row, "")) != "" {
			d.chunks = append(d.chunks, chunk{kind: tableChunk, rows: rows})
			return
		}
	}
}

// Append adds the blocks of another draft.
func (d *Draft) Append(other *Draft) { d.chunks = append(d.chunks, other.chunks...) }

// Empty reports whether nothing was added.
func (d *Draft) Empty() bool { return len(d.chunks) == 0 }

// Lines is the draft as Markdown.
func (d *Draft) Lines() []string {
	lines := make([]string, 0, 2*len(d.chunks))
	for i, c := range d.chunks {
		tight := i > 0 && d.chunks[i-1].kind == c.kind && (c.kind == itemChunk || c.kind == codeChunk)
		if i > 0 && !tight {
			lines = append(lines, "")
		}
		switch c.kind {
		case tableChunk:
			lines = append(lines, TableLines(c.rows)...)
		case codeChunk:
			if tight {
				lines = lines[:len(lines)-1]
			} else {
				lines = append(lines, "```")
			}
			lines = append(append(lines, strings.Split(c.text, "\n")...), "```")
		default:
			lines = c.appendLines(lines)
		}
	}
	return lines
}

func (c chunk) appendLines(lines []string) []string {
	marker, text := c.marker, c.text
	if c.kind == proseChunk || c.kind == itemChunk {
		text = escapeBlocks(text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, strings.TrimRight(marker+line, " \t"))
		if c.kind == itemChunk {
			marker = strings.Repeat(" ", len(marker))
		}
	}
	return lines
}

// blockStart matches a line that reads as a heading, an item, a quotation, a row,
// a rule or a fence.
var blockStart = regexp.MustCompile(`^[ \t]*(?:(?:#{1,6}|[-+*]|\d{1,9}[.)])[ \t]|[>|]|(?:[-*_=][ \t]*){3,}$|` + "```)")

func escapeBlocks(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if blockStart.MatchString(Untagged(line)) {
			at := strings.IndexAny(line, "#-+*.)>|_=`")
			lines[i] = line[:at] + `\` + line[at:]
		}
	}
	return strings.Join(lines, "\n")
}

// Flat is the draft with no blank lines, headings or table syntax, for a place
// that cannot hold blocks, such as a table's cell.
func (d *Draft) Flat() string { return d.flat(func(text string) string { return text }) }

func (d *Draft) flat(escape func(string) string) string {
	var lines []string
	for _, c := range d.chunks {
		switch c.kind {
		case tableChunk:
			for _, row := range c.rows {
				lines = append(lines, escape(strings.Join(row, "; ")))
			}
		case itemChunk:
			lines = append(lines, strings.TrimRight(c.marker+escape(c.text), " "))
		default:
			lines = append(lines, escape(c.text))
		}
	}
	return strings.Join(lines, "\n")
}

// OneLine turns each stretch of white space that holds a line break into a space.
func OneLine(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

// TableLines lays out a table whose first row is its header. Rows may differ in length.
func TableLines(rows [][]string) []string {
	if len(rows) == 0 {
		return nil
	}
	width := 1
	for _, row := range rows {
		width = max(width, len(row))
	}
	lines := make([]string, 0, len(rows)+1)
	for i, row := range rows {
		line := Row(row)
		// Only the header must be full. Padding is for looks, and is bounded.
		if missing := width - len(row); i == 0 || missing <= 64 {
			line += strings.Repeat("  |", missing)
		}
		if lines = append(lines, line); i == 0 {
			lines = append(lines, "|"+strings.Repeat(" --- |", width))
		}
	}
	return lines
}

// Row is one line of a table.
func Row(cells []string) string {
	var line strings.Builder
	line.WriteByte('|')
	for _, cell := range cells {
		line.WriteString(" " + Cell(cell) + " |")
	}
	return line.String()
}

var cellEscaper = strings.NewReplacer("|", `\|`, "\r\n", "<br>", "\n", "<br>", "\r", "<br>")

// Cell makes text fit for a table's cell.
func Cell(text string) string {
	if !strings.ContainsAny(text, "|\r\n") {
		return text
	}
	return cellEscaper.Replace(text)
}
