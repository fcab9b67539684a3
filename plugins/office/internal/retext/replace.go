package retext

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// Replace makes the replacements in order, each on the result of the last. Lines
// is the document as it is read, which errors refer to.
//
// In the old text, a newline matches any break between lines or paragraphs. In
// the new, a blank line starts a paragraph.
func (d *Document) Replace(edits []sdk.Replacement, lines []string) error {
	for i, edit := range edits {
		if err := d.replace(edit, lines); err != nil {
			if len(edits) > 1 {
				return fmt.Errorf("edit %d: %w", i+1, err)
			}
			return err
		}
	}
	return nil
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d *Document) replace(edit sdk.Replacement, lines []string) error {
	old := lineEndings.Replace(edit.Old)
	if strings.Trim(old, blank) == "" && (old == "" || isBreak(old)) {
		return sdk.Errorf(sdk.InvalidArgument, "old_string must hold some of the document's text")
	}
	if at := strings.IndexFunc(edit.New, func(r rune) bool { return !xmltree.Allowed(r) }); at >= 0 {
		return sdk.Errorf(sdk.InvalidArgument, "new_string has the character %U, which a document cannot hold", []rune(edit.New[at:])[0])
	}
	wanted := newPattern(old)
	var views []*view
	count := 0
	for _, f := range d.flows {
		v := f.view()
		v.matches = wanted.find(v.text)
		if views = append(views, v); !f.paragraphs[0].Mirror {
			count += len(v.matches)
		}
	}
	switch {
	case count == 0:
		return notFound(wanted.tokens, views, lines)
	case count > 1 && !edit.All:
		return ambiguous(old, count, lines)
	}
	hunks := diff(wanted.tokens, tokenize(lineEndings.Replace(edit.New)))
	for _, v := range views {
		for _, bounds := range slices.Backward(v.matches) {
			for _, h := range slices.Backward(hunks) {
				// Text that is only inserted continues what is before it, if that is part of the match.
				v.splice(bounds[h.start], bounds[h.end], h.tokens, h.start > 0 && !isBreak(wanted.tokens[h.start-1]))
			}
		}
	}
	return nil
}

// A view is a flow's present text, with the way back to where it is stored.
type view struct {
	mirror bool
	text   string
	slots  []slot
	// matches holds, for each match, where each of its tokens starts and the last ends.
	matches [][]int
}

// A slot is a piece or a paragraph mark that is not empty.
type slot struct {
	paragraph  *paragraph
	index      int
	start, end int
}

func (s slot) isMark() bool { return s.index == len(s.paragraph.Pieces) }

func (f *flow) view() *view {
	v := &view{mirror: f.paragraphs[0].Mirror}
	var text strings.Builder
	for _, p := range f.paragraphs {
		for i, now := range p.now {
			if now != "" {
				v.slots = append(v.slots, slot{p, i, text.Len(), text.Len() + len(now)})
				text.WriteString(now)
			}
		}
	}
	v.text = text.String()
	return v
}

// splice replaces a stretch of the text. Splices must go from the end backwards.
func (v *view) splice(start, end int, tokens []string, continues bool) {
	first := sort.Search(len(v.slots), func(i int) bool { return v.slots[i].end > start })
	home := -1 // the slot whose formatting the new text takes
	for i := first; start < end && i < len(v.slots) && v.slots[i].start < end; i++ {
		s := v.slots[i]
		now := &s.paragraph.now[s.index]
		*now = (*now)[:max(start-s.start, 0)] + (*now)[min(end, s.end)-s.start:]
		if home < 0 && !s.isMark() {
			home = i
		}
	}
	if len(tokens) == 0 {
		return
	}
	if home < 0 {
		home = v.neighbour(start, continues)
	}
	s := v.slots[home]
	now := &s.paragraph.now[s.index]
	at := min(max(start-s.start, 0), s.end-s.start, len(*now))
	*now = (*now)[:at] + s.paragraph.stored(tokens) + (*now)[at:]
}

// neighbour is the piece that ends at or spans a position, or else the next one.
func (v *view) neighbour(position int, before bool) int {
	if before {
		position--
	}
	at := sort.Search(len(v.slots), func(i int) bool { return v.slots[i].end > position })
	if next := slices.IndexFunc(v.slots[at:], func(s slot) bool { return !s.isMark() }); next >= 0 {
		return at + next
	}
	for at--; v.slots[at].isMark(); {
		at--
	}
	return at
}

// stored is new text with its breaks as a [Dialect] takes them.
func (p *paragraph) stored(tokens []string) string {
	var text strings.Builder
	for _, token := range tokens {
		switch breaks := strings.Count(token, "\n"); {
		case breaks == 0:
			text.WriteString(token)
		case breaks > 1 || p.Dialect.LinesAreParagraphs(p.Node):
			text.WriteString(NewParagraph)
		default:
			text.WriteString(token[strings.IndexByte(token, '\n'):])
		}
	}
	return text.String()
}
