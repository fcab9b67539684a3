package retext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// Change is what becomes of some adjacent paragraphs. Their pieces make one
// paragraph, and one more for each [Split] among them.
type Change struct {
	Paragraphs []*Paragraph
	// Leader is the first that stays. If all are gone it is the last.
	Leader *Paragraph
	// Looks has one entry for each paragraph that the pieces make.
	Looks []Look
	// Before and After are whole new paragraphs.
	Before, After []Addition
	// RunsOn is set if the last mark is to be deleted as a tracked change.
	RunsOn bool
}

// Look says how a paragraph is to be formatted: like another or, if Plain, like
// the body text that goes with that heading or item.
type Look struct {
	Like  *Paragraph
	Plain bool
}

// Addition is a new paragraph, whose text was added to a piece.
type Addition struct {
	Look
	Piece    *Piece
	Segments []Segment
}

// changes gives the new content of each part that was changed.
func (d *Document) changes() (map[string][]byte, error) {
	edits, inPart := map[string][]xmltree.Edit{}, map[string]*xmltree.Node{}
	for _, f := range d.flows {
		for _, c := range f.plan() {
			found, err := c.Leader.Dialect.Rewrite(c)
			if err != nil {
				return nil, err
			}
			part := c.Leader.Part
			edits[part], inPart[part] = append(edits[part], found...), c.Leader.Node
		}
	}
	for _, piece := range d.sources {
		if piece.Owns != nil && piece.LosesText() {
			edits[piece.OwnedPart], inPart[piece.OwnedPart] = append(edits[piece.OwnedPart], piece.Owns.Replace("")), piece.Owns
		}
	}
	changes := map[string][]byte{}
	for part, n := range inPart {
		changes[part] = []byte(xmltree.Splice(n, edits[part]...))
	}
	return changes, nil
}

// plan makes the flow's splices, and says what becomes of the paragraphs.
func (f *flow) plan() []Change {
	if len(f.splices) == 0 {
		return nil
	}
	for _, s := range slices.Backward(f.splices) {
		f.splice(s)
	}
	joins := f.joins()
	var changes []Change
	start := 0
	for i, p := range f.paragraphs {
		last := i == len(f.paragraphs)-1
		if joins[i] && !p.Revised && !last {
			continue
		}
		c := Change{Paragraphs: f.paragraphs[start : i+1], RunsOn: joins[i] && !last && !p.RunsOn}
		// What is left of the last paragraphs, such as a bookmark, goes to the one before.
		if last && start > 0 && !p.Revised && !slices.ContainsFunc(c.Paragraphs, stays) && !joins[start-1] {
			before := &changes[len(changes)-1]
			before.Paragraphs = f.paragraphs[start-len(before.Paragraphs):]
			break
		}
		changes, start = append(changes, c), i+1
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return !c.RunsOn && !slices.ContainsFunc(c.Paragraphs, (*Paragraph).touched) })
	for i := range changes {
		changes[i].layOut()
	}
	return changes
}

func stays(p *Paragraph) bool { return !p.Gone }

func (p *Paragraph) touched() bool {
	return p.Gone || p.unmarked || slices.ContainsFunc(p.all(), func(piece *Piece) bool {
		return slices.ContainsFunc(piece.tail, func(s Segment) bool { return s.Kind != Kept && s.Kind != ownMarker })
	})
}

// LosesText reports whether an edit removes any of the piece.
func (p *Piece) LosesText() bool {
	return slices.ContainsFunc(p.tail, func(s Segment) bool { return s.Kind == Removed })
}

func (s Segment) isText() bool { return s.Kind != Removed && s.Text != "" }
func (s Segment) shows() bool  { return s.isText() && strings.TrimSpace(s.Text) != "" }

func (p *Paragraph) blank() bool { return !p.has(Segment.shows) }

func (p *Paragraph) has(wanted func(Segment) bool) bool {
	return slices.ContainsFunc(p.all(), func(piece *Piece) bool { return slices.ContainsFunc(piece.Now(), wanted) })
}

// joins finds the paragraphs that are gone, and reports for each paragraph whether
// it is joined to the next. One that is gone takes its own mark with it, whichever
// the edit removed.
func (f *flow) joins() []bool {
	joins := make([]bool, len(f.paragraphs))
	stayed := -1
	for i, p := range f.paragraphs {
		p.Emptied = p.blank() && (p.touched() || i > 0 && f.paragraphs[i-1].Mark.LosesText())
		joined := p.RunsOn || p.Mark.LosesText()
		// It may have become the end of another paragraph, or a space in the middle of one.
		within := stayed >= 0 && joins[stayed] && (f.paragraphs[stayed].RunsOn && !f.paragraphs[stayed].blank() || joined && p.has(Segment.isText))
		if p.Gone = p.Emptied && !p.Holds && !within; !p.Gone {
			stayed = i
		} else if stayed >= 0 && !f.paragraphs[stayed].RunsOn && (!joined || i == len(joins)-1) {
			joins[stayed] = false
		}
		joins[i] = joined || p.Gone
	}
	return joins
}

// A line is what lies between two splits.
type line struct {
	piece *Piece // the first that it has text in
	text  string
	// kept is set if any of it is not new, but for white space at its ends. Spaced is
	// set if that is all that has been kept so far.
	kept, spaced bool
	own          bool // whether it has its paragraph's marker
	like         *Paragraph
	additions    []Segment
}

func (c *Change) lines() []line {
	lines := []line{{piece: &c.Leader.Mark}}
	c.edit(func(piece *Piece, s *Segment) bool {
		l := &lines[len(lines)-1]
		switch s.Kind {
		case Split:
			lines = append(lines, line{piece: piece})
		case ownMarker:
			l.own = true
		case newMarker:
			l.like = cmp.Or(l.like, s.like)
		case Added:
			l.additions, l.kept = append(l.additions, *s), l.kept || l.spaced && s.shows()
		case Kept:
			l.kept, l.spaced = l.kept || s.shows(), strings.TrimSpace(l.text) != ""
		case Removed:
			return true
		}
		if l.text == "" && s.Text != "" {
			l.piece = piece
		}
		l.text += s.Text
		return s.Kind != ownMarker && s.Kind != newMarker
	})
	return lines
}

// edit visits the segments of the paragraphs that stay, and drops those that it should not keep.
func (c *Change) edit(keep func(*Piece, *Segment) bool) {
	for _, p := range c.Paragraphs {
		for _, piece := range p.all() {
			if p.Gone {
				piece.tail = slices.DeleteFunc(piece.tail, func(s Segment) bool { return s.Kind > Removed })
				continue
			}
			var kept []Segment
			for _, s := range piece.Now() {
				if keep(piece, &s) {
					kept = append(kept, s)
				}
			}
			if piece.head, piece.tail = 0, kept; !slices.ContainsFunc(kept, func(s Segment) bool { return s.Kind != Kept }) {
				piece.head, piece.tail = len(piece.Text), nil
			}
		}
	}
}

// layOut tells the lines that are wholly new from those that the paragraph is split into.
func (c *Change) layOut() {
	c.Leader = c.Paragraphs[len(c.Paragraphs)-1]
	if at := slices.IndexFunc(c.Paragraphs, stays); at >= 0 {
		c.Leader = c.Paragraphs[at]
	}
	lines := c.lines()
	own := ownLine(lines)
	first, last := own, own
	for i, l := range lines {
		if l.kept {
			first, last = min(first, i), max(last, i)
		}
	}
	if c.RunsOn || c.Paragraphs[len(c.Paragraphs)-1].RunsOn {
		last = len(lines) - 1
	}
	for i, l := range lines {
		p := l.piece.paragraph
		look := Look{Like: p, Plain: p.Heading || p.marked}
		switch {
		case l.like != nil:
			look = Look{Like: l.like}
		case i == own:
			look = Look{Like: c.Leader, Plain: c.Leader.unmarked}
		}
		switch addition := (Addition{look, l.piece, l.additions}); {
		case first <= i && i <= last:
			c.Looks = append(c.Looks, look)
		case strings.TrimSpace(l.text) == "":
		case i < first:
			c.Before = append(c.Before, addition)
		default:
			c.After = append(c.After, addition)
		}
	}
	at := 0
	c.edit(func(piece *Piece, s *Segment) bool {
		if s.Kind != Split {
			return s.Kind != Added || first <= at && at <= last
		}
		if at++; at <= first || at > last {
			return false
		}
		if piece.Unbroken {
			*s, c.Looks = Segment{Kind: Added, Text: "\n", Style: piece.Style}, c.Looks[:len(c.Looks)-1]
		}
		return true
	})
}

// ownLine is the line that the paragraph lives on in: the one with its marker,
// or else the first with any of its text, or else the first with text.
func ownLine(lines []line) int {
	for _, is := range []func(line) bool{
		func(l line) bool { return l.own },
		func(l line) bool { return l.kept },
		func(l line) bool { return strings.TrimSpace(l.text) != "" },
	} {
		if at := slices.IndexFunc(lines, is); at >= 0 {
			return at
		}
	}
	return 0
}
