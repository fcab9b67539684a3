package retext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/sdk"
)

// A passage is old text with nothing in it that cannot be edited.
type passage struct {
	old []token
	// before and after are the objects that it lies between, if any.
	before, after *Piece
}

// apply notes the splices for the hunks, in the flows that they concern.
func (p passage) apply(hunks []hunk) error {
	done := 0
	for _, h := range hunks {
		if h.start > done {
			h = p.shift(h)
		}
		p.keepMarkers(done, h.start)
		if err := p.splice(h); err != nil {
			return err
		}
		done = h.end
	}
	if len(hunks) > 0 {
		p.keepMarkers(done, len(p.old))
	}
	return nil
}

// shift lets a paragraph that is put between two others follow the one before,
// unless that is a heading or lies elsewhere.
func (p passage) shift(h hunk) hunk {
	last := len(h.tokens) - 1
	if h.start < h.end || !p.old[h.start-1].isBreak() || !h.tokens[last].isBreak() {
		return h
	}
	gap := p.old[h.start-1]
	if h.end < len(p.old) && (gap.flow == nil || gap.flow.pieces[gap.flow.at(gap.start)].paragraph.Heading) {
		return h
	}
	return hunk{h.start - 1, h.start - 1, slices.Concat(h.tokens[last:], h.tokens[:last])}
}

func (p passage) keepMarkers(start, end int) {
	for _, t := range p.old[start:end] {
		if t.own = true; t.paragraph != nil {
			t.flow.splices = append(t.flow.splices, splice{start: t.start, end: t.start, tokens: []token{t}, object: t.object})
		}
	}
}

func (p passage) splice(h hunk) error {
	wholeLines := h.start == 0 || h.end == len(p.old) || p.old[h.start-1].kind > space || p.old[h.end].kind > space
	var last *splice
	var in *flow
	for _, t := range p.old[h.start:h.end] {
		if t.flow == nil {
			if t.isBreak() && !wholeLines {
				return sdk.Errorf(sdk.InvalidArgument, "text cannot be joined across cells, text boxes, shapes or sections").WithHint("edit each on its own")
			}
			continue
		}
		if t.paragraph != nil {
			t.paragraph.unmarked = !t.paragraph.Heading || strings.Contains(t.text, "#")
		}
		if t.flow != in {
			in = t.flow
			in.splices = append(in.splices, splice{start: t.start, tokens: h.tokens})
			last, h.tokens = &in.splices[len(in.splices)-1], nil
		}
		last.end = t.end
		last.stated.Link = cmp.Or(last.stated.Link, t.style.Link)
		last.stated.Strike = last.stated.Strike || t.style.Strike
		last.stated.Superscript = last.stated.Superscript || t.style.Superscript || t.style.Subscript
	}
	if len(h.tokens) == 0 {
		return nil
	}
	switch {
	case h.start == 0 && p.before != nil:
		p.before.splice(h.tokens, true)
	case h.start > 0 && p.old[h.start-1].flow != nil && !p.old[h.start-1].isBreak():
		t := p.old[h.start-1]
		t.flow.splices = append(t.flow.splices, splice{start: t.end, end: t.end, tokens: h.tokens, continues: t.object == nil, object: t.object})
	case h.end < len(p.old) && p.old[h.end].flow != nil:
		t := p.old[h.end]
		t.flow.splices = append(t.flow.splices, splice{start: t.start, end: t.start, tokens: h.tokens, object: t.object})
	case h.end == len(p.old) && p.after != nil:
		p.after.splice(h.tokens, false)
	case strings.Trim(join(h.tokens), blank) != "":
		return sdk.Errorf(sdk.InvalidArgument, "there is no text in that place for %q to join", strings.Trim(join(h.tokens), blank)).
			WithHint("add it to a paragraph that has text")
	}
	return nil
}

// splice notes text that goes before or after an object. With no text it notes its removal.
func (p *Piece) splice(tokens []token, after bool) {
	f := p.paragraph.flow
	f.splices = append(f.splices, splice{start: p.start, end: p.start, tokens: tokens, continues: after, object: p})
}
