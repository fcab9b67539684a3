package text

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/paddock-mcp/paddock/sdk/charset"
)

func lookup(t interface{ Fatal(...any) }, name string) *charset.Encoding {
	e, err := charset.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return &e
}

// save stores lines the way some program would. It names an encoding that has no mark.
func save(t *rapid.T, lines []string) (raw []byte, named *charset.Encoding) {
	kind := rapid.SampledFrom([]struct{ encoding, bom string }{
		{"utf-8", ""}, {"utf-8", "\ufeff"}, {"utf-16le", "\ufeff"}, {"utf-16be", "\ufeff"}, {"utf-16le", ""}, {"windows-1252", ""}, {"gbk", ""},
	}).Draw(t, "encoding")
	ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending")
	content := strings.Join(lines, ending)
	if rapid.Bool().Draw(t, "final ending") || lines[len(lines)-1] == "" {
		content += ending
	}
	named = lookup(t, kind.encoding)
	raw, err := named.Encode(kind.bom + content)
	if err != nil {
		t.Fatal(err)
	}
	if kind.bom != "" || *named == charset.UTF8 {
		return raw, nil
	}
	return raw, named
}

func TestAPageHoldsExactlyItsLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`[a-c éü]{0,30}`), 1, 8).Draw(t, "lines")
		lines = slices.Repeat(lines, rapid.SampledFrom([]int{1, 3, 1500}).Draw(t, "copies"))
		raw, named := save(t, lines)
		offset := rapid.IntRange(-len(lines)-2, len(lines)+2).Draw(t, "offset")
		limit := rapid.IntRange(1, 2000).Draw(t, "limit")

		page, err := ReadPage(t.Context(), bytes.NewReader(raw), int64(len(raw)), named, offset, limit)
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
		page, err := ReadPage(t.Context(), log, 500_000_000, nil, offset, 100)
		if err != nil || len(page.Lines) != 100 || page.First != first || page.Total != -1 || log.read > 4*blockSize {
			t.Errorf("offset %d: %d lines from %d of %d after reading %d bytes (%v)",
				offset, len(page.Lines), page.First, page.Total, log.read, err)
		}
	}
}

func TestALongLineIsCutAtACharacter(t *testing.T) {
	for _, char := range []string{"a", "é", "😀"} {
		raw := []byte(strings.Repeat(char, MaxLine) + "\r\n" + strings.Repeat(char, MaxLine+1) + "\n" + strings.Repeat(char, 100_000) + "\nend")
		page, err := ReadPage(t.Context(), bytes.NewReader(raw), int64(len(raw)), nil, 1, 10)
		whole := strings.Repeat(char, MaxLine)
		if err != nil || len(page.Lines) != 4 || page.Lines[0] != whole || page.Lines[3] != "end" ||
			!strings.HasPrefix(page.Lines[1], whole+"… [cut") || !strings.HasPrefix(page.Lines[2], whole+"… [cut") {
			t.Errorf("%s: got %.20q (%v)", char, page.Lines, err)
		}
	}
}

func TestDecoding(t *testing.T) {
	for raw, want := range map[string]string{
		"\x93CAF\xc9\x94 \x96 th\xe9":      "“CAFÉ” – thé", // É” is valid UTF-8
		"café\nna\xefve\n":                 "café\nnaïve\n",
		"é, è and \xff":                    "é, è and ÿ",
		"50%\r100%\nok\r\n":                "50%\r100%\nok\n",
		"\x1b[1mbold\x1b[0m\f":             "\x1b[1mbold\x1b[0m\f",
		"\xff\xfe\x0a\x01\x3d\xd8\x00\xde": "Ċ😀",
	} {
		if doc, err := Parse([]byte(raw), nil); err != nil || doc.Text() != want {
			t.Errorf("Parse(%q) = %v, %v; want %q", raw, doc, err, want)
		}
	}
	for _, raw := range []string{"a\x00b", "\xff\xfe\x00\x00a\x00\x00\x00", "\x01\x02\x03\x04\x05x"} {
		if _, err := Parse([]byte(raw), nil); !errors.Is(err, ErrBinary) {
			t.Errorf("Parse(%q): got %v, want ErrBinary", raw, err)
		}
	}
}

func TestReplaceKeepsWhatItDoesNotChange(t *testing.T) {
	for _, c := range []struct{ raw, old, new, want string }{
		{"na\xefve\nn=1\n", "n=1", "n=2", "na\xefve\nn=2\n"},
		{"caf\xe9 \x81 1", "é \ufffd 1", "€ \ufffd é", "caf\x80 \x81 \xe9"},
		{"é è\nna\xefve 1\n", "naïve 1", "naïve 2", "é è\nna\xefve 2\n"},
		{"\ufeffp\r\nq\r\n", "p\nq", "p\nz\nq", "\ufeffp\r\nz\r\nq\r\n"},
		{"p\r\nq", "q", "q\nr", "p\r\nq\r\nr"},
		{"p\r\nq", "q", "q\r\nr", "p\r\nq\r\nr"},
		{"p\rq\r", "q", "q\nr", "p\rq\rr\r"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nB\nC\nD", "A\r\nB\nC\r\nD\n"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nnew\nb\nc\nD", "A\r\nnew\nb\nc\r\nD\n"},
		{"\xfe\xff\xd8\x00\x00a\x00\r\x00\n!", "a", "b\nc", "\xfe\xff\xd8\x00\x00b\x00\r\x00\n\x00c\x00\r\x00\n!"},
	} {
		doc, err := Parse([]byte(c.raw), nil)
		if err != nil {
			t.Fatal(err)
		}
		at := strings.Index(doc.Text(), c.old)
		got, err := doc.Replace(slices.Values([]Splice{{Start: at, End: at + len(c.old), Text: c.new}}))
		if err != nil || string(got.Bytes()) != c.want {
			t.Errorf("in %q, %q to %q: got %q (%v), want %q", c.raw, c.old, c.new, got.Bytes(), err, c.want)
		}
	}
}

func TestReplaceWorksOnCharacters(t *testing.T) {
	for _, c := range []struct {
		encoding, raw, old, new, want string
		err                           error
	}{
		{"shift_jis", "\x95\\ a\\b", `\`, "/", "\x95\\ a/b", nil},
		// Both codes are ∵, and an encoder knows one.
		{"shift_jis", "a\xfa\x5b\x87\x9ab\r\n", "a∵∵b\n", "c∵\n∵表\n", "c\xfa\x5b\r\n\x87\x9a\x95\\\r\n", nil},
		{"gb18030", "\x81\x30\x84\x36 6", "6", "7", "\x81\x30\x84\x36 7", nil},
		{"big5", "\x88\x62 1", "Ê\u0304 1", "2", "2", nil},
		{"big5", "\x88\x62 1", "Ê", "E", "", ErrSplit},
		{"big5", "\x88\x62 1", "1", "2", "\x88\x62 2", nil},

		// These are too short for more than a weak guess.
		{"", "\xa3ukasz 1", "1", "é", "", ErrWeakGuess},
		{"", "\xa3ukasz 1", "£ukasz", "Émile", "", ErrWeakGuess},
		{"", "\xa3ukasz 1", "ukasz", "ucja", "\xa3ucja 1", nil},
		{"", "\x95\\ a\\b", `\`, "/", "", ErrWeakGuess},
		{"", "\x95\\ a\\b", `a\`, "a/", "\x95\\ a/b", nil},
		{"", "caf\xe9 1", "café 1", "café €2", "caf\xe9 \x802", nil},
	} {
		var named *charset.Encoding
		if c.encoding != "" {
			named = lookup(t, c.encoding)
		}
		doc, err := Parse([]byte(c.raw), named)
		if err != nil {
			t.Fatal(err)
		}
		at := strings.Index(doc.Text(), c.old)
		got, err := doc.Replace(slices.Values([]Splice{{Start: at, End: at + len(c.old), Text: c.new}}))
		if !errors.Is(err, c.err) || err == nil && string(got.Bytes()) != c.want {
			t.Errorf("in %q, %q to %q: got %v, %v; want %q, %v", c.raw, c.old, c.new, got, err, c.want, c.err)
		}
	}
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte("a\r\nb\n\xe9"), uint8(1), uint8(2), "x\ny", uint8(0))
	f.Add([]byte("\x95\\\r\n\x83\n"), uint8(1), uint8(2), "表", uint8(1))
	f.Add([]byte("\xff\xfea\x00\n\x00\x00\xd8"), uint8(0), uint8(1), "\n", uint8(0))
	encodings := []*charset.Encoding{nil}
	for _, name := range []string{"shift_jis", "euc-jp", "gb18030", "euc-kr", "koi8-r", "utf-16be"} {
		encodings = append(encodings, lookup(f, name))
	}
	f.Fuzz(func(t *testing.T, raw []byte, from, length uint8, insert string, encoding uint8) {
		named := encodings[int(encoding)%len(encodings)]
		doc, err := Parse(raw, named)
		if err != nil || !utf8.ValidString(insert) {
			return
		}
		if _, err := ReadPage(t.Context(), bytes.NewReader(raw), int64(len(raw)), named, int(int8(from)), 5); err != nil {
			t.Fatal(err)
		}
		if !utf8.ValidString(doc.Text()) {
			t.Fatalf("%q is not UTF-8", doc.Text())
		}
		runes := []rune(doc.Text())
		start := min(int(from), len(runes))
		before, old := string(runes[:start]), string(runes[start:min(start+int(length), len(runes))])
		splice := Splice{Start: len(before), End: len(before) + len(old), Text: old}
		if same, err := doc.Replace(slices.Values([]Splice{splice})); !errors.Is(err, ErrWeakGuess) && (err != nil || !bytes.Equal(same.Bytes(), raw)) {
			t.Fatalf("replacing %q with itself changed the file (%v)", old, err)
		}
		splice.Text = insert
		got, err := doc.Replace(slices.Values([]Splice{splice}))
		want := before + insert + doc.Text()[splice.End:]
		// A stray byte or a CR may join with a new neighbour.
		joins := strings.ContainsAny(doc.Text()+insert, "\r\ufffd") || doc.format.CR || doc.format.Encoding == charset.UTF8 && !utf8.Valid(raw)
		if err == nil && !joins && got.Text() != want {
			t.Fatalf("got %q, want %q", got.Text(), want)
		}
	})
}
