package word

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/retext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/word/revision"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
	"github.com/paddock-mcp/paddock/sdk"
)

const defaultAuthor = "Claude"

func (d *document) setUpTracking() {
	if d.main.Editable == nil {
		return
	}
	d.now = time.Now().UTC().Format(time.RFC3339)
	d.author = cmp.Or(strings.TrimSpace(markdown.OneLine(xmltree.Unescape(xmltree.Escape(d.tracking.Author)))), defaultAuthor)
	if d.tracks = d.tracking.Demanded(); d.tracking.TrackChanges == nil {
		d.tracks = on(d.main.Related("settings").Root.Child("w:trackRevisions"))
	}
	if d.tracks && d.onTracking != nil {
		d.onTracking(d.author)
	}
}

// untrackable refuses to edit the text of a chart or a diagram.
type untrackable struct{}

func (untrackable) Rewrite(retext.Change) ([]xmltree.Edit, error) {
	return nil, cannotTrack("the text of a chart or a diagram")
}

func cannotTrack(what string) error {
	return sdk.Errorf(sdk.Unsupported, "Word cannot track a change to %s", what).WithHint("make that edit by itself, with track_changes=false")
}

func (d *document) guardUntrackable() {
	if d.main.Editable == nil {
		return
	}
	for p := range d.main.Editable.Paragraphs() {
		if p.Node.Name() != "w:p" {
			p.Dialect = untrackable{}
		}
	}
}

// revised reports whether a paragraph has tracked changes of its text, or is inside someone's.
func (d *document) revised(p *xmltree.Node) bool {
	for n := range revision.In(p) {
		if revision.KindOf(n) != revision.Formatting {
			return true
		}
	}
	return d.insertedByOther(p)
}

func (d *document) isOurs(change *xmltree.Node) bool { return change.Attr("author") == d.author }

// insertedByOther reports whether an element is inside what someone else inserted or moved.
func (d *document) insertedByOther(n *xmltree.Node) bool {
	for change := range revision.Around(n) {
		if revision.Adds(change) && !d.isOurs(change) {
			return true
		}
	}
	return false
}

// mustTrack reports whether a change to an element is to be a tracked one. As in Word,
// authors change their own insertions outright. Inside someone else's it is always
// tracked, since anything else would put words in their mouth, or take some out.
func (d *document) mustTrack(n *xmltree.Node) bool {
	if d.insertedByOther(n) {
		return true
	}
	return d.tracks && n.Ancestor("w:ins") == nil
}

// revisionNotice says whose tracked changes the document's stories have, or is "".
func (d *document) revisionNotice() string {
	const mostAuthors = 20
	var authors []string
	kinds := map[string][]string{}
	for _, root := range d.stories {
		for n := range revision.In(root) {
			if n.Name() == "w:tblGridChange" { // It has no author, and comes with a change that has.
				continue
			}
			name, kind := authorOf(n), string(revision.KindOf(n))
			if kinds[name] == nil {
				authors = append(authors, name)
			}
			if !slices.Contains(kinds[name], kind) {
				kinds[name] = append(kinds[name], kind)
			}
		}
	}
	if authors == nil {
		return ""
	}
	for i, name := range authors {
		authors[i] = strings.Join(kinds[name], ", ") + " by " + name
	}
	if len(authors) > mostAuthors {
		authors = append(authors[:mostAuthors], strconv.Itoa(len(authors)-mostAuthors)+" more authors")
	}
	how := ", shown as if accepted"
	if d.showsChanges {
		how = ""
	}
	return "(This document has tracked changes" + how + ": " + strings.Join(authors, "; ") + ".)"
}

func authorOf(change *xmltree.Node) string {
	return cmp.Or(drawing.Clip(markdown.OneLine(change.Attr("author")), 100), "Unknown")
}

// revision is content as a tracked change, such as "ins".
func (d *document) revision(like *xmltree.Node, local, content string) string {
	return d.revisionWithID(like, local, d.unusedID(), content)
}

func (d *document) revisionWithID(like *xmltree.Node, local, id, content string) string {
	return attributed(like, local, content, "id", id, "author", d.author, "date", d.now)
}

var idAttribute = regexp.MustCompile(`(:id(?: \w+:val)?=["'])(-?\d+)`)

// renumbered is a second copy of XML, whose ids must be unique.
func (d *document) renumbered(xml string) string {
	return idAttribute.ReplaceAllStringFunc(xml, func(attribute string) string {
		return strings.TrimRight(attribute, "-0123456789") + d.unusedID()
	})
}

func (d *document) unusedID() string {
	if d.ids == nil {
		d.ids = map[string]bool{}
		for _, root := range d.stories {
			for _, m := range idAttribute.FindAllStringSubmatch(root.XML(), -1) {
				d.ids[m[2]] = true
			}
		}
	}
	for n := len(d.ids); ; n++ {
		if id := strconv.Itoa(n); !d.ids[id] {
			d.ids[id] = true
			return id
		}
	}
}
