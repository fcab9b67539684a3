package text

import (
	"strings"
	"unicode/utf8"
)

// A Document is a whole text file. It is immutable.
type Document struct {
	raw      []byte
	format   Format
	verbatim bool
	text     string
}

// Parse decodes a file, or returns [ErrBinary]. The document keeps raw.
func Parse(raw []byte) (*Document, error) {
	format, err := Detect(raw)
	if err != nil {
		return nil, err
	}
	return newDocument(raw, format, false), nil
}

func newDocument(raw []byte, format Format, verbatim bool) *Document {
	d := &Document{raw: raw, format: format, verbatim: verbatim}
	d.text = string(format.decode(raw[d.start():], verbatim))
	return d
}

// start is the offset of the first byte that is part of the text.
func (d *Document) start() int {
	if d.verbatim {
		return 0
	}
	return d.format.BOM
}

// Bytes returns the file as it is stored.
func (d *Document) Bytes() []byte { return d.raw }

// Text returns the file as UTF-8, with LF line endings and no byte order mark.
func (d *Document) Text() string { return d.text }

// Verbatim returns a view of the file in which CRs and the byte order mark are
// ordinary characters, for changes that spell them out.
func (d *Document) Verbatim() *Document { return newDocument(d.raw, d.format, true) }

// IsVerbatim reports whether s holds a character that only a [Document.Verbatim]
// view is sure to show.
func IsVerbatim(s string) bool { return strings.ContainsAny(s, "\r\ufeff") }

// A Splice replaces Text()[Start:End].
type Splice struct {
	Start, End int
	Text       string
}

// Replace applies splices, which must be in order and not overlap, and returns
// the result. What a splice leaves as it was keeps its bytes, and each LF that
// it adds becomes the line ending in use at that place.
func (d *Document) Replace(splices []Splice) (*Document, error) {
	w := rewriter{Document: d, out: make([]byte, 0, len(d.raw)+256), at: d.start(), lineEnd: -1}
	w.out = append(w.out, d.raw[:w.at]...)
	for _, s := range splices {
		s = s.narrowed(d.text)
		w.out = append(w.out, w.advance(s.Start)...)
		if err := w.splice(s); err != nil {
			return nil, err
		}
	}
	raw := append(w.out, d.raw[w.at:]...)
	format := d.format
	if d.verbatim { // the splices may have changed the mark or the line endings
		format, _ = Detect(raw)
	}
	return newDocument(raw, format, false), nil
}

// narrowed drops the start and the end that the old and the new text share.
func (s Splice) narrowed(text string) Splice {
	for s.Start < s.End && s.Text != "" {
		_, size := utf8.DecodeRuneInString(s.Text)
		if !strings.HasPrefix(text[s.Start:s.End], s.Text[:size]) {
			break
		}
		s.Start, s.Text = s.Start+size, s.Text[size:]
	}
	for s.Start < s.End && s.Text != "" && !strings.HasSuffix(s.Text, "\r\n") {
		_, size := utf8.DecodeLastRuneInString(s.Text)
		rest := len(s.Text) - size
		if !strings.HasSuffix(text[s.Start:s.End], s.Text[rest:]) {
			break
		}
		s.End, s.Text = s.End-size, s.Text[:rest]
	}
	return s
}

// A rewriter walks a document's text and its bytes in step.
type rewriter struct {
	*Document
	out     []byte
	pos     int // in text
	at      int // in raw
	lineEnd int // in raw: the end of the line that ending was found for
	ending  string
}

// advance moves to an offset of the text and returns the bytes passed.
func (w *rewriter) advance(to int) []byte {
	from := w.at
	if end := from + to - w.pos; w.format.Encoding == UTF8 && end <= len(w.raw) &&
		string(w.raw[from:end]) == w.text[w.pos:to] {
		w.pos, w.at = to, end
	}
	for w.pos < to {
		r, size := w.format.next(w.raw[w.at:], w.verbatim)
		w.pos, w.at = w.pos+utf8.RuneLen(r), w.at+size
	}
	return w.raw[from:w.at]
}

// splice writes s line by line. A line that was already there, anywhere in the
// span, gets its old bytes back; another takes the ending of the one it replaces.
func (w *rewriter) splice(s Splice) error {
	if !strings.Contains(s.Text, "\n") {
		w.advance(s.End)
		return w.write(s.Text)
	}
	var endings []string
	kept := map[string][][]byte{}
	for line := range strings.Lines(w.text[s.Start:s.End]) {
		endings = append(endings, w.endingHere())
		kept[line] = append(kept[line], w.advance(w.pos+len(line)))
	}
	if len(endings) == 0 {
		endings = append(endings, w.endingHere())
	}
	for line := range strings.Lines(s.Text) {
		ending := endings[0]
		if len(endings) > 1 {
			endings = endings[1:]
		}
		if old := kept[line]; len(old) > 0 {
			w.out, kept[line] = append(w.out, old[0]...), old[1:]
			continue
		}
		if body, ok := strings.CutSuffix(line, "\n"); ok && !strings.HasSuffix(body, "\r") {
			line = body + ending
		}
		if err := w.write(line); err != nil {
			return err
		}
	}
	return nil
}

func (w *rewriter) write(s string) (err error) {
	w.out, err = w.format.Append(w.out, s)
	return err
}

// endingHere returns the ending of the current line or, if it has none, of the
// line before.
func (w *rewriter) endingHere() string {
	switch {
	case w.verbatim:
		return "\n"
	case w.format.CR:
		return "\r"
	case w.at < w.lineEnd:
		return w.ending
	}
	end := w.format.Index(w.raw[w.at:])
	if end >= 0 {
		end += w.at
		w.lineEnd = end
	} else {
		end, w.lineEnd = w.format.LastIndex(w.raw), len(w.raw)+1
	}
	w.ending = "\n"
	if before := end - 2*w.format.unit(); before >= 0 {
		if r, _ := w.format.char(w.raw[before:]); r == '\r' {
			w.ending = "\r\n"
		}
	}
	return w.ending
}
