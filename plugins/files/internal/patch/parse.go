package patch

import (
	"slices"
	"strconv"
	"strings"
)

// Parse returns the files of a patch in order, or a [*SyntaxError].
func Parse(patch string) ([]File, error) {
	p := parser{lines: splitLines(patch)}
	var files []File
	for p.at < len(p.lines) {
		start := p.at
		file, found, err := p.header()
		if err != nil {
			return nil, err
		}
		if !found {
			if err := p.skipProse(len(files) > 0); err != nil {
				return nil, err
			}
			continue
		}
		if err := p.hunks(&file); err != nil {
			return nil, err
		}
		if file.Op == Modify && len(file.Hunks) == 0 && file.Mode == 0 {
			return nil, &SyntaxError{Line: start + 1, Reason: "no hunk follows the header of " + file.New +
				", or the hunk's first line lacks its leading space, + or -"}
		}
		files = append(files, file)
	}
	if len(files) == 0 {
		return nil, &SyntaxError{Line: 1, Reason: "no file header (--- and +++, or diff --git) was found"}
	}
	return files, nil
}

// splitLines also undoes an indentation of the whole patch, or its conversion to
// CRLF. Both show in its headers: in a diff of a CRLF file, only the file's own
// lines have a CR.
func splitLines(patch string) []string {
	patch = strings.TrimPrefix(patch, "\ufeff")
	lines := strings.Split(strings.TrimSuffix(patch, "\n"), "\n")
	indent, cr := margins(lines)
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(strings.TrimPrefix(line, indent), cr)
	}
	return lines
}

// margins returns what surrounds the first header. One that is not indented goes
// before the rest, which may be a commit message's quotations.
func margins(lines []string) (indent, cr string) {
	isHeader := func(line string) bool { return hasAnyPrefix(line, "diff ", "--- ", "*** ") }
	i := slices.IndexFunc(lines, isHeader)
	if i < 0 {
		i = slices.IndexFunc(lines, func(line string) bool { return isHeader(strings.TrimLeft(line, " \t")) })
	}
	if i < 0 {
		return "", ""
	}
	if strings.HasSuffix(lines[i], "\r") {
		cr = "\r"
	}
	return strings.TrimSuffix(lines[i], strings.TrimLeft(lines[i], " \t")), cr
}

type parser struct {
	lines []string
	at    int
	// announced is set when the current file began with a "diff" line, and so
	// the next one is likely to.
	announced bool
	// closed is set once something has marked the end of the current file's
	// hunks, after which a line that starts with + or - is prose.
	closed bool
}

// peek returns the line n after the current one, or "" past the end.
func (p *parser) peek(n int) string {
	if p.at+n < len(p.lines) {
		return p.lines[p.at+n]
	}
	return ""
}

func (p *parser) fail(reason string) error { return &SyntaxError{Line: p.at + 1, Reason: reason} }

func (p *parser) unsupported(reason string) error {
	return &SyntaxError{Line: p.at + 1, Reason: reason, Unsupported: true}
}

// skipProse passes a line that belongs to no file, unless that would drop a change.
func (p *parser) skipProse(afterFile bool) error {
	switch line := p.peek(0); {
	case strings.HasPrefix(line, "@@"):
		return p.fail("this hunk has no file header (--- and +++) before it")
	case strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ"), line == "GIT binary patch":
		return p.unsupported("binary files cannot be patched")
	case line == "-- " || hasAnyPrefix(line, "```", "~~~", "From ", "commit ", "*** End Patch"):
		p.closed = true
	case afterFile && !p.closed && hasAnyPrefix(line, "+", "-"):
		return p.fail("this change is outside any hunk: a line before it lacks its leading space, + or -")
	}
	p.at++
	return nil
}

func (p *parser) hunks(file *File) error {
	p.closed = false
	// Models leave out the first @@, most of all for a new file.
	headless := hasAnyPrefix(p.peek(0), "+", "-", " ") && !p.atNames(0) && p.peek(0) != "-- "
	p.skipBlanks()
	for headless || strings.HasPrefix(p.peek(0), "@@") {
		hunk, size := Hunk{Start: -1}, -1
		if !headless {
			if strings.HasPrefix(p.peek(0), "@@@") {
				return p.unsupported("a combined diff of a merge cannot be applied")
			}
			r, ok := parseRange(p.peek(0))
			p.at++
			if ok {
				hunk.Start, size = r.start, p.counted(r)
			}
		}
		headless = false
		if size < 0 {
			size = p.uncounted()
		}
		p.body(&hunk, size, file.Op)
		if len(hunk.Lines) > 0 {
			file.Hunks = append(file.Hunks, hunk)
		}
		p.skipBlanks()
	}
	return nil
}

func (p *parser) skipBlanks() {
	for p.at < len(p.lines) && (p.peek(0) == "" || p.peek(0) == "*** End of File") {
		p.at++
	}
}

type hunkRange struct{ start, oldCount, newCount int }

// parseRange reads "@@ -3,9 +3,7 @@".
func parseRange(line string) (r hunkRange, ok bool) {
	fields := strings.Fields(strings.TrimPrefix(line, "@@"))
	if len(fields) < 2 || fields[0][0] != '-' || fields[1][0] != '+' {
		return r, false
	}
	parse := func(field string) (start, count int, ok bool) {
		first, second, found := strings.Cut(strings.TrimRight(field[1:], "@"), ",")
		if !found {
			second = "1"
		}
		a, errA := strconv.ParseUint(first, 10, 31)
		b, errB := strconv.ParseUint(second, 10, 31)
		return int(a), int(b), errA == nil && errB == nil
	}
	var okOld, okNew bool
	r.start, r.oldCount, okOld = parse(fields[0])
	_, r.newCount, okNew = parse(fields[1])
	if r.oldCount > 0 { // an empty range names the line before it
		r.start = max(r.start-1, 0)
	}
	return r, okOld && okNew
}

// counted returns the number of lines in the hunk's body if its counts are
// right, and -1 otherwise.
func (p *parser) counted(r hunkRange) int {
	n := 0
	for ; r.oldCount > 0 || r.newCount > 0 || strings.HasPrefix(p.peek(n), `\`); n++ {
		if !p.inBody(n) && (!p.announced || !p.atNames(n)) {
			return -1
		}
		switch mark(p.peek(n)) {
		case ' ':
			r.oldCount, r.newCount = r.oldCount-1, r.newCount-1
		case '-':
			r.oldCount--
		case '+':
			r.newCount--
		}
	}
	after := n
	for p.inBody(after) && p.peek(after) == "" {
		after++
	}
	signature := p.peek(after) == "-- " && p.peek(after+1) != "" && !p.inBody(after+1) && mark(p.peek(after+1)) != '@'
	if r.oldCount != 0 || r.newCount != 0 || p.inBody(after) && !signature {
		return -1
	}
	return n
}

// uncounted returns the number of lines that look like a hunk's body.
func (p *parser) uncounted() int {
	n := 0
	for p.inBody(n) {
		n++
	}
	for n > 0 && p.peek(n-1) == "" {
		n--
	}
	return n
}

func (p *parser) inBody(n int) bool {
	return p.at+n < len(p.lines) && strings.IndexByte(` +-\`, mark(p.peek(n))) >= 0 && !p.atNames(n)
}

// atNames reports whether line n starts a file's header, and is not the removal
// of a line that starts with two dashes.
func (p *parser) atNames(n int) bool {
	return p.atNamePair(n) &&
		(strings.HasPrefix(p.peek(n+2), "@@") ||
			hasAnyPrefix(p.peek(n), "--- a/", "--- "+devNull) && hasAnyPrefix(p.peek(n+1), "+++ b/", "+++ "+devNull))
}

// mark returns a line's first byte. An empty line is context that lost its space.
func mark(line string) byte {
	if line == "" || line == "\r" {
		return ' '
	}
	return line[0]
}

func (p *parser) body(hunk *Hunk, size int, op Op) {
	for _, line := range p.lines[p.at : p.at+size] {
		switch m := mark(line); {
		case line == "" && op == Add: // a new file has no context, so it lost a +
			hunk.Lines = append(hunk.Lines, Line{Mark: '+'})
		case m != '\\':
			hunk.Lines = append(hunk.Lines, Line{Mark: m, Text: strings.TrimPrefix(line, string(m))})
		case len(hunk.Lines) > 0:
			last := hunk.Lines[len(hunk.Lines)-1].Mark
			hunk.OldNoEOL = hunk.OldNoEOL || last != '+'
			hunk.NewNoEOL = hunk.NewNoEOL || last != '-'
		}
	}
	p.at += size
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
