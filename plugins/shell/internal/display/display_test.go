package display

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var cases = []struct {
	name  string
	width int
	raw   string
	want  string
}{
	{"colours", Pipe, "\x1b[1;31mred\x1b[0m \x1b(B\x1b[38:5:1mx\n", "red x\n"},
	{"progress bar", Pipe, "downloading 10%\rdownloading 55%\rok\n", "ok\n"},
	{"bar that ends in a return", Pipe, "10%\r100%\r", "100%"},
	{"CRLF", Pipe, "a\r\nb\r\r\n", "a\nb\n"},
	{"erased line", Pipe, "working\x1b[2K\x1b[1Gdone\n", "done\n"},
	{"bars on two lines", Pipe, "a 1%\nb 1%\n\x1b[2Aa 9%\nb 9%\n", "a 9%\nb 9%\n"},
	{"overstrike", Pipe, "N\bNA\bA\n", "NA\n"},
	{"link", Pipe, "\x1b]8;;http://x\x1b\\here\x1b]8;;\a\n", "here\n"},
	{"unclosed title", Pipe, "\x1b]0;title\nerror\n", "\nerror\n"},
	{"not UTF-8", Pipe, "caf\xe9 \x1b[mé\n", "caf\uFFFD é\n"},
	{"blanks stay", Pipe, "\x1b[ma\tb  \n", "a\tb  \n"},
	{"overwritten", 10, "hello\rj\r\n", "jello\n"},
	{"wrapped", 4, "abcdefghij\r\n", "abcdefghij\n"},
	{"wrapped by a line editor", 4, "$ ab \r\x1b[Kcd\r\n", "$ abcd\n"},
	{"edited", 20, "$ sl\b\b\x1b[P\x1b[Cs\x1b[2D\x1b[@x\r\n", "$ xls\n"},
	{"zsh below an unfinished line", 8, "ab%       \r \r\x1b[J% ", "ab%\n% "},
	{"cleared as a dev server does", 20, "\r\n\r\n\r\n\x1b[1;1H\x1b[0Jready\r\n\r\n\r\n\x1b[1;1H\x1b[0Jagain\r\n", "ready\nagain\n"},
	{"full screen", 20, "$ vi\r\n\x1b[?1049h\x1b[1;1Hone\x1b[2;1Htwo", "$ vi\none\ntwo"},
	{"after a full screen", 20, "$ vi\r\n\x1b[?1049h\x1b[1;1Hone\x1b[?1049l$ ", "$ vi\n$ "},
}

func TestText(t *testing.T) {
	for _, c := range cases {
		if got := Text([]byte(c.raw), c.width); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzPage(f *testing.F) {
	for _, c := range cases {
		f.Add([]byte(c.raw), uint8(c.width), uint8(3))
	}
	f.Fuzz(func(t *testing.T, raw []byte, width, step uint8) {
		whole, pieces := NewPage(int(width)), NewPage(int(width))
		whole.Add(raw)
		for piece := range slices.Chunk(raw, int(step)+1) {
			pieces.Add(piece)
		}
		text := strings.Join(whole.Lines(), "\n")
		if !slices.Equal(whole.Lines(), pieces.Lines()) {
			t.Errorf("whole %q, in pieces %q", text, pieces.Lines())
		}
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r") {
			t.Errorf("not plain text: %q", text)
		}
	})
}

func TestEndsCutBetweenCharacters(t *testing.T) {
	text := strings.Repeat("é", 100)
	if first, last := Ends(text, text, 30); first != text[:20] || last != text[:40] {
		t.Errorf("got %q and %q", first, last)
	}
}
