package xmltree

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// Scanner walks the tags of a document. It is how [Parse] reads, and serves
// alone for a document that may be too large for a tree. It ignores namespaces,
// and does not check that tags match.
type Scanner struct {
	from io.Reader
	raw  []byte // what was last read from it
	err  error  // that ended the reading, which may be [io.EOF]

	window string // the piece of the document that is in memory
	base   int    // the document's offset of window[0]
	// window[textStart:tagStart] is the text before the current tag, which ends at pos.
	textStart, tagStart, pos int

	name, local, attrs string
	closing            bool // </a>
	empty              bool // <a/>
}

const (
	windowSize = 64 << 10
	maxToken   = 8 << 20 // of a tag with the text before it, in a stream
)

var (
	// ErrDTD refuses a document type declaration, which Office never writes and
	// which could define entities that expand without bound.
	ErrDTD = errors.New("it has a DTD, which Office documents may not contain")

	errTruncated = errors.New("its XML ends too soon")
	errLongToken = errors.New("it holds a piece of text that is too long")
)

// NewScanner scans a stream in UTF-8. The strings that it gives share their
// memory with the text around them, so copy those that are kept.
func NewScanner(from io.Reader) *Scanner { return &Scanner{from: from} }

// Next moves to the next tag. If there is none, [Scanner.Err] says why.
func (s *Scanner) Next() bool {
	s.textStart = s.pos
	for !s.findTag() {
		if !s.fill() {
			return false
		}
	}
	tag := s.window[s.tagStart+1 : s.pos-1]
	s.closing, s.empty = tag != "" && tag[0] == '/', false
	if s.closing {
		tag = tag[1:]
	} else if s.empty = tag != "" && tag[len(tag)-1] == '/'; s.empty {
		tag = tag[:len(tag)-1]
	}
	local, end := 0, 0
	for ; end < len(tag) && !endsName(tag[end]); end++ {
		if tag[end] == ':' {
			local = end + 1
		}
	}
	s.name, s.local, s.attrs = tag[:end], tag[local:end], tag[end:]
	return true
}

// findTag looks for a whole tag in the window. Comments, CDATA and processing
// instructions count as text.
func (s *Scanner) findTag() bool {
	w := s.window
	for at := s.textStart; at < len(w); {
		if w[at] != '<' {
			skip := strings.IndexByte(w[at:], '<')
			if skip < 0 {
				return false
			}
			at += skip
		}
		if at+1 < len(w) && (w[at+1] == '!' || w[at+1] == '?') {
			_, rest, ok := cutSpecial(w[at:])
			if !ok {
				if strings.HasPrefix(w[at:], "<!DOCTYPE") {
					s.err = ErrDTD
				}
				return false
			}
			at = len(w) - len(rest)
			continue
		}
		for end := at + 1; end < len(w); end++ {
			switch c := w[end]; {
			case c > '>': // a letter, mostly
			case c == '>':
				s.tagStart, s.pos = at, end+1
				return true
			case c == '"' || c == '\'':
				for end++; end < len(w) && w[end] != c; {
					end++
				}
			}
		}
		break
	}
	return false
}

// fill drops what has been scanned and reads more.
func (s *Scanner) fill() bool {
	kept := s.window[s.textStart:]
	if s.err == nil && len(kept) > maxToken {
		s.err = errLongToken
	}
	if s.err != nil {
		return false
	}
	s.raw = append(slices.Grow(s.raw[:0], max(2*len(kept), windowSize)), kept...)
	for len(s.raw) < cap(s.raw) && s.err == nil {
		var n int
		n, s.err = s.from.Read(s.raw[len(s.raw):cap(s.raw)])
		s.raw = s.raw[:len(s.raw)+n]
	}
	s.window, s.base = string(s.raw), s.base+s.textStart
	s.textStart, s.tagStart, s.pos = 0, 0, 0
	return len(s.window) > len(kept)
}

// Err says why [Scanner.Next] found no tag where one was due.
func (s *Scanner) Err() error {
	if errors.Is(s.err, io.EOF) {
		return errTruncated
	}
	return s.err
}

// Finish reads to the end of the document, where an archive checks its checksum.
func (s *Scanner) Finish() error {
	for s.Next() { // Only the end matters.
	}
	if errors.Is(s.err, io.EOF) {
		return nil
	}
	return s.err
}

// Local is the current tag's name without its prefix.
func (s *Scanner) Local() string { return s.local }

// Opens is true at <local> and at <local/>.
func (s *Scanner) Opens(local string) bool { return !s.closing && s.local == local }

// Ends is true at </local> and at <local/>.
func (s *Scanner) Ends(local string) bool { return (s.closing || s.empty) && s.local == local }

// Closes is true at </local> alone.
func (s *Scanner) Closes(local string) bool { return s.closing && s.local == local }

// Text is what stands between the last tag and this one, still escaped.
func (s *Scanner) Text() string { return s.window[s.textStart:s.tagStart] }

// Tag is the current tag as the document has it.
func (s *Scanner) Tag() string { return s.window[s.tagStart:s.pos] }

// Start is the current tag's offset in the document.
func (s *Scanner) Start() int { return s.base + s.tagStart }

// End is the offset just behind the current tag.
func (s *Scanner) End() int { return s.base + s.pos }

// Attr takes the next attribute off the current tag, with its value still
// escaped. The name is empty when there are no more.
func (s *Scanner) Attr() (name, value string) {
	if s.attrs == "" {
		return "", ""
	}
	name, value, rest, ok := cutAttribute(s.attrs)
	if ok {
		s.attrs = rest
	}
	return name, value
}

func skipSpace(s string, at int) int {
	for at < len(s) && s[at] <= ' ' {
		at++
	}
	return at
}

func endsName(c byte) bool {
	return c <= '>' && (c <= ' ' || c >= '<' || c == '/' || c == '"' || c == '\'')
}

func skipName(s string, at int) int {
	for at < len(s) && !endsName(s[at]) {
		at++
	}
	return at
}

// cutAttribute takes one name="value" from the front of s, if there is one.
func cutAttribute(s string) (name, value, rest string, ok bool) {
	start := skipSpace(s, 0)
	end := skipName(s, start)
	equals := skipSpace(s, end)
	quote := skipSpace(s, equals+1)
	if start == end || quote >= len(s) || s[equals] != '=' || s[quote] != '"' && s[quote] != '\'' {
		return "", "", "", false
	}
	for at := quote + 1; at < len(s); at++ { // Values are too short for IndexByte to pay.
		if s[at] == s[quote] {
			return s[start:end], s[quote+1 : at], s[at+1:], true
		}
	}
	return "", "", "", false
}

// cutSpecial takes a comment, a processing instruction or a CDATA section from
// the front of s. Only the last has text.
func cutSpecial(s string) (text, rest string, ok bool) {
	if body, found := strings.CutPrefix(s, "<![CDATA["); found {
		return strings.Cut(body, "]]>")
	}
	if body, found := strings.CutPrefix(s, "<!--"); found {
		_, rest, ok = strings.Cut(body, "-->")
	} else if body, found := strings.CutPrefix(s, "<?"); found {
		_, rest, ok = strings.Cut(body, "?>")
	}
	return "", rest, ok
}
