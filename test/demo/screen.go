package main

import (
	"bytes"
	"fmt"
	"html"
	"os"
	"strings"

	"golang.org/x/term"
)

// style is how a line looks, on a terminal and in the picture.
type style struct{ ansi, colour, indent string }

var (
	heading  = style{"1", "#ffffff", ""}
	request  = style{"36", "#7fd1e0", "  "}
	response = style{"0", "#c9d1cb", "    "}
	note     = style{"33", "#f0c674", "    "}
	aside    = style{"2", "#8a948d", "  "}
)

type line struct {
	style
	text string
}

// screen prints the tour, and keeps its highlights.
type screen struct {
	home       string
	coloured   bool
	highlight  bool
	highlights []line
}

func newScreen(home string) *screen {
	return &screen{home: home, coloured: term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""}
}

func (s *screen) chapter(title string, highlight bool) {
	s.highlight = highlight
	s.print(line{heading, ""})
	s.print(line{heading, title})
}

func (s *screen) show(st style, text string) {
	for text := range strings.Lines(strings.ReplaceAll(text, s.home, "~")) {
		l := line{st, strings.TrimRight(text, "\n")}
		if strings.HasPrefix(l.text, "[paddock:") || strings.HasPrefix(l.text, "refused:") {
			l.style = note
		}
		if l.text != "" {
			s.print(l)
		}
	}
}

func (s *screen) print(l line) {
	if s.highlight {
		s.highlights = append(s.highlights, l)
	}
	if s.coloured {
		l.text = "\x1b[" + l.ansi + "m" + l.text + "\x1b[0m"
	}
	fmt.Println(l.indent + l.text)
}

// svg draws the highlights as a terminal would.
func (s *screen) svg() []byte {
	const columns, width, lineHeight, margin = 108, 890, 18, 20
	var body bytes.Buffer
	y := margin / 2
	for _, l := range s.highlights[1:] {
		text := []rune(l.indent + l.text)
		if len(text) > columns {
			text = append(text[:columns-1], '…')
		}
		y += lineHeight
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\" fill=%q xml:space=\"preserve\">%s</text>\n", margin, y, l.colour, html.EscapeString(string(text)))
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" font-family="Menlo, 'DejaVu Sans Mono', monospace" font-size="13">
<rect width="100%%" height="100%%" rx="8" fill="#171b18"/>
%[3]s</svg>
`, width, y+margin, body.Bytes())
}
