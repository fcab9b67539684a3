package text

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// save stores lines the way some program would.
func save(t *rapid.T, lines []string) []byte {
	kind := rapid.SampledFrom([]struct {
		encoding Encoding
		bom      string
	}{{UTF8, ""}, {UTF8, "\ufeff"}, {UTF16LE, "\ufeff"}, {UTF16BE, "\ufeff"}, {Windows1252, ""}}).Draw(t, "encoding")
	ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending")
	content := strings.Join(lines, ending)
	if rapid.Bool().Draw(t, "final ending") || lines[len(lines)-1] == "" {
		content += ending
	}
	raw, err := Format{Encoding: kind.encoding}.Append(nil, kind.bom+content)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func TestAPageHoldsExactlyItsLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`[a-c éü]{0,30}`), 1, 8).Draw(t, "lines")
		lines = slices.Repeat(lines, rapid.SampledFrom([]int{1, 3, 1500}).Draw(t, "copies"))
		raw := save(t, lines)
		offset := rapid.IntRange(-len(lines)-2, len(lines)+2).Draw(t, "offset")
		limit := rapid.IntRange(1, 2000).Draw(t, "limit")

		page, err := ReadPage(t.Context(), bytes.NewReader(raw), int64(len(raw)), offset, limit)
		first := min(max(offset, 1), len(lines)+1)
		if offset < 0 {
			first = max(len(lines)+offset+1, 1)
		}
		want := lines[first-1 : min(first-1+limit, len(lines))]
		if err != nil || !slices.Equal(page.Lines, want) || page.First != first || page.Total != len(lines) {
			t.Fatalf("got %d lines from %d of %d (%v), want %d from %d of %d",
				len(page.Lines), page.First, page.Total, err, len(want), first, len(lines))
		}
	})
}

// endlessLog is a file of 100-byte lines that counts how much of it is read.
type endlessLog struct{ read int }

func (l *endlessLog) ReadAt(p []byte, at int64) (int, error) {
	l.read += len(p)
	for i := range p {
		if p[i] = '.'; (at+int64(i))%100 == 99 {
			p[i] = '\n'
		}
	}
	return len(p), nil
}

func TestTheEndsOfAHugeFileCostOnlyTheirOwnBytes(t *testing.T) {
	for offset, first := range map[int]int{-100: 0, 1: 1} {
		log := &endlessLog{}
		page, err := ReadPage(t.Context(), log, 500_000_000, offset, 100)
		if err != nil || len(page.Lines) != 100 || page.First != first || page.Total != -1 || log.read > 4*blockSize {
			t.Errorf("offset %d: %d lines from %d of %d after reading %d bytes (%v)",
				offset, len(page.Lines), page.First, page.Total, log.read, err)
		}
	}
}

func TestALongLineIsCutAtACharacter(t *testing.T) {
	for _, char := range []string{"a", "é", "😀"} {
		raw := []byte(strings.Repeat(char, MaxLine) + "\r\n" + strings.Repeat(char, MaxLine+1) + "\n" + strings.Repeat(char, 100_000) + "\nend")
		page, err := ReadPage(t.Context(), bytes.NewReader(raw), int64(len(raw)), 1, 10)
		whole := strings.Repeat(char, MaxLine)
		if err != nil || len(page.Lines) != 4 || page.Lines[0] != whole || page.Lines[3] != "end" ||
			!strings.HasPrefix(page.Lines[1], whole+"… [cut") || !strings.HasPrefix(page.Lines[2], whole+"… [cut") {
			t.Errorf("%s: got %.20q (%v)", char, page.Lines, err)
		}
	}
}

func TestDecoding(t *testing.T) {
	for raw, want := range map[string]string{
		"\x93CAF\xc9\x94":                  "“CAFÉ”", // its last two bytes are valid UTF-8
		"café\nna\xefve\n":                 "café\nnaïve\n",
		"é, è and \xff":                    "é, è and ÿ",
		"50%\r100%\nok\r\n":                "50%\r100%\nok\n",
		"\x1b[1mbold\x1b[0m\f":             "\x1b[1mbold\x1b[0m\f",
		"\xff\xfe\x0a\x01\x3d\xd8\x00\xde": "Ċ😀",
	} {
		if doc, err := Parse([]byte(raw)); err != nil || doc.Text() != want {
			t.Errorf("Parse(%q) = %v, %v; want %q", raw, doc, err, want)
		}
	}
	for _, raw := range []string{"a\x00b", "\xff\xfe\x00\x00a\x00\x00\x00", "\x01\x02\x03\x04\x05x"} {
		if _, err := Parse([]byte(raw)); !errors.Is(err, ErrBinary) {
			t.Errorf("Parse(%q): got %v, want ErrBinary", raw, err)
		}
	}
}

func TestReplaceKeepsWhatItDoesNotChange(t *testing.T) {
	for _, c := range []struct{ raw, old, new, want string }{
		{"na\xefve\nn=1\n", "n=1", "n=2", "na\xefve\nn=2\n"},
		{"caf\xe9 \x81 1", "1", "€", "caf\xe9 \x81 \x80"},
		{"é è\nna\xefve 1\n", "naïve 1", "naïve 2", "é è\nna\xefve 2\n"},
		{"\ufeffp\r\nq\r\n", "p\nq", "p\nz\nq", "\ufeffp\r\nz\r\nq\r\n"},
		{"p\r\nq", "q", "q\nr", "p\r\nq\r\nr"},
		{"p\r\nq", "q", "q\r\nr", "p\r\nq\r\nr"},
		{"p\rq\r", "q", "q\nr", "p\rq\rr\r"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nB\nC\nD", "A\r\nB\nC\r\nD\n"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nnew\nb\nc\nD", "A\r\nnew\nb\nc\r\nD\n"},
		{"\xfe\xff\xd8\x00\x00a\x00\r\x00\n!", "a", "b\nc", "\xfe\xff\xd8\x00\x00b\x00\r\x00\n\x00c\x00\r\x00\n!"},
	} {
		doc, err := Parse([]byte(c.raw))
		if err != nil {
			t.Fatal(err)
		}
		at := strings.Index(doc.Text(), c.old)
		got, err := doc.Replace([]Splice{{Start: at, End: at + len(c.old), Text: c.new}})
		if err != nil || string(got.Bytes()) != c.want {
			t.Errorf("in %q, %q to %q: got %q (%v), want %q", c.raw, c.old, c.new, got.Bytes(), err, c.want)
		}
	}
}

func TestACharacterThatTheEncodingLacksIsAnError(t *testing.T) {
	doc, _ := Parse([]byte("caf\xe9"))
	_, err := doc.Replace([]Splice{{Text: "→"}})
	if e, ok := errors.AsType[*EncodeError](err); !ok || e.Char != '→' {
		t.Errorf("got %v", err)
	}
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte("a\r\nb\n\xe9"), uint8(1), uint8(2), "x\ny")
	f.Add([]byte("\xff\xfea\x00\n\x00\x00\xd8"), uint8(0), uint8(1), "\n")
	f.Fuzz(func(t *testing.T, raw []byte, from, length uint8, insert string) {
		doc, err := Parse(raw)
		if err != nil || !utf8.ValidString(insert) {
			return
		}
		if _, err := ReadPage(t.Context(), bytes.NewReader(raw), int64(len(raw)), int(int8(from)), 5); err != nil {
			t.Fatal(err)
		}
		if !utf8.ValidString(doc.Text()) {
			t.Fatalf("%q is not UTF-8", doc.Text())
		}
		runes := []rune(doc.Text())
		start := min(int(from), len(runes))
		before, old := string(runes[:start]), string(runes[start:min(start+int(length), len(runes))])
		splice := Splice{Start: len(before), End: len(before) + len(old), Text: old}
		if same, err := doc.Replace([]Splice{splice}); err != nil || !bytes.Equal(same.Bytes(), raw) {
			t.Fatalf("replacing %q with itself changed the file (%v)", old, err)
		}
		splice.Text = insert
		got, err := doc.Replace([]Splice{splice})
		want := before + insert + doc.Text()[splice.End:]
		// A stray byte or a CR may join with a new neighbour.
		joins := strings.ContainsAny(doc.Text()+insert, "\r\ufffd") || doc.format.CR || doc.format.Encoding == UTF8 && !utf8.Valid(raw)
		if err == nil && !joins && got.Text() != want {
			t.Fatalf("got %q, want %q", got.Text(), want)
		}
	})
}
