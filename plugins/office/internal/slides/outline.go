package slides

import (
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
)

// A topic is what lies under one heading. It makes one slide, or several if it does not fit.
type topic struct {
	title []markdown.Span
	// major is set under a first-level heading.
	major bool
	// optional is set after a page break, which makes no slide if a heading follows.
	optional bool
	blocks   []markdown.Block
	notes    []string
}

var (
	notesLabel = regexp.MustCompile(`(?i)^(?:(?:speaker )?notes:|speaker notes$|::: ?notes)\s*`)
	// slideLabel is the heading that reading puts above a slide's own title.
	slideLabel = regexp.MustCompile(`^Slide \d+$`)
)

// outline divides a document at its first- and second-level headings and its page breaks. An HTML
// comment is a speaker's note, and so is the rest of a topic after "Notes:".
func outline(blocks []markdown.Block) []*topic {
	current, inNotes := &topic{}, false
	topics := []*topic{current}
	citedIn := map[int]*topic{}
	for _, b := range blocks {
		text := markdown.Plain(b.Spans)
		if b.Note > 0 && citedIn[b.Note] != nil {
			current, inNotes = citedIn[b.Note], false
		}
		switch outermost := b.Indent == 0 && b.Note == 0; {
		case b.Kind == markdown.Heading && b.Level <= 2 && outermost && b.Quote == 0:
			current, inNotes = &topic{major: b.Level == 1}, false
			topics = append(topics, current)
			current.setTitle(b.Spans)
		case b.Kind == markdown.PageBreak:
			current, inNotes = &topic{title: current.title, optional: true}, false
			topics = append(topics, current)
		case b.Kind == markdown.Contents:
			if current.major && len(topics) == 2 { // It would spoil the cover.
				current = &topic{title: []markdown.Span{{Text: "Contents"}}}
				topics = append(topics, current)
			}
			current.blocks = append(current.blocks, b)
		case b.Kind == markdown.Heading && outermost && len(current.blocks) == 0 && (current.title == nil || slideLabel.MatchString(markdown.Plain(current.title))):
			current.setTitle(b.Spans)
		case b.Kind == markdown.Comment:
			current.addNote(notesLabel.ReplaceAllString(b.Text, ""))
		case b.Kind == markdown.Rule:
		case inNotes || outermost && notesLabel.MatchString(text):
			text, closed := strings.CutSuffix(notesLabel.ReplaceAllString(noteText(b), ""), ":::")
			current.addNote(text)
			inNotes = !closed
		default:
			current.blocks = append(current.blocks, b)
		}
		for _, s := range b.AllSpans() {
			if s.Note > 0 && citedIn[s.Note] == nil {
				citedIn[s.Note] = current
			}
		}
	}
	topics = slices.DeleteFunc(topics, func(t *topic) bool { return t.optional && len(t.blocks)+len(t.notes) == 0 })
	for i, t := range topics {
		if at := slices.IndexFunc(t.blocks, func(b markdown.Block) bool { return b.Kind == markdown.Contents }); at >= 0 {
			t.blocks = slices.Replace(t.blocks, at, at+1, agenda(topics[i+1:])...)
		}
	}
	if lead := topics[0]; len(topics) > 1 && len(lead.blocks)+len(lead.title) == 0 {
		topics[1].notes = append(lead.notes, topics[1].notes...)
		return topics[1:]
	}
	return topics
}

// agenda lists the titles of some topics: of the major ones, if there are several.
func agenda(topics []*topic) []markdown.Block {
	majors := slices.DeleteFunc(slices.Clone(topics), func(t *topic) bool { return !t.major })
	if len(majors) > 1 {
		topics = majors
	}
	var items []markdown.Block
	for _, t := range topics {
		if !t.optional && t.title != nil {
			items = append(items, markdown.Block{Spans: t.title, Indent: 1, Item: &markdown.Item{}})
		}
	}
	return items
}

// setTitle moves any pictures in a heading down to the slide's body.
func (t *topic) setTitle(spans []markdown.Span) {
	var pictures []markdown.Span
	if t.title, pictures = withoutPictures(spans); len(pictures) > 0 {
		t.blocks = append(t.blocks, markdown.Block{Spans: pictures})
	}
}

func withoutPictures(spans []markdown.Span) (text, pictures []markdown.Span) {
	for _, s := range spans {
		if s.Image != "" {
			pictures = append(pictures, s)
		} else {
			text = append(text, s)
		}
	}
	return text, pictures
}

func (t *topic) addNote(text string) {
	if text = strings.TrimSpace(text); text != "" {
		t.notes = append(t.notes, strings.Split(text, "\n")...)
	}
}

// noteText is a block as plain text, which is all that the notes pane shows.
func noteText(b markdown.Block) string {
	plain := func(spans []markdown.Span) string {
		var line markdown.Line
		for _, s := range spans {
			line.Add(s.Text, markdown.Style{Link: s.Link, Strike: s.Strike})
		}
		return line.Take()
	}
	text := plain(b.Spans) + b.Text
	for _, row := range b.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, plain(cell))
		}
		text += strings.Join(cells, "; ") + "\n"
	}
	switch {
	case b.Item == nil:
		return text
	case b.Item.Ordered:
		return autoNumber("arabicPeriod", b.Item.Number) + " " + text
	}
	return "• " + text
}

// isCover reports whether the topic is a title with at most a short subtitle.
// Only the first may have a subtitle; later ones divide the talk into sections.
func (t *topic) isCover(first bool) bool {
	if !t.major || len(t.blocks) > 3 || !first && len(t.blocks) > 0 {
		return false
	}
	length := 0.0
	for _, b := range t.blocks {
		length += markdown.Width(markdown.Plain(b.Spans))
		// A link's colour would not show on the cover's dark ground.
		if b.Kind > markdown.Heading || b.Indent > 0 || slices.ContainsFunc(b.Spans, isPictureOrLink) {
			return false
		}
	}
	return length <= 140 && !slices.ContainsFunc(t.title, isPictureOrLink)
}

func isPictureOrLink(s markdown.Span) bool { return s.Image != "" || s.Link != "" }
