package text

import (
	"bytes"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/sdk/charset"
)

// A Document is a whole text file. It is immutable.
type Document struct {
	raw      []byte
	format   Format
	verbatim bool
	text     string
}

// A MismatchError reports a file that is plainly not in the encoding named for it.
type MismatchError struct{ Named, Found charset.Encoding }

func (e *MismatchError) Error() string {
	return fmt.Sprintf("it reads as %s, not as %s", e.Found, e.Named)
}

// Parse decodes a file, whose encoding it detects if named is nil. It fails with
// [ErrBinary] or a [*MismatchError]. The document keeps raw.
func Parse(raw []byte, named *charset.Encoding) (*Document, error) {
	format, err := Detect(raw, named)
	if err != nil {
		return nil, err
	}
	if named != nil && format.BOM == 0 && !charset.IsASCII(raw) {
		// Which older encoding a file has is open to doubt, but seldom whether it is UTF-8.
		found, certainty, _ := charset.Detect(bytes.NewReader(raw)) // memory can always be read
		if certainty != charset.WeakGuess && (found == charset.UTF8) != (*named == charset.UTF8) {
			return nil, &MismatchError{Named: *named, Found: found}
		}
	}
	if err := format.Settle(bytes.NewReader(raw), 0); err != nil {
		return nil, err
	}
	return newDocument(raw, format, false), nil
}

func newDocument(raw []byte, format Format, verbatim bool) *Document {
	d := &Document{raw: raw, format: format, verbatim: verbatim}
	text := format.Encoding.Decode(raw[d.start():])
	if !verbatim {
		text = format.withLF(text)
	}
	d.text = string(text)
	return d
}

// start is the offset of the first byte that is part of the text.
func (d *Document) start() int {
	if d.verbatim {
		return 0
	}
	return d.format.BOM
}

// Format returns the way that the file stores its text.
func (d *Document) Format() Format { return d.format }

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
// it adds becomes the line ending in use at that place. It fails as
// [Format.Encode] does, or with [ErrSplit].
func (d *Document) Replace(splices iter.Seq[Splice]) (*Document, error) {
	w := rewriter{Document: d, out: make([]byte, 0, len(d.raw)+256), at: d.start(), lineEnd: -1}
	w.out = append(w.out, d.raw[:w.at]...)
	for s := range splices {
		if w.replace(s); w.err != nil {
			return nil, w.err
		}
	}
	raw := append(w.out, d.raw[w.at:]...)
	format := d.format
	if d.verbatim { // the splices may have changed the mark or the line endings
		format, _ = Detect(raw, &d.format.Encoding)
		format.Certainty = d.format.Certainty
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
