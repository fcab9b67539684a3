package server

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// input passes a client's lines on to mcp-go, which would hold one of any
// length. Blank lines are dropped, and of an oversized one only an outline is
// kept, which goes to oversized. The others go through admit.
type input struct {
	from      *bufio.Reader
	limit     int
	admit     func(line []byte) []byte
	oversized func(outline []byte)
	ended     chan struct{} // closed once from has ended

	pending []byte
	err     error
}

func newInput(from io.Reader, limit int, admit func([]byte) []byte, oversized func([]byte)) *input {
	return &input{from: bufio.NewReaderSize(from, 64<<10), limit: limit, admit: admit, oversized: oversized, ended: make(chan struct{})}
}

func (in *input) Read(p []byte) (int, error) {
	for len(in.pending) == 0 {
		if in.err != nil {
			return 0, in.err
		}
		if in.pending, in.err = in.line(); in.err != nil {
			close(in.ended)
		}
	}
	n := copy(p, in.pending)
	if in.pending = in.pending[n:]; len(in.pending) == 0 {
		in.pending = nil // let a large line go
	}
	return n, nil
}

// line reads one line, and returns it unless it is blank or oversized.
func (in *input) line() (line []byte, err error) {
	var long *outline
	for more := true; more; more = errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = in.from.ReadSlice('\n')
		if long == nil && len(line)+len(bytes.TrimRight(part, "\r\n")) > in.limit {
			long = &outline{}
			long.add(line)
			line = nil
		}
		if long != nil {
			long.add(part)
		} else {
			line = append(line, part...)
		}
	}
	if long != nil {
		in.oversized(long.kept)
	}
	if len(bytes.TrimSpace(line)) == 0 {
		return nil, err
	}
	return in.admit(line), err
}

// outline shrinks JSON as it streams by, keeping enough to find a request's id,
// method and tool wherever they stand: long strings and what lies deeper than
// the members of params are emptied.
type outline struct {
	kept              []byte
	depth             int
	inString, escaped bool
	text              []byte // the string being read, while it is short
}

func (o *outline) add(data []byte) {
	const maxDepth, maxString, maxKept = 2, 256, 64 << 10
	keep := func(b ...byte) {
		if o.depth <= maxDepth && len(o.kept) < maxKept {
			o.kept = append(o.kept, b...)
		}
	}
	for _, b := range data {
		switch {
		case o.inString && b == '"' && !o.escaped:
			o.inString = false
			if len(o.text) > maxString {
				o.text = o.text[:1]
			}
			keep(append(o.text, '"')...)
		case o.inString:
			o.escaped = b == '\\' && !o.escaped
			if len(o.text) <= maxString {
				o.text = append(o.text, b)
			}
		case b == '"':
			o.inString, o.text = true, append(o.text[:0], '"')
		case b == '{' || b == '[':
			keep(b)
			o.depth++
		case b == '}' || b == ']':
			o.depth--
			keep(b)
		case b > ' ':
			keep(b)
		}
	}
}
