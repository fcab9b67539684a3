package word

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

// A check box is a content control that holds its mark as text, or a form field
// that Word draws itself. Both store their state apart from the mark.

const unticked, ticked = "☐□", "☒☑✓✔✗✘■"

// boxControl is the check box that holds an element, or nil.
func boxControl(n *xmltree.Node) *xmltree.Node {
	if control := n.Ancestor("w:sdt"); control.Child("w:sdtPr", "w14:checkbox") != nil {
		return control
	}
	return nil
}

// cutMark finds the mark of a check box in text, and gives its state as "0" or "1".
func cutMark(text string) (before, state, after string) {
	at := strings.IndexAny(text, unticked+ticked)
	switch {
	case strings.EqualFold(text, "x"):
		return "", "1", ""
	case at < 0:
		return text, "", ""
	}
	mark := text[at : at+len("☐")]
	if state = "0"; strings.Contains(ticked, mark) {
		state = "1"
	}
	return text[:at], state, text[at+len(mark):]
}

// tick is the state that an edit gives a check box, or "" if it gives none.
func tick(piece *retext.Piece) string {
	if piece.Sealed && piece.LosesText() {
		for _, s := range piece.Now() {
			if _, state, _ := cutMark(s.Text); s.Kind == retext.Added && state != "" {
				return state
			}
		}
	}
	return ""
}

// surveyBox notes what becomes of a check box. One whose mark is removed goes with it.
func (w *rewriter) surveyBox(piece *retext.Piece) error {
	if !piece.Sealed || !piece.LosesText() {
		return nil
	}
	control, state := boxControl(piece.Node), tick(piece)
	switch {
	case state != "" && w.doc.mustTrack(piece.Node) && !w.doc.insertedByOther(piece.Node):
		return cannotTrack("a check box's state")
	case w.doc.insertedByOther(piece.Node):
		return sdk.Errorf(sdk.InvalidArgument, "the check box is part of someone's tracked insertion, and a change to it would be stored under their name").
			WithHint("accept the insertion first, with edit_document")
	case control != nil && !w.entered[control] && state == "": // It holds the paragraph, or its cell.
		return sdk.Errorf(sdk.InvalidArgument, "this check box can only be changed to ☒ or ☐")
	case control != nil:
		w.boxes[control] = state
	case state == "":
		w.dropField(piece.Node)
		delete(w.dropped, piece.Node)
	}
	return nil
}

// leaves reports whether an element is a check box that goes, or its content.
func (w *rewriter) leaves(n *xmltree.Node) bool {
	state, changed := w.boxes[cmp.Or(boxControl(n), n)]
	return changed && state == "" && !w.doc.tracks
}

// aroundBox writes text that was added to a check box: its mark inside, and the rest beside it.
func (w *rewriter) aroundBox(piece *retext.Piece, s retext.Segment, path []*xmltree.Node) {
	control := boxControl(piece.Node)
	beside := func(text string) {
		outer := path
		if at := slices.Index(path, control); at >= 0 {
			outer = path[:at]
		}
		write := func() { w.addRun(piece, retext.Segment{Text: text, Style: s.Style}, outer) }
		switch {
		case text == "":
		case control == nil && w.opened[piece.Node]:
			w.afterField = append(w.afterField, write)
		default:
			write()
		}
	}
	before, state, after := cutMark(s.Text)
	if state == "" || tick(piece) == "" || w.opened[piece.Node] {
		beside(s.Text)
		return
	}
	beside(before)
	w.enter(path)
	w.opened[piece.Node] = true
	if control != nil {
		w.WriteString(glyph(piece.Node, control.Child("w:sdtPr", "w14:checkbox"), state))
		beside(after)
		return
	}
	w.WriteString(piece.Node.OpeningTag() + properties(piece.Node.Child("w:ffData"), func(n *xmltree.Node) string {
		if n.Name() == "w:checkBox" {
			return withState(n, state)
		}
		return n.XML()
	}) + piece.Node.EndTag())
	beside(after)
}

// withState is a w14:checkbox or w:checkBox that is in the state, unless that is "".
func withState(box *xmltree.Node, state string) string {
	if state == "" {
		return box.XML()
	}
	var others string
	for n := range box.Children() {
		if n.Local() != "checked" {
			others += n.XML()
		}
	}
	if box.Name() == "w:checkBox" {
		return box.FreshTag() + others + setting(box, "checked", state) + box.EndTag()
	}
	return box.FreshTag() + setting(box, "checked", state) + others + box.EndTag()
}

// glyph is the mark that a control shows in a state, as the child of a run.
func glyph(like, box *xmltree.Node, state string) string {
	sign, otherwise := box.Child("w14:checkedState"), "☒"
	if state == "0" {
		sign, otherwise = box.Child("w14:uncheckedState"), "☐"
	}
	code, err := strconv.ParseUint(sign.Attr("val"), 16, 21)
	switch {
	case err != nil:
		return runContent(like, "t", otherwise)
	case drawing.IsSymbolFont(sign.Attr("font")):
		return attributed(like, "sym", "", "font", sign.Attr("font"), "char", strings.ToUpper(strconv.FormatUint(code|0xF000, 16)))
	}
	return runContent(like, "t", string(rune(code)))
}
