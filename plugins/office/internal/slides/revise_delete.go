package slides

import (
	"slices"

	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

func (p *presentation) deleteSlide(r *paged.Revision, op paged.Operation) error {
	at, err := p.index("slide", *op.Slide)
	if err != nil {
		return err
	}
	gone := p.slides[at]
	for i, s := range p.slides {
		if i == at {
			continue
		}
		other := p.main.Open(s.part)
		for _, link := range other.Rels.All("slide") {
			if link.Target == gone.part {
				r.Note("the links that led to a deleted slide were taken off their text and shapes")
			}
		}
		for n := range other.Root.Walk() {
			if n.Local() == "sldZmObj" && n.Int("sldId", 0) == gone.id {
				return refusal("slide %d has a zoom that shows slide %d", i+1, at+1).WithHint("delete that slide first, or have the user remove the zoom")
			}
		}
	}
	if err := p.remove(gone); err != nil {
		return err
	}
	return p.forgetSummary(at == 0)
}

// remove takes slides out, with every link to them and all that only they used.
func (p *presentation) remove(gone ...slide) error {
	if len(gone) == 0 {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(p.slides), func(s slide) bool { return slices.Contains(gone, s) })
	going := map[string]bool{}
	for _, s := range gone {
		going[s.part] = !slices.ContainsFunc(kept, func(k slide) bool { return k.part == s.part })
	}
	if err := p.arrange(kept); err != nil {
		return err
	}
	seen := map[string]bool{p.pkg.Main: true}
	for queue := []string{p.pkg.Main}; len(queue) > 0; queue = queue[1:] {
		rels, err := p.pkg.Rels(queue[0])
		if err != nil {
			return err
		}
		var ids []string
		for _, r := range rels.List() {
			if going[r.Target] && !r.External {
				ids = append(ids, r.ID)
			} else if !seen[r.Target] && !r.External {
				seen[r.Target], queue = true, append(queue, r.Target)
			}
		}
		if err := p.unlink(queue[0], ids); err != nil {
			return err
		}
	}
	return nil
}

// unlink removes a part's links to slides, with the elements that use them: jumps, and
// the entries of custom shows and of the outline view.
func (p *presentation) unlink(part string, ids []string) error {
	if ids == nil {
		return nil
	}
	root, err := p.pkg.Parse(part)
	if err != nil {
		return err
	}
	var edits []xmltree.Edit
	for n := range root.Walk() {
		if !slices.Contains(ids, n.Rel("id")) {
			continue
		}
		if !slices.Contains([]string{"a:hlinkClick", "a:hlinkHover", "a:hlinkMouseOver", "p:sld"}, n.Name()) {
			return refusal("part %s refers to the slide in a way that cannot be removed (%s)", part, n.SourceName())
		}
		edits = append(edits, n.Replace(""))
	}
	p.pkg.Splice(part, root, edits...)
	p.pkg.Unrelate(part, ids...)
	return nil
}

// forgetSummary removes what the file's properties would still show of a deleted slide: the
// list of titles, and the picture of the first slide. PowerPoint makes both anew as it saves.
func (p *presentation) forgetSummary(first bool) error {
	rels, err := p.pkg.Rels("")
	if err != nil {
		return err
	}
	if first {
		p.pkg.Unrelate("", rels.First("thumbnail").ID)
	}
	for _, r := range append(rels.All("extended-properties"), rels.All("extendedProperties")...) {
		summary := p.main.Open(r.Target)
		var edits []xmltree.Edit
		for n := range summary.Root.Children() {
			if slices.Contains([]string{"TitlesOfParts", "HeadingPairs", "Slides"}, n.Local()) {
				edits = append(edits, n.Replace(""))
			}
		}
		p.pkg.Splice(summary.Name, summary.Root, edits...)
	}
	return nil
}
