package odf

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A spreadsheet reads the sheets of one file.
type spreadsheet struct {
	*story
	*book.Builder
	cellStyles map[string]cellStyle

	// The sheet being read, the rows of it that have been, and the style of each column.
	sheet   *book.Sheet
	rows    int
	columns []string
	runs    []book.Run // of the cell being read
}

// Spreadsheet reads every sheet of an .ods file.
func Spreadsheet(ctx context.Context, data []byte) (*book.Book, error) {
	p, err := opc.Open(data, opc.OpenSpreadsheet)
	if err != nil {
		return nil, err
	}
	d := newDocument(p)
	if d.Err != nil {
		return nil, d.Err
	}
	content, err := p.Stream(p.Main)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	s := &spreadsheet{story: d.story(d.content), Builder: book.NewBuilder(ctx), cellStyles: map[string]cellStyle{}}
	s.verbatim = true
	found := false
	err = stream(content, func(n *xmltree.Node) error {
		found = found || n.Name() == "office:spreadsheet"
		return cmp.Or(s.part(n), s.Err, ctx.Err())
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, opc.Damaged(p.Main, err)
	case !found:
		return nil, errOtherBody(p)
	}
	return s.Book(numfmt.From1900), nil
}

// stream visits the styles, columns, rows and shapes of a spreadsheet, and the
// start of each sheet. A large one would not fit into one tree, so they are parsed
// in batches, as children of the root.
func stream(content io.Reader, visit func(*xmltree.Node) error) error {
	const batchSize = 256 << 10
	s := xmltree.NewScanner(content)
	if !s.Next() {
		return s.Err()
	}
	start, root := s.Tag(), s.Local()
	end := "</" + strings.Trim(strings.Fields(start)[0], "<>") + ">"
	for !s.Ends(root) {
		var batch strings.Builder
		batch.Grow(batchSize + batchSize/4)
		for batch.WriteString(start); batch.Len() < batchSize && !s.Ends(root); {
			if !s.Next() {
				return s.Err()
			}
			switch local := s.Local(); {
			case !s.Opens(local):
			case local == "spreadsheet", local == "table":
				batch.WriteString(strings.TrimRight(s.Tag(), "/>") + "/>")
			case local == "table-row", local == "table-column", local == "shapes", local == "automatic-styles", local == "forms":
				if err := copyElement(&batch, s); err != nil {
					return err
				}
			case local == "tracked-changes", local == "dde-links": // which have tables and cells of their own
				if err := copyElement(new(strings.Builder), s); err != nil {
					return err
				}
			}
		}
		batch.WriteString(end)
		tree, err := xmltree.Parse(batch.String())
		if err != nil {
			return err
		}
		for n := range tree.Children() {
			if err := visit(n); err != nil {
				return err
			}
		}
	}
	return s.Finish()
}

// copyElement copies the element that has just opened.
func copyElement(to *strings.Builder, s *xmltree.Scanner) error {
	local, depth := s.Local(), 0
	for {
		if s.Opens(local) {
			depth++
		}
		if to.WriteString(s.Tag()); s.Ends(local) {
			if depth--; depth == 0 {
				return nil
			}
		}
		if !s.Next() {
			return s.Err()
		}
		if to.WriteString(s.Text()); to.Len() > opc.MaxPartSize {
			return fmt.Errorf("one of its rows has more than %d MB", opc.MaxPartSize>>20)
		}
	}
}

func (s *spreadsheet) part(n *xmltree.Node) error {
	switch name := n.Name(); {
	case name == "office:automatic-styles":
		s.styles.add(n)
	case name == "office:forms":
		s.addControls(n)
	case name == "table:table":
		s.startSheet(n)
	case s.sheet == nil:
	case name == "table:shapes":
		s.blocks(&s.sheet.Extras.Drawn, n)
	case name == "table:table-column":
		style := n.Attr("default-cell-style-name")
		for range min(repeats(n, "number-columns-repeated"), a1.MaxCol-len(s.columns)) {
			s.columns = append(s.columns, style)
		}
	case name == "table:table-row":
		return s.row(n)
	}
	return nil
}

func (s *spreadsheet) startSheet(n *xmltree.Node) {
	if name := n.Attr("name"); strings.HasPrefix(name, "'") && strings.Contains(name, "'#") {
		s.sheet = nil // It only keeps what formulas last saw of another file.
		return
	}
	style := n.Attr("style-name")
	s.sheet = s.AddSheet(n.Attr("name"), s.styles.setting("table", style, "display", "style:table-properties") == "false")
	s.rows, s.columns = 0, s.columns[:0]
	master := s.master(s.styles.setting("table", style, "master-page-name"))
	s.sheet.Extras.Header, s.sheet.Extras.Footer = marginText(master.Child("style:header")), marginText(master.Child("style:footer"))
}

// marginText is the words of a printed sheet's header or footer, without its fields.
func marginText(n *xmltree.Node) string {
	if n.Attr("display") == "false" {
		return ""
	}
	var words func(*xmltree.Node) string
	words = func(n *xmltree.Node) string {
		var all strings.Builder
		for text, c := range n.Content() {
			if all.WriteString(text); c.Name() == "text:span" {
				all.WriteString(words(c))
			} else if c.Name() == "text:s" {
				all.WriteByte(' ')
			}
		}
		return all.String()
	}
	var all []string
	for p := range n.Descendants("text:p") {
		all = append(all, strings.Fields(words(p))...)
	}
	return strings.Join(all, " ")
}

// row reads a row, which may stand for many, as each of its cells may.
func (s *spreadsheet) row(n *xmltree.Node) error {
	first := a1.Ref{Row: s.rows + 1, Col: 1}
	s.rows += repeats(n, "number-rows-repeated")
	rowStyle, filled := n.Attr("default-cell-style-name"), false
	for tc := range n.Children() {
		area := a1.Area{From: first, To: a1.Ref{Row: s.rows, Col: first.Col + repeats(tc, "number-columns-repeated") - 1}}
		first.Col = area.To.Col + 1
		s.merge(tc, area.From)
		if tc.First() == nil && tc.Attr("value-type") == "" && tc.Attr("formula") == "" {
			continue
		}
		c := s.cell(tc, area.From, cmp.Or(tc.Attr("style-name"), rowStyle, s.columnStyle(area.From.Col)))
		if c.Value.Text == "" && c.Formula == nil {
			continue
		}
		filled = true
		if err := s.Repeat(s.sheet, area, c); err != nil {
			return err
		}
	}
	if visibility := n.Attr("visibility"); filled && visibility != "" && visibility != "visible" {
		for row := first.Row; row <= s.rows; row++ {
			s.HideRow(s.sheet, row)
		}
	}
	return nil
}

func (s *spreadsheet) columnStyle(col int) string {
	if col > len(s.columns) {
		return ""
	}
	return s.columns[col-1]
}

// span is the area of a cell that reaches over others, by the attributes with this infix.
func span(tc *xmltree.Node, from a1.Ref, infix string) a1.Area {
	rows, cols := repeats(tc, "number-"+infix+"rows-spanned"), repeats(tc, "number-"+infix+"columns-spanned")
	return a1.Area{From: from, To: a1.Ref{Row: min(from.Row+rows-1, a1.MaxRow), Col: min(from.Col+cols-1, a1.MaxCol)}}
}

func (s *spreadsheet) merge(tc *xmltree.Node, from a1.Ref) {
	if !strings.Contains(tc.StartTag(), "-spanned") || !a1.Whole.Contains(from) {
		return
	}
	if area := span(tc, from, ""); area.From != area.To {
		s.sheet.Extras.Merged = append(s.sheet.Extras.Merged, area)
	}
}

// text reads what a cell shows, and keeps its comments, links and shapes. The runs
// are nil unless parts of it have fonts of their own.
func (s *spreadsheet) text(tc *xmltree.Node, at a1.Ref, own format) (text string, runs []book.Run) {
	var (
		all    strings.Builder
		extras = s.sheet.Extras
		rich   bool
	)
	s.base, s.runs = own, s.runs[:0]
	for n := range tc.Children() {
		if n.Name() == "office:annotation" {
			c := s.comment(n)
			extras.Notes = append(extras.Notes, book.Note{Area: at.Area(), Kind: "Comment", Author: strings.Clone(c.author), Text: c.text})
		} else if !isParagraph(n) {
			s.block(&extras.Drawn, n)
		} else {
			if s.runs = append(s.runs, book.Run{Text: "\n"}); len(s.runs) == 1 {
				s.runs[0].Text = ""
			}
			link := ""
			for _, p := range s.read(n) {
				if s.runs = append(s.runs, book.Run{Text: p.text}); p.Font != own.Font {
					s.runs[len(s.runs)-1].Font, rich = new(p.Font), true
				}
				if p.link != link && p.link != "" {
					extras.Notes = append(extras.Notes, book.Note{Area: at.Area(), Kind: "Link", Text: strings.Clone(p.link)})
				}
				link = p.link
				s.Spend(-len(p.text)) // The book has its own limit.
			}
		}
	}
	extras.Drawn.Append(&s.floating)
	s.floating, s.comments = markdown.Draft{}, nil
	for _, run := range s.runs {
		if all.WriteString(run.Text); rich {
			runs = append(runs, book.Run{Text: s.Keep(run.Text), Font: run.Font})
		}
	}
	return all.String(), runs
}
