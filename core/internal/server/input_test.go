package server

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestInputPassesShortLinesAndOutlinesLongOnes(t *testing.T) {
	long := `{"params":{"arguments":{"a":"\"}` + strings.Repeat("x", 200_000) + `"},"name":"t"}, "id":"7\\"}`
	var outlines []string
	in := newInput(strings.NewReader("first\n\r\n"+long+"\nlast"), 100, slices.Clone, func(outline []byte) { outlines = append(outlines, string(outline)) })
	passed, err := io.ReadAll(iotest.OneByteReader(in))
	if err != nil || string(passed) != "first\nlast" {
		t.Errorf("passed %q, %v", passed, err)
	}
	if want := []string{`{"params":{"arguments":{},"name":"t"},"id":"7\\"}`}; !slices.Equal(outlines, want) {
		t.Errorf("the outlines are %q, want %q", outlines, want)
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(`{"id":1,"params":{"a":[{"b":"]\""}],"c":"`+strings.Repeat("é", 200)+`"}}`, 9)
	f.Fuzz(func(t *testing.T, text string, split int) {
		var whole, parts outline
		whole.add([]byte(text))
		split = min(max(split, 0), len(text))
		parts.add([]byte(text[:split]))
		parts.add([]byte(text[split:]))
		if string(whole.kept) != string(parts.kept) {
			t.Fatalf("%q in one piece, %q in two", whole.kept, parts.kept)
		}
		if len(text) < 60_000 && json.Valid([]byte(text)) && !json.Valid(whole.kept) {
			t.Fatalf("the outline %q is not JSON", whole.kept)
		}
	})
}
