package book

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// A scanner walks the tags of an XML part that may be too large for a tree. It
// ignores namespaces and allocates nothing, and what it returns is valid until
// the next call of next.
type scanner struct {
	from io.Reader
	buf  []byte
	base int // the part's offset of buf[0]
	err  error

	// buf[textStart:tagStart] is the text before the current tag, which ends at pos.
	textStart, tagStart, pos int

	name    []byte // without its prefix
	attrs   []byte
	closing bool // </a>
	empty   bool // <a/>
}

const (
	scanBuffer = 128 << 10
	maxToken   = 8 << 20 // A cell holds at most 32,767 characters.
)

var (
	errTruncated = errors.New("its XML ends too soon")
	errLongToken = errors.New("it holds a piece of text that is too long")
	errDTD       = errors.New("it has a DTD")
)

func newScanner(from io.Reader) *scanner {
	return &scanner{from: from, buf: make([]byte, 0, scanBuffer)}
}

// next moves to the next tag. It returns false at the end of the part or on a
// failure, which failure then reports.
func (s *scanner) next() bool {
	s.textStart = s.pos
	for !s.findTag() {
		if !s.fill() {
			return false
		}
	}
	tag := s.buf[s.tagStart+1 : s.pos-1]
	if s.closing = len(tag) > 0 && tag[0] == '/'; s.closing {
		tag = tag[1:]
	}
	if s.empty = len(tag) > 0 && tag[len(tag)-1] == '/'; s.empty {
		tag = tag[:len(tag)-1]
	}
	start, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	s.name, s.attrs = tag[start:end], tag[end:]
	return true
}

// findTag looks for a whole tag in the buffer. Comments, CDATA and processing
// instructions count as text.
func (s *scanner) findTag() bool {
	buf := s.buf
	for at := s.textStart; at < len(buf); {
		if buf[at] != '<' {
			skip := bytes.IndexByte(buf[at:], '<')
			if skip < 0 {
				return false
			}
			at += skip
		}
		if at+1 < len(buf) && (buf[at+1] == '!' || buf[at+1] == '?') {
			length := s.markupLength(buf[at:])
			if length == 0 {
				return false
			}
			at += length
			continue
		}
		for end := at + 1; end < len(buf); end++ {
			switch c := buf[end]; c {
			case '>':
				s.tagStart, s.pos = at, end+1
				return true
			case '"', '\'':
				for end++; end < len(buf) && buf[end] != c; {
					end++
				}
			}
		}
		break
	}
	return false
}

// markupLength measures what starts with <! or <?, and is 0 if it does not end in b.
func (s *scanner) markupLength(b []byte) int {
	for _, m := range [...]struct{ open, end string }{{"<?", "?>"}, {"<!--", "-->"}, {"<![CDATA[", "]]>"}} {
		if rest, ok := bytes.CutPrefix(b, []byte(m.open)); ok {
			if at := bytes.Index(rest, []byte(m.end)); at >= 0 {
				return len(m.open) + at + len(m.end)
			}
			return 0
		}
	}
	if len(b) >= len("<![CDATA[") {
		s.err = errDTD
	}
	return 0
}

// fill drops what has been scanned and reads more.
func (s *scanner) fill() bool {
	kept := len(s.buf) - s.textStart
	if s.err == nil && kept > maxToken {
		s.err = errLongToken
	}
	if s.err != nil {
		return false
	}
	s.base += s.textStart
	s.buf = slices.Grow(s.buf[:copy(s.buf, s.buf[s.textStart:])], kept+1)
	s.textStart, s.tagStart, s.pos = 0, 0, 0
	for len(s.buf) < cap(s.buf) && s.err == nil {
		var n int
		n, s.err = s.from.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
	}
	return len(s.buf) > kept
}

// failure says why next returned false where more was due.
func (s *scanner) failure() error {
	if errors.Is(s.err, io.EOF) {
		return errTruncated
	}
	return s.err
}

// finish reads to the end of the part, where the archive checks its checksum.
func (s *scanner) finish() error {
	for s.next() { // Only the end matters.
	}
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

func (s *scanner) opens(name string) bool { return !s.closing && string(s.name) == name }

// ends is true for </name> and for <name/>.
func (s *scanner) ends(name string) bool { return (s.closing || s.empty) && string(s.name) == name }

// text is what stands between the last tag and this one, still escaped.
func (s *scanner) text() []byte { return s.buf[s.textStart:s.tagStart] }

// source is text and the tag together.
func (s *scanner) source() []byte { return s.buf[s.textStart:s.pos] }

// start and end are the current tag's offsets in the part.
func (s *scanner) start() int { return s.base + s.tagStart }
func (s *scanner) end() int   { return s.base + s.pos }

// attr takes the next attribute off the current tag. The name is nil when there
// are no more.
func (s *scanner) attr() (name, value []byte) {
	b, i := s.attrs, 0
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	start := i
	for i < len(b) && b[i] != '=' && b[i] > ' ' {
		i++
	}
	name = b[start:i]
	for i < len(b) && b[i] != '"' && b[i] != '\'' {
		i++
	}
	for end := i + 1; end < len(b); end++ {
		if b[end] == b[i] {
			s.attrs = b[end+1:]
			return name, b[i+1 : end]
		}
	}
	return nil, nil
}

// wholeNumber reads an index, and gives -1 for anything else.
func wholeNumber(b []byte) int {
	if b = bytes.TrimSpace(b); len(b) == 0 || len(b) > 9 {
		return -1
	}
	n := 0
	for _, c := range b {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}
