// Package text reads and changes text files in the encoding and with the line
// endings that they already have.
//
// Callers see only UTF-8 with LF. [ReadPage] streams part of a file of any size,
// and a [Document] replaces spans of one while leaving every other byte alone.
package text

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/sdk/charset"
)

// SampleSize is how much of a file's start is enough for [Detect].
const SampleSize = 16 << 10

var (
	// ErrBinary reports a file that is not text in any supported encoding.
	ErrBinary = errors.New("not text")
	// ErrWeakGuess reports a change that would damage a file if the guess at its
	// encoding were wrong.
	ErrWeakGuess = errors.New("the encoding is only a weak guess")
)

// A Format is the way that one file stores its text.
type Format struct {
	Encoding  charset.Encoding
	Certainty charset.Certainty
	BOM       int  // the length of the byte order mark
	CR        bool // lines end in a lone CR, as on classic Mac OS

	settled bool // until then, Encoding is UTF-8 for want of evidence
}

// Detect tells what it can from a file's first bytes, or returns [ErrBinary].
// That is enough to find the lines, but their encoding is left to
// [Format.Settle] unless there is a byte order mark or, failing that, a named one.
func Detect(head []byte, named *charset.Encoding) (Format, error) {
	var f Format
	f.Encoding, f.BOM = charset.FromBOM(head)
	if f.settled = f.BOM > 0 || named != nil; f.BOM == 0 && named != nil {
		f.Encoding = *named
	}
	sample := head[f.BOM:min(len(head), SampleSize)]
	if f.unit() == 2 {
		sample = f.Encoding.Decode(sample)
	}
	if isBinary(sample) {
		return Format{}, ErrBinary
	}
	// A CR at the very end of the sample may be half of a CRLF.
	if cr := bytes.IndexByte(sample, '\r'); cr >= 0 && (cr < len(sample)-1 || len(head) < SampleSize) {
		f.CR = f.Index(head[f.BOM:]) < 0
	}
	return f, nil
}

// isBinary looks for a NUL, or a start that is thick with control characters
// other than those of terminals and printers.
func isBinary(sample []byte) bool {
	if bytes.IndexByte(sample, 0) >= 0 {
		return true
	}
	start := sample[:min(len(sample), 256)]
	controls := 0
	for _, b := range start {
		if b < '\a' || b > '\r' && b < 0x1a {
			controls++
		}
	}
	return controls > 2 && controls > len(start)/4
}

// Settle names the encoding, if that is still open, for the sake of the text at
// offset at. It goes by the file from its start, so that every tool comes to the
// same answer, but skips what lies between [CountLimit] and at.
func (f *Format) Settle(file io.ReaderAt, at int64) (err error) {
	if !f.settled {
		before, after := io.NewSectionReader(file, 0, min(at, CountLimit)), io.NewSectionReader(file, at, CountLimit)
		f.Encoding, f.Certainty, err = charset.Detect(io.MultiReader(before, after))
		f.settled = true
	}
	return err
}

// Decode returns raw as UTF-8 with LF line endings. It returns raw itself when
// there is nothing to change.
func (f Format) Decode(raw []byte) []byte { return f.withLF(f.Encoding.Decode(raw)) }

// DecodeNext is [Format.Decode] for one who goes through a file part by part, raw
// being the one at offset at. The first that is not UTF-8 settles the encoding.
func (f *Format) DecodeNext(raw []byte, file io.ReaderAt, at int64) ([]byte, error) {
	if !f.settled && utf8.Valid(raw) {
		return f.withLF(raw), nil
	}
	err := f.Settle(file, at)
	return f.Decode(raw), err
}

func (f Format) withLF(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	if text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")); f.CR {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// Encode returns s as the file would store it, with the line endings that s has.
// It fails with a [*charset.EncodeError] or [ErrWeakGuess].
func (f Format) Encode(s string) ([]byte, error) {
	if f.Certainty == charset.WeakGuess && !charset.IsASCII([]byte(s)) {
		return nil, ErrWeakGuess
	}
	// Most files that read as GB18030 belong to programs that know only its subset.
	if f.Certainty == charset.Guess && f.Encoding.String() == "GB18030" {
		f.Encoding, _ = charset.Lookup("GBK")
	}
	return f.Encoding.Encode(s)
}

// unit is the size of a code unit in bytes.
func (f Format) unit() int {
	if f.Encoding == charset.UTF16LE || f.Encoding == charset.UTF16BE {
		return 2
	}
	return 1
}

// stored returns the code unit of an ASCII character.
func (f Format) stored(char byte) string {
	switch f.Encoding {
	case charset.UTF16LE:
		return string([]byte{char, 0})
	case charset.UTF16BE:
		return string([]byte{0, char})
	}
	return string(rune(char))
}

// startsWith reports whether raw starts with an ASCII character.
func (f Format) startsWith(raw []byte, char byte) bool {
	return bytes.HasPrefix(raw, []byte(f.stored(char)))
}

// terminator is the character that ends a line.
func (f Format) terminator() byte {
	if f.CR {
		return '\r'
	}
	return '\n'
}

// Index returns the offset just past the first line ending in raw, or -1. Like
// every method that takes raw bytes, it needs them to start on a code unit.
func (f Format) Index(raw []byte) int {
	if f.unit() == 1 {
		if i := bytes.IndexByte(raw, f.terminator()); i >= 0 {
			return i + 1
		}
		return -1
	}
	ending := f.stored(f.terminator())
	for i := 0; i+2 <= len(raw); i += 2 {
		if string(raw[i:i+2]) == ending {
			return i + 2
		}
	}
	return -1
}

// LastIndex returns the offset just past the last line ending in raw, or -1.
func (f Format) LastIndex(raw []byte) int {
	if f.unit() == 1 {
		if i := bytes.LastIndexByte(raw, f.terminator()); i >= 0 {
			return i + 1
		}
		return -1
	}
	ending := f.stored(f.terminator())
	for i := len(raw)&^1 - 2; i >= 0; i -= 2 {
		if string(raw[i:i+2]) == ending {
			return i + 2
		}
	}
	return -1
}

// count returns the number of line endings in raw.
func (f Format) count(raw []byte) int {
	if f.unit() == 1 {
		return bytes.Count(raw, []byte{f.terminator()})
	}
	n := 0
	for i := f.Index(raw); i >= 0; i = f.Index(raw) {
		n, raw = n+1, raw[i:]
	}
	return n
}
