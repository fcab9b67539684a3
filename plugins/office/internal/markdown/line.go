package markdown

import "strings"

// Line joins the runs of a paragraph into Markdown. It marks only what changes
// the meaning: links, struck-out text and exponents. Bold and italic go
// unmarked, so that a sentence reads the way it must be quoted in an edit.
type Line struct {
	done, open []byte
	link       string
	strike     bool
}

// Style is what a [Line] needs to know of a run's formatting.
type Style struct {
	Link                string
	Strike, Superscript bool
}

// Add appends a run.
func (l *Line) Add(text string, style Style) {
	if text == "" {
		return
	}
	if style.Link != l.link || style.Strike != l.strike {
		l.flush()
		l.link, l.strike = style.Link, style.Strike
	}
	// Without a mark, ten to the third would read as 103.
	if style.Superscript && len(l.open) > 0 && isDigit(l.open[len(l.open)-1]) && !l.inExponent() && (isDigit(text[0]) || text[0] == '-') {
		l.open = append(l.open, '^')
	}
	l.open = append(l.open, text...)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (l *Line) inExponent() bool {
	tail := string(l.open[max(len(l.open)-8, 0):])
	return strings.HasSuffix(strings.TrimRight(tail, "-0123456789"), "^")
}

// Len is about how many bytes the line has.
func (l *Line) Len() int { return len(l.done) + len(l.open) }

// Take returns the line and starts another.
func (l *Line) Take() string {
	l.flush()
	text := string(l.done)
	l.done = l.done[:0]
	return text
}

var linkEscaper = strings.NewReplacer(" ", "%20", "\n", "%0A", "\r", "%0D")

func (l *Line) flush() {
	if l.link == "" && !l.strike {
		l.done, l.open = append(l.done, l.open...), l.open[:0]
		return
	}
	text := string(l.open)
	core := strings.TrimSpace(text)
	marked := core
	if core != "" && l.strike {
		marked = "~~" + marked + "~~"
	}
	if core != "" && l.link != "" && l.link != core && l.link != "mailto:"+core {
		marked = "[" + marked + "](" + linkEscaper.Replace(l.link) + ")"
	}
	l.done, l.open = append(l.done, strings.Replace(text, core, marked, 1)...), l.open[:0]
}
