// Package text reads and changes text files in the encoding and with the line
// endings that they already have.
//
// Callers see only UTF-8 with LF. [ReadPage] streams part of a file of any size,
// and a [Document] replaces spans of one while leaving every other byte alone.
package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// SampleSize is how much of a file's start is enough for [Detect].
const SampleSize = 16 << 10

// ErrBinary reports a file that is not text in any supported encoding.
var ErrBinary = errors.New("not text")

// An Encoding maps characters to bytes.
type Encoding uint8

// The supported encodings. In a UTF-8 file, a stray byte reads as the character
// that it is in Windows-1252.
const (
	UTF8 Encoding = iota
	UTF16LE
	UTF16BE
	Windows1252
)

func (e Encoding) String() string {
	return [...]string{"UTF-8", "UTF-16LE", "UTF-16BE", "Windows-1252"}[e]
}

// A Format is the way that one file stores its text.
type Format struct {
	Encoding Encoding
	BOM      int  // the length of the byte order mark
	CR       bool // lines end in a lone CR, as on classic Mac OS
}

// Detect tells the format of a file from its first bytes, or returns [ErrBinary].
func Detect(head []byte) (Format, error) {
	var f Format
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		f.BOM = 3
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		f = Format{Encoding: UTF16LE, BOM: 2}
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		f = Format{Encoding: UTF16BE, BOM: 2}
	}
	sample := head[f.BOM:min(len(head), SampleSize)]
	if f.unit() == 2 {
		sample = f.decode(sample, true)
	}
	if isBinary(sample) {
		return Format{}, ErrBinary
	}
	if f.BOM == 0 && isLegacy(head) {
		f.Encoding = Windows1252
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

// isLegacy reports whether more lines look like Windows-1252 than like UTF-8.
// Lines vote so that neither a damaged byte in UTF-8 nor a pair such as É” (valid
// UTF-8 by accident) decides for the whole file.
func isLegacy(data []byte) bool {
	if utf8.Valid(data) {
		return false
	}
	votes := 0
	for line := range bytes.Lines(data) {
		valid, stray := 0, 0
		for len(line) > 0 {
			r, size := utf8.DecodeRune(line)
			switch {
			case size > 1:
				valid++
			case r == utf8.RuneError && (len(data) < SampleSize || utf8.FullRune(line)):
				stray++
			}
			line = line[size:]
		}
		switch {
		case valid > stray:
			votes--
		case stray > 0:
			votes++
		}
	}
	return votes > 0
}

// Decode returns raw as UTF-8 with LF line endings. It returns raw itself when
// there is nothing to change.
func (f Format) Decode(raw []byte) []byte { return f.decode(raw, false) }

func (f Format) decode(raw []byte, verbatim bool) []byte {
	if f.Encoding == UTF8 && utf8.Valid(raw) {
		if verbatim || bytes.IndexByte(raw, '\r') < 0 {
			return raw
		}
		if !f.CR {
			return bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
		}
	}
	out := make([]byte, 0, len(raw)/f.unit())
	for len(raw) > 0 {
		r, size := f.next(raw, verbatim)
		out, raw = utf8.AppendRune(out, r), raw[size:]
	}
	return out
}

// next decodes one character. Unless verbatim, a whole line ending is one LF.
func (f Format) next(raw []byte, verbatim bool) (r rune, size int) {
	r, size = f.char(raw)
	if r != '\r' || verbatim {
		return r, size
	}
	if size < len(raw) {
		if following, n := f.char(raw[size:]); following == '\n' {
			return '\n', size + n
		}
	}
	if f.CR {
		return '\n', size
	}
	return r, size
}

func (f Format) char(raw []byte) (r rune, size int) {
	switch {
	case f.unit() == 2:
		return f.char16(raw)
	case raw[0] < utf8.RuneSelf:
		return rune(raw[0]), 1
	case f.Encoding == UTF8:
		if r, size := utf8.DecodeRune(raw); size > 1 {
			return r, size
		}
	}
	return charmap.Windows1252.DecodeByte(raw[0]), 1
}

func (f Format) char16(raw []byte) (r rune, size int) {
	if len(raw) < 2 {
		return utf8.RuneError, 1
	}
	r = f.codeUnit(raw)
	if !utf16.IsSurrogate(r) {
		return r, 2
	}
	if len(raw) >= 4 {
		if r = utf16.DecodeRune(r, f.codeUnit(raw[2:])); r != utf8.RuneError {
			return r, 4
		}
	}
	return utf8.RuneError, 2
}

func (f Format) codeUnit(raw []byte) rune {
	if f.Encoding == UTF16BE {
		return rune(binary.BigEndian.Uint16(raw))
	}
	return rune(binary.LittleEndian.Uint16(raw))
}

// An EncodeError names a character that a file's encoding cannot hold.
type EncodeError struct {
	Char     rune
	Encoding Encoding
}

func (e *EncodeError) Error() string {
	return fmt.Sprintf("%s has no %q (%U)", e.Encoding, e.Char, e.Char)
}

// Append encodes s onto dst. Line endings are written as they are in s.
func (f Format) Append(dst []byte, s string) ([]byte, error) {
	switch f.Encoding {
	case UTF16LE:
		return binary.Append(dst, binary.LittleEndian, utf16.Encode([]rune(s)))
	case UTF16BE:
		return binary.Append(dst, binary.BigEndian, utf16.Encode([]rune(s)))
	case Windows1252:
		for _, r := range s {
			b, ok := charmap.Windows1252.EncodeRune(r)
			if !ok {
				return nil, &EncodeError{Char: r, Encoding: f.Encoding}
			}
			dst = append(dst, b)
		}
		return dst, nil
	default:
		return append(dst, s...), nil
	}
}

// unit is the size of a code unit in bytes.
func (f Format) unit() int {
	if f.Encoding == UTF16LE || f.Encoding == UTF16BE {
		return 2
	}
	return 1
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
	for i := 0; i+2 <= len(raw); i += 2 {
		if f.codeUnit(raw[i:]) == rune(f.terminator()) {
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
	for i := len(raw)&^1 - 2; i >= 0; i -= 2 {
		if f.codeUnit(raw[i:]) == rune(f.terminator()) {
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
