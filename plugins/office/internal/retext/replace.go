package retext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// replace notes the splices that make a replacement. Tagged is the Markdown that
// reading gave.
//
// In the old text, a newline matches any break between lines or paragraphs. In
// the new, a blank line starts a paragraph.
func (d *Document) replace(edit sdk.Replacement, tagged string) error {
	edit.Old, edit.New = lineEndings.Replace(edit.Old), lineEndings.Replace(edit.New)
	if strings.Trim(edit.Old, blank) == "" && (edit.Old == "" || strings.Contains(edit.Old, "\n")) {
		return sdk.Errorf(sdk.InvalidArgument, "old_string must hold some of the document's text")
	}
	if at := strings.IndexFunc(edit.New, func(r rune) bool { return !xmltree.Allowed(r) }); at >= 0 {
		return sdk.Errorf(sdk.InvalidArgument, "new_string has the character %U, which a document cannot hold", []rune(edit.New[at:])[0])
	}
	wanted, shown := newPattern(edit.Old), d.transcript(tagged)
	matches, count := map[*flow][][]int{}, 0
	for _, f := range d.flows {
		matches[f] = slices.DeleteFunc(wanted.find(f.text.String()), func(bounds []int) bool { return f.misreads(wanted, bounds) })
		if d.mirrorOf(f) == nil {
			count += len(matches[f])
		}
	}
	quoted := shown.find(wanted, count, edit.All)
	switch count = cmp.Or(len(quoted), count); {
	case count == 0:
		return notFound("old_string", wanted.tokens, shown.text)
	case count > 1 && !edit.All:
		return ambiguous(edit.Old, count, shown.text)
	case len(quoted) > 0:
		if err := shown.replace(wanted, quoted, edit.New); err != nil {
			return err
		}
		d.copyToMirrors()
		return d.dropLocked()
	}
	hunks := diff(wanted.tokens, tokenize(edit.New))
	for _, f := range d.flows {
		for _, bounds := range matches[f] {
			old := slices.Clone(wanted.tokens)
			for i := range old {
				old[i].flow, old[i].start, old[i].end = f, bounds[i], bounds[i+1]
			}
			if err := (passage{old: old}).apply(hunks); err != nil {
				return err
			}
		}
	}
	return d.dropLocked()
}

// misreads reports whether a match takes a word or a number for one that is partly
// raised or lowered, as 106 is not 10⁶.
func (f *flow) misreads(old pattern, bounds []int) bool {
	for i, t := range old.tokens {
		first, last := f.pieces[f.at(bounds[i])].Style, f.pieces[f.at(bounds[i+1]-1)].Style
		if t.kind == word && (first.Superscript != last.Superscript || first.Subscript != last.Subscript) {
			return true
		}
	}
	return false
}

// dropLocked passes over the text that cannot be edited, unless there is no other.
func (d *Document) dropLocked() error {
	var locked error
	others := false
	for _, f := range d.flows {
		if reason := f.paragraphs[0].Locked; reason != nil && len(f.splices) > 0 {
			locked, f.splices = reason, nil
		}
		others = others || len(f.splices) > 0
	}
	if others {
		return nil
	}
	return locked
}

// copyToMirrors makes each splice also in the copies of its paragraphs.
func (d *Document) copyToMirrors() {
	type content struct {
		within *xmltree.Node
		text   string
	}
	isOriginal := map[*xmltree.Node]bool{}
	for _, n := range d.originals {
		isOriginal[n] = true
	}
	originals := map[content][]*flow{}
	copies := map[content]int{} // that were met so far
	for _, f := range d.flows {
		if mirror := d.mirrorOf(f); mirror != nil {
			// A diagram is drawn with the text of several points in one shape.
			for start, rest := 0, f.text.String(); rest != ""; {
				length := len(rest)
				if originals[content{d.originals[mirror], rest}] == nil {
					length = strings.IndexByte(rest, '\n') + 1
				}
				if length == 0 {
					break
				}
				if like := originals[content{d.originals[mirror], rest[:length]}]; like != nil {
					f.copySplices(like[copies[content{mirror, rest[:length]}]%len(like)], start)
					copies[content{mirror, rest[:length]}]++
				}
				start, rest = start+length, rest[length:]
			}
		}
		for n := f.paragraphs[0].Node; n != nil; n = n.Parent() {
			if c := (content{n, f.text.String()}); isOriginal[n] {
				originals[c] = append(originals[c], f)
			}
		}
	}
}

func (f *flow) copySplices(original *flow, offset int) {
	for _, s := range original.splices {
		if s.start, s.end, s.object = s.start+offset, s.end+offset, nil; len(s.tokens) > 0 || s.start < s.end {
			f.splices = append(f.splices, s)
		}
	}
	for _, p := range original.paragraphs {
		twin := f.pieces[f.at(p.Mark.start+offset)].paragraph
		twin.marked, twin.unmarked = p.marked, p.unmarked
	}
}
