// Package charset names the encoding of a text file, and converts between it and
// UTF-8. Paddock's own tools use it, so a plugin that does too reads a file as
// read_file does.
package charset

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// An Encoding maps characters to bytes. It is UTF-16, or else it stores ASCII
// as ASCII and has no shift states. The zero value is [UTF8].
type Encoding struct {
	codec encoding.Encoding
}

// The encodings that a byte order mark can name. In UTF8, a stray byte reads as
// the character that it is in Windows-1252.
var (
	UTF8    = Encoding{}
	UTF16LE = Encoding{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	UTF16BE = Encoding{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
)

// aliases are names from Windows and Python that no registry has, less their hyphens.
var aliases = map[string]string{
	"cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5", "macroman": "macintosh",
	"eucjp": "euc-jp", "euckr": "euc-kr", "utf8sig": "utf-8", "utf16": "utf-16le", "utf16le": "utf-16le", "utf16be": "utf-16be",
}

// Lookup returns the encoding with a name that IANA or web browsers know, in any case.
func Lookup(name string) (Encoding, error) {
	hyphened := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
	bare := strings.ReplaceAll(hyphened, "-", "")
	for _, spelling := range []string{aliases[bare], name, hyphened, bare} {
		codec, _ := ianaindex.IANA.Encoding(spelling) // nil if it is unknown
		if codec == nil {
			codec, _ = htmlindex.Get(spelling)
		}
		if e, ok := usable(codec); ok {
			return e, nil
		}
	}
	return UTF8, fmt.Errorf("%q is not a supported encoding", name)
}

// usable rules out EBCDIC, and the encodings in which an escape changes what
// the following bytes mean: a part of such a file cannot be read by itself.
func usable(codec encoding.Encoding) (Encoding, bool) {
	const escapes = "a\n\x1b$B~{"
	switch codec {
	case nil:
		return UTF8, false
	case unicode.UTF8:
		return UTF8, true
	}
	e := Encoding{codec}
	return e, e == UTF16LE || e == UTF16BE || string(e.Decode([]byte(escapes))) == escapes
}

// String returns a name that [Lookup] takes.
func (e Encoding) String() string {
	codec := cmp.Or(e.codec, unicode.UTF8)
	name, err := ianaindex.MIME.Name(codec)
	if err != nil {
		name, _ = htmlindex.Name(codec) // it came from one index or the other
	}
	return strings.Replace(name, "windows", "Windows", 1)
}

// Decode returns raw as UTF-8, with U+FFFD for what the encoding does not
// define. It returns raw itself when there is nothing to change.
func (e Encoding) Decode(raw []byte) []byte {
	if e != UTF8 {
		text, _ := e.codec.NewDecoder().Bytes(raw) // a decoder replaces, and never fails
		return text
	}
	if utf8.Valid(raw) {
		return raw
	}
	text := make([]byte, 0, len(raw)+utf8.UTFMax)
	for len(raw) > 0 {
		r, size := decodeUTF8(raw)
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}

func decodeUTF8(raw []byte) (r rune, size int) {
	if r, size = utf8.DecodeRune(raw); r == utf8.RuneError && size == 1 {
		r = charmap.Windows1252.DecodeByte(raw[0])
	}
	return r, size
}

// Span returns how many bytes of raw make the first n bytes of its decoded text.
// It is not ok if those end inside one stored character, as they may in Big5,
// which has single codes for a letter with its accent.
func (e Encoding) Span(raw []byte, n int) (size int, ok bool) {
	if e != UTF8 {
		decoded, size, _ := e.codec.NewDecoder().Transform(make([]byte, n), raw, true) // it stops when full
		return size, decoded == n
	}
	for n > 0 && size < len(raw) {
		r, width := decodeUTF8(raw[size:])
		n, size = n-utf8.RuneLen(r), size+width
	}
	return size, n == 0
}

// An EncodeError names a character that an encoding cannot hold.
type EncodeError struct {
	Char     rune
	Encoding Encoding
}

func (e *EncodeError) Error() string {
	return fmt.Sprintf("%s cannot hold %q (%U)", e.Encoding, e.Char, e.Char)
}

// Encode returns text in the encoding, or an [*EncodeError].
func (e Encoding) Encode(text string) ([]byte, error) {
	if e == UTF8 {
		return []byte(text), nil
	}
	raw := make([]byte, 2*len(text)) // no character more than doubles
	size, done, err := e.codec.NewEncoder().Transform(raw, []byte(text), true)
	if err != nil {
		char, _ := utf8.DecodeRuneInString(text[done:])
		return nil, &EncodeError{Char: char, Encoding: e}
	}
	if e.codec == traditionalchinese.Big5 {
		standardBig5(raw[:size])
	}
	return raw[:size], nil
}

// FromBOM returns the encoding that a file's byte order mark names, and the
// length of the mark, which is 0 if the file has none.
func FromBOM(head []byte) (e Encoding, size int) {
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return UTF8, 3
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return UTF16LE, 2
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return UTF16BE, 2
	}
	return UTF8, 0
}
