package word

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// dialect edits a paragraph of WordprocessingML, where a piece is a child of a run.
type dialect struct {
	doc    *document
	format paragraphFormat
	runs   runFormat // that the paragraph gives its runs
}

func dialectOf(p *retext.Paragraph) dialect { return p.Dialect.(dialect) } //nolint:forcetypeassert // A flow has one dialect.

// A rewriter writes a change's paragraphs anew. It opens a run, a link or another
// wrapper only when there is something to put in it, so none is left empty.
type rewriter struct {
	*retext.Writer
	retext.Change
	doc *document

	pieces map[*xmltree.Node]*retext.Piece // that changed
	// entered holds the elements that have such a piece inside, and dropped those that go.
	entered, dropped map[*xmltree.Node]bool

	inParagraph bool
	paragraphs  int             // how many of the change's looks are used
	open        []*xmltree.Node // inside the paragraph, the outermost first
	opened      map[*xmltree.Node]bool
	// splits tells, for each split, whether it is tracked.
	splits []bool

	// boxes holds the new state of each check box control, which is "" if it goes.
	boxes map[*xmltree.Node]string
	// outside holds the edits to a control around the paragraphs.
	outside []xmltree.Edit
	// afterField writes the text that follows a form field's mark, once the field has ended.
	afterField []func()
}

func (d dialect) Rewrite(c retext.Change) ([]xmltree.Edit, error) {
	w := &rewriter{
		Writer: retext.NewWriter(c), Change: c, doc: d.doc, pieces: map[*xmltree.Node]*retext.Piece{},
		entered: map[*xmltree.Node]bool{}, dropped: map[*xmltree.Node]bool{}, opened: map[*xmltree.Node]bool{}, boxes: map[*xmltree.Node]string{},
	}
	for _, p := range c.Paragraphs {
		if err := w.survey(p); err != nil {
			return nil, err
		}
	}
	w.additions(c.Before)
	if !w.removable() || w.Leader.Revised {
		w.enter(nil)
	}
	for i, p := range c.Paragraphs {
		w.children(p, p.Node, nil)
		w.segments(&p.Mark, nil)
		for n := p.Node.Next(); i+1 < len(c.Paragraphs) && n != c.Paragraphs[i+1].Node; n = n.Next() {
			w.keep(n, nil)
		}
	}
	w.endParagraph()
	w.additions(c.After)
	return append(w.Edits(), w.outside...), nil
}

func (w *rewriter) survey(p *retext.Paragraph) error {
	if p.Gone && (!p.Revised || w.doc.tracks) {
		w.dropFields(p.Node)
	}
	for _, piece := range append(slices.Clone(p.Pieces), &p.Mark) {
		if !piece.Changed() && !p.Gone {
			continue
		}
		for _, s := range piece.Now() {
			if s.Kind == retext.Split {
				w.splits = append(w.splits, w.doc.tracks || w.doc.insertedByOther(cmp.Or(piece.Node, p.Node)))
			}
		}
		if piece.Node == nil {
			continue
		}
		w.pieces[piece.Node] = piece
		for n := piece.Node.Parent(); n != p.Node; n = n.Parent() {
			w.entered[n] = true
		}
		if err := w.surveyBox(piece); err != nil {
			return err
		}
	}
	for control := p.Node.Ancestor("w:sdt"); control != nil; control = control.Ancestor("w:sdt") {
		if settings := control.Child("w:sdtPr"); settings != nil {
			w.outside = append(w.outside, settings.Replace(released(settings, w.boxes[control])))
		}
	}
	return nil
}

// removable reports whether the change may leave no paragraph at all. Word needs one
// at the end of a cell or of the body, between two tables, and to end a section.
func (w *rewriter) removable() bool {
	first, last := w.Paragraphs[0].Node, w.Paragraphs[len(w.Paragraphs)-1].Node
	if !w.Leader.Gone || last.Child("w:pPr", "w:sectPr") != nil {
		return false
	}
	isBlock := func(n *xmltree.Node) bool { return n.Name() == "w:p" || n.Name() == "w:tbl" || n.Name() == "w:sdt" }
	var before, after *xmltree.Node
	for n := first.Parent().First(); n != first; n = n.Next() {
		if isBlock(n) {
			before = n
		}
	}
	for after = last.Next(); after != nil && !isBlock(after); {
		after = after.Next()
	}
	return after != nil && (before == nil || before.Name() == "w:p" || after.Name() == "w:p")
}

// children writes what is inside an element, which path leads to.
func (w *rewriter) children(p *retext.Paragraph, parent *xmltree.Node, path []*xmltree.Node) {
	clears := p.Gone && !p.Revised
	for n := range parent.Children() {
		switch inner := append(slices.Clip(path), n); {
		case w.dropped[n] && w.doc.mustTrack(n):
			w.strikeOut(n, "", path)
		case isProperties(n) || w.dropped[n]:
		case w.pieces[n] != nil:
			w.segments(w.pieces[n], path)
		case clears && (n.Name() == "w:proofErr" || n.Name() == "w:lastRenderedPageBreak" || n.Name() == "w:t" && n.Text() == ""):
		case w.entered[n] || clears && (n.Name() == "w:r" || n.Name() == "w:hyperlink"):
			// A control or a field that is emptied is still there to be filled.
			if !clears && !mayRepeat(n) && !w.leaves(n) {
				w.enter(inner)
			}
			w.children(p, n, inner)
		default:
			w.keep(n, path)
		}
		if w.afterField != nil && n.Child("w:fldChar").Attr("fldCharType") == "end" {
			for _, write := range w.afterField {
				write()
			}
			w.afterField = nil
		}
	}
}

func isProperties(n *xmltree.Node) bool { return strings.HasSuffix(n.Name(), "Pr") }

func (w *rewriter) keep(n *xmltree.Node, path []*xmltree.Node) {
	// Bookmarks and the ends of ranges can also stand between paragraphs.
	if w.inParagraph || len(path) > 0 || !strings.HasSuffix(n.Name(), "Start") && !strings.HasSuffix(n.Name(), "End") {
		w.enter(path)
	}
	w.Keep(n)
}

// enter closes and opens elements until those of the path are open.
func (w *rewriter) enter(path []*xmltree.Node) {
	if !w.inParagraph {
		w.startParagraph()
	}
	for len(w.open) > len(path) || !slices.Equal(w.open, path[:len(w.open)]) {
		w.WriteString(w.open[len(w.open)-1].EndTag())
		w.open = w.open[:len(w.open)-1]
	}
	for _, n := range path[len(w.open):] {
		xml := n.OpeningTag()
		for properties := n.First(); isProperties(properties); properties = properties.Next() {
			xml += released(properties, w.boxes[n])
		}
		if w.opened[n] {
			xml = w.doc.renumbered(xml)
		}
		w.WriteString(xml)
		w.open, w.opened[n] = append(w.open, n), true
	}
}

// startParagraph gives the paragraph's own mark to the last of its parts, as Word does.
func (w *rewriter) startParagraph() {
	look, own := w.Looks[w.paragraphs], w.paragraphs == 0
	deleted := w.RunsOn || w.doc.tracks && !w.Leader.RunsOn && w.removable()
	look.Plain = look.Plain || w.Leader.Emptied && !deleted && !w.Leader.RunsOn
	mark := paragraphMark{}
	if w.paragraphs < len(w.splits) {
		mark.inserted = w.splits[w.paragraphs]
	} else {
		mark = paragraphMark{owner: w.Leader.Node, section: w.Paragraphs[len(w.Paragraphs)-1].Node.Child("w:pPr", "w:sectPr"), deleted: deleted}
		for _, p := range w.Paragraphs {
			if !p.Gone {
				mark.owner = p.Node
			}
		}
	}
	w.WriteString(w.StartTag(own) + w.doc.paragraphProperties(look, mark))
	w.inParagraph, w.paragraphs = true, w.paragraphs+1
}

func (w *rewriter) endParagraph() {
	if w.inParagraph {
		w.enter(nil)
		w.WriteString(w.Leader.Node.EndTag())
		w.inParagraph = false
	}
}

func (w *rewriter) additions(all []retext.Addition) {
	for _, a := range all {
		p := w.Leader.Node
		tracked := w.doc.tracks || w.doc.insertedByOther(p)
		w.WriteString(w.StartTag(false) + w.doc.paragraphProperties(a.Look, paragraphMark{inserted: tracked}))
		model := a.Piece
		if a.Like != w.Leader && len(a.Like.Pieces) > 0 {
			model = a.Like.Pieces[0]
		}
		for _, s := range a.Segments {
			w.WriteString(w.doc.newRun(a.Look, model, s, tracked))
		}
		w.WriteString(p.EndTag())
	}
}

// dropFields drops the fields that lie wholly in a paragraph that goes. They would
// fill in their text again.
func (w *rewriter) dropFields(p *xmltree.Node) {
	var begun []*xmltree.Node
	for n := range p.Descendants("w:fldChar") {
		switch last := len(begun) - 1; {
		case n.Attr("fldCharType") == "begin":
			begun = append(begun, n)
		case n.Attr("fldCharType") == "end" && last >= 0:
			w.dropField(begun[last])
			begun = begun[:last]
		}
	}
}

// dropField drops the marks and the instruction of a field that ends in its paragraph.
func (w *rewriter) dropField(begin *xmltree.Node) {
	depth := 0
	for run := begin.Parent(); run != nil; run = run.Next() {
		for n := range run.Children() {
			if n != begin && depth == 0 || n.Name() != "w:fldChar" && n.Name() != "w:instrText" {
				continue
			}
			w.dropped[n] = true
			for outer := run; outer.Name() != "w:p" && outer != nil; outer = outer.Parent() {
				w.entered[outer] = true
			}
			if depth += map[string]int{"begin": 1, "end": -1}[n.Attr("fldCharType")]; depth == 0 {
				return
			}
		}
	}
}
