package text

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/sdk/charset"
)

// ErrSplit reports a change to half of what the file stores as one character.
var ErrSplit = errors.New("the change parts a letter from its accent, which the file stores as one character")

// A rewriter walks a document's text and its bytes in step.
type rewriter struct {
	*Document
	out     []byte
	err     error // the first
	pos     int   // in text
	at      int   // in raw
	lineEnd int   // in raw: the end of the line that ending was found for
	ending  string

	// Of the splice being written:
	as Format
	// spare has the bytes of the characters that it replaces, for those that it puts
	// back. An encoding may have two codes for a character, or a code for none.
	spare map[rune][][]byte
}

func (w *rewriter) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// replace copies the file up to s, and writes s.
func (w *rewriter) replace(s Splice) {
	w.as = w.format
	if w.format.Certainty == charset.WeakGuess {
		if w.mayCutCharacter(s) {
			w.fail(ErrWeakGuess)
		} else if w.confirmsGuess(s) {
			w.as.Certainty = charset.Guess
		}
	}
	s = s.narrowed(w.text)
	w.out = append(w.out, w.advance(s.Start)...)
	w.gatherSpare(s.End)
	w.splice(s)
}

// mayCutCharacter reports whether s starts at what may be the second byte of a
// character in another encoding: in Shift-JIS, 表 ends in a backslash. Two
// letters are taken to be part of a word.
func (w *rewriter) mayCutCharacter(s Splice) bool {
	old := w.text[s.Start:s.End]
	if s.Start == 0 || old == "" || w.text[s.Start-1] < utf8.RuneSelf || old[0] < '@' || old[0] >= utf8.RuneSelf {
		return false
	}
	return len(old) == 1 || !unicode.IsLetter(rune(old[0])) || !unicode.IsLetter(rune(old[1]))
}

// confirmsGuess reports whether s quotes a character that is not ASCII and
// writes it again, which its author would not do with garbled text.
func (w *rewriter) confirmsGuess(s Splice) bool {
	quoted := map[rune]bool{}
	for _, r := range w.text[s.Start:s.End] {
		quoted[r] = r >= utf8.RuneSelf && r != utf8.RuneError
	}
	return strings.ContainsFunc(s.Text, func(r rune) bool { return quoted[r] })
}

// advance moves to an offset of the text and returns the bytes passed.
func (w *rewriter) advance(to int) []byte {
	from := w.at
	if w.isStoredAsIs(to) {
		w.pos, w.at = to, from+to-w.pos
	}
	for w.pos < to && w.err == nil {
		body, _, ended := strings.Cut(w.text[w.pos:to], "\n")
		size, ok := w.format.Encoding.Span(w.raw[w.at:], len(body))
		if w.pos, w.at = w.pos+len(body), w.at+size; !ok {
			w.fail(ErrSplit)
		} else if ended {
			unit := w.format.unit()
			if rest := w.raw[w.at:]; w.format.startsWith(rest, '\r') && w.format.startsWith(rest[unit:], '\n') {
				w.at += unit
			}
			w.pos, w.at = w.pos+1, w.at+unit
		}
	}
	return w.raw[from:w.at]
}

// isStoredAsIs reports whether the text up to an offset is its own bytes.
func (w *rewriter) isStoredAsIs(to int) bool {
	end := w.at + to - w.pos
	return w.format.Encoding == charset.UTF8 && end <= len(w.raw) && string(w.raw[w.at:end]) == w.text[w.pos:to]
}

// gatherSpare fills spare from the text up to an offset, without moving.
func (w *rewriter) gatherSpare(to int) {
	if w.spare = nil; w.isStoredAsIs(to) {
		return
	}
	w.spare = map[rune][][]byte{}
	ahead, from := *w, w.pos
	for i, r := range w.text[from:to] {
		if r < utf8.RuneSelf {
			continue
		}
		ahead.advance(from + i)
		if stored := ahead.advance(from + i + utf8.RuneLen(r)); ahead.err == nil {
			w.spare[r] = append(w.spare[r], stored)
		}
	}
}

// splice writes s line by line. A line that was already there, anywhere in the
// span, gets its old bytes back; another takes the ending of the one it replaces.
func (w *rewriter) splice(s Splice) {
	if !strings.Contains(s.Text, "\n") {
		w.advance(s.End)
		w.write(s.Text)
		return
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
			for _, r := range line {
				w.takeSpare(r)
			}
			continue
		}
		if body, ok := strings.CutSuffix(line, "\n"); ok && !strings.HasSuffix(body, "\r") {
			line = body + ending
		}
		w.write(line)
	}
}

func (w *rewriter) takeSpare(r rune) (stored []byte) {
	if list := w.spare[r]; len(list) > 0 {
		stored, w.spare[r] = list[0], list[1:]
	}
	return stored
}

func (w *rewriter) write(s string) {
	encode := func(s string) {
		raw, err := w.as.Encode(s)
		w.out = append(w.out, raw...)
		w.fail(err)
	}
	done := 0
	for i, r := range s {
		if stored := w.takeSpare(r); stored != nil {
			encode(s[done:i])
			w.out, done = append(w.out, stored...), i+utf8.RuneLen(r)
		}
	}
	encode(s[done:])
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
	if before := end - 2*w.format.unit(); before >= 0 && w.format.startsWith(w.raw[before:], '\r') {
		w.ending = "\r\n"
	}
	return w.ending
}
