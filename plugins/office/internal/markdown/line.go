package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Line joins the runs of a paragraph or a cell into Markdown. It is how every
// format marks what changes the meaning of text:
//
//	raised   10^6, 10^-3, x^n, Ca^{2+}
//	lowered  H_2O, V_{max}
//	struck   ~~old~~
//	link     [text](address)
//
// Text that only looks struck or linked is escaped. Bold and italic go unmarked.
// The zero value is an empty line.
type Line struct {
	text []byte
	runs []run
}

// Style is what a [Line] needs to know of a run's formatting.
type Style struct {
	Link                           string
	Strike, Superscript, Subscript bool
}

// A run is the line's text from start up to end.
type run struct {
	Style
	start, end int
	verbatim   bool
	// source, unless it is 0, has the text that starts at origin.
	source, origin int
}

// Add appends a run of text.
func (l *Line) Add(text string, style Style) { l.add(text, run{Style: style}) }

// AddTagged is like [Line.Add], and gives the text a [Tag] unless source is 0.
func (l *Line) AddTagged(text string, style Style, source int) {
	l.add(text, run{Style: style, source: source, origin: len(l.text)})
}

// AddVerbatim appends what is Markdown already, such as the mark of a footnote.
// It is tagged unless source is 0.
func (l *Line) AddVerbatim(text string, source int) {
	l.add(text, run{verbatim: true, source: source, origin: len(l.text)})
}

func (l *Line) add(text string, r run) {
	if text != "" {
		r.start, r.end = len(l.text), len(l.text)+len(text)
		l.text, l.runs = append(l.text, text...), append(l.runs, r)
	}
}

// Len is how many bytes of text the line has.
func (l *Line) Len() int { return len(l.text) }

// Take returns the line and starts another.
func (l *Line) Take() string {
	w := lineWriter{text: string(l.text)}
	w.escapes = lookalikes(w.text, slices.ContainsFunc(l.runs, func(r run) bool { return r.Strike }))
	w.write(l.runs, marks[:])
	l.text, l.runs = l.text[:0], l.runs[:0]
	return w.out.String()
}

// A mark encloses the neighbouring runs that share one part of their style.
type mark struct {
	part func(Style) Style
	// signs go around text, which has no white space at its ends. The rest of the
	// line is before and after it.
	signs func(s Style, before, text, after string) (opening, closing string)
}

// marks lists the outermost first.
var marks = [...]mark{
	{func(s Style) Style { return Style{Link: s.Link} }, linkSigns},
	{func(s Style) Style { return Style{Strike: s.Strike} }, func(Style, string, string, string) (string, string) { return "~~", "~~" }},
	{func(s Style) Style { return Style{Superscript: s.Superscript, Subscript: s.Subscript} }, scriptSigns},
}

var linkEscaper = strings.NewReplacer(" ", "%20", "\n", "%0A", "\r", "%0D")

func linkSigns(s Style, _, text, _ string) (opening, closing string) {
	if s.Link == text || s.Link == "mailto:"+text {
		return "", ""
	}
	return "[", "](" + linkEscaper.Replace(s.Link) + ")"
}

var (
	wholeNumber = regexp.MustCompile(`^[-−–]?[0-9]+$`)
	numberGoes  = regexp.MustCompile(`^[.,]?[0-9]`)
	oneSign     = regexp.MustCompile(`^[\pL+−-]$`)
	wordGoes    = regexp.MustCompile(`^[\pL\pN]`)
	ordinal     = regexp.MustCompile(`^(?i:st|nd|rd|th|er|re|ère|ème|nde)$`)
)

func scriptSigns(s Style, before, text, after string) (opening, closing string) {
	sign := "_"
	if s.Superscript {
		// These mean the same on the line.
		afterDigit := before != strings.TrimRight(before, "0123456789")
		if afterDigit && ordinal.MatchString(text) || strings.Trim(text, "®™©℠°ºª*†‡") == "" {
			return "", ""
		}
		sign = "^"
	}
	if wholeNumber.MatchString(text) && !numberGoes.MatchString(after) || oneSign.MatchString(text) && !wordGoes.MatchString(after) {
		return sign, ""
	}
	return sign + "{", "}"
}

type lineWriter struct {
	text    string
	escapes []int // where in the text a backslash is yet to go, in order
	out     strings.Builder
}

func (w *lineWriter) write(runs []run, marks []mark) {
	if len(marks) == 0 {
		for _, r := range runs {
			w.run(r)
		}
		return
	}
	for len(runs) > 0 {
		style, count := marks[0].part(runs[0].Style), 1
		for count < len(runs) && marks[0].part(runs[count].Style) == style {
			count++
		}
		group := runs[:count]
		runs = runs[count:]
		start, end := group[0].start, group[count-1].end
		text := strings.TrimSpace(w.text[start:end])
		if style == (Style{}) || text == "" {
			w.write(group, marks[1:])
			continue
		}
		from := start + strings.Index(w.text[start:end], text)
		to := from + len(text)
		opening, closing := marks[0].signs(style, w.text[:from], text, w.text[to:])
		w.write(clip(group, start, from), nil)
		w.out.WriteString(opening)
		w.write(clip(group, from, to), marks[1:])
		w.out.WriteString(closing)
		w.write(clip(group, to, end), nil)
	}
}

// clip is what the runs hold of the text from start up to end.
func clip(runs []run, start, end int) []run {
	var clipped []run
	for _, r := range runs {
		if r.start, r.end = max(r.start, start), min(r.end, end); r.start < r.end {
			clipped = append(clipped, r)
		}
	}
	return clipped
}

func (w *lineWriter) run(r run) {
	for ; len(w.escapes) > 0 && w.escapes[0] < r.end; w.escapes = w.escapes[1:] {
		if at := w.escapes[0]; !r.verbatim {
			w.tagged(r, at)
			w.out.WriteString(`\`)
			r.start = at
		}
	}
	w.tagged(r, r.end)
}

// tagged writes a run up to end. The white space at the ends of lines gets no
// tag, which would keep it from being trimmed.
func (w *lineWriter) tagged(r run, end int) {
	for at := r.start; r.source != 0 && at < end; {
		stop := at + len(strings.SplitAfterN(w.text[at:end], "\n", 2)[0])
		from, to := at, stop
		if before := strings.TrimRightFunc(w.text[:at], isIndent); before == "" || strings.HasSuffix(before, "\n") {
			from = stop - len(strings.TrimLeftFunc(w.text[at:stop], unicode.IsSpace))
		}
		if after := strings.TrimLeftFunc(w.text[stop:], isIndent); after == "" || after[0] == '\n' || w.text[stop-1] == '\n' {
			to = at + len(strings.TrimRightFunc(w.text[at:stop], unicode.IsSpace))
		}
		if from < to {
			w.out.WriteString(w.text[r.start:from] + Tag(r.source, from-r.origin, to-r.origin))
			r.start = from
		}
		at = stop
	}
	w.out.WriteString(w.text[r.start:end])
}

func isIndent(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

var linkLike = regexp.MustCompile(`\[\^\w+\]|\[[^\[\]]*\]\([^\s()]*\)|<br>`)

// lookalikes finds where text would be taken for a link, a note's mark, a break
// or struck text. Beside text that is struck, one tilde is enough to mislead.
func lookalikes(text string, struck bool) []int {
	var found []int
	if strings.ContainsAny(text, "[<") {
		for _, match := range linkLike.FindAllStringIndex(text, -1) {
			found = append(found, match[0])
			if end := strings.IndexByte(text[match[0]:match[1]], ']'); end >= 0 {
				found = append(found, match[0]+end)
			}
		}
	}
	if struck || strings.Contains(text, "~~") {
		for at, r := range text {
			if r == '~' {
				found = append(found, at)
			}
		}
	}
	slices.Sort(found)
	return found
}
