package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
)

func apply(t *testing.T, raw string, r Replacement) (string, error) {
	t.Helper()
	doc, err := text.Parse([]byte(raw), nil)
	if err != nil {
		t.Fatal(err)
	}
	if doc, err = Apply(doc, r); err != nil {
		return "", err
	}
	return string(doc.Bytes()), nil
}

func TestApply(t *testing.T) {
	for _, c := range []struct {
		raw  string
		r    Replacement
		want string
	}{
		{"a b a", Replacement{Old: "a", New: "aa", All: true}, "aa b aa"},
		{"aaa", Replacement{Old: "aa", New: "b", All: true}, "ba"},
		{"a\r\nb\r\n", Replacement{Old: "a\r\nb", New: "a\r\nc\r\nb"}, "a\r\nc\r\nb\r\n"},
		{"a\r\nb\r\n", Replacement{Old: "\r\n", New: "\n", All: true}, "a\nb\n"},
		{"a\nb\n", Replacement{Old: "\n", New: "\r\n", All: true}, "a\r\nb\r\n"},
		{"\ufeffa", Replacement{Old: "\ufeffa", New: "a"}, "a"},
	} {
		if got, err := apply(t, c.raw, c.r); got != c.want {
			t.Errorf("%+v in %q: got %q (%v), want %q", c.r, c.raw, got, err, c.want)
		}
	}
}

func TestSeveralMatchesAreAmbiguous(t *testing.T) {
	for raw, lines := range map[string][]int{"aa\nx\naa aa\n": {1, 3}, "x\naaa": {2}} {
		_, err := apply(t, raw, Replacement{Old: "aa"})
		if e, ok := errors.AsType[*AmbiguousError](err); !ok || !slices.Equal(e.Lines, lines) {
			t.Errorf("in %q: got %v, want lines %v", raw, err, lines)
		}
	}
}

func source(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "\tvalue%d := compute(%d, rate)\n", i+1, i*7)
	}
	return b.String()
}

func TestClosest(t *testing.T) {
	for _, c := range []struct{ file, sent, marked, note string }{
		{"\treturn total + tax", "    return total + tax", "{-    -}{+\t+}return total + tax", "Line 41 has a tab where you sent 4 spaces."},
		{"it’s ready", "it's ready", "it{-'-}{+’+}s ready", "Line 41 has a curly quote ’ (U+2019) where you sent a straight quote '."},
		{"one\ntwo \nthree", "one\ntwo\nthree", "one\n{-two-}{+two +}\nthree", "Line 42 has a space that you did not send."},
		{"ten\u00a0euros", "ten euros", "ten{- -}{+\u00a0+}euros", "Line 41 has a no-break space (U+00A0) where you sent a space."},
		{"open\n\nclose", "open\nclose", "{-open-}{+open⏎+}\nclose", "Line 41 has a line break that you did not send."},
		{"a cafe\u0301 table", "a café table", "a {-café-}{+cafe\u0301+} table", "Line 41 has the same letters in another Unicode form (accents composed or apart)."},
		{"zero\u200bwidth here", "zerowidth here", "{-zerowidth-}{+zero\u200bwidth+} here", "Line 41 has a hidden character (U+200B) that you did not send."},
		{"Hello World", "hello World", "{-hello-}{+Hello+} World", "Line 41 differs in letter case."},
		{"port = 8080", "port = 9090", "port = {-9090-}{+8080+}", ""},
		{"let the old cat out", "let the new dog out", "let the {-new dog-}{+old cat+} out", ""},
		{"colour", "color", "{-color-}{+colour+}", ""},
	} {
		near, ok := Closest(source(40)+c.file+"\n"+source(40), c.sent)
		if !ok || near.Line != 41 || near.Marked != c.marked || strings.Join(near.Notes, "") != c.note {
			t.Errorf("sent %q: got %#v, want %q and %q", c.sent, near, c.marked, c.note)
		}
		if quoted := strings.HasSuffix(near.String(), "\n41\t"+c.file); quoted != (c.note == "") {
			t.Errorf("sent %q: the line must be quoted just if no note explains it:\n%v", c.sent, near)
		}
	}
	if near, ok := Closest(source(40), "xyzzy qqq"); ok {
		t.Errorf("found %#v in a file with nothing like it", near)
	}
}

func TestClosestShowsWhereALongTextDeparts(t *testing.T) {
	content := source(5000)
	sent := strings.Replace(content[1000:100_000], "value2000 :=", "value2000 =", 1)
	near, _ := Closest(content, sent)
	if !strings.Contains(near.Marked, "\tvalue2000{- -}{+ :+}= compute") || strings.Count(near.Marked, "{-") != 1 {
		t.Errorf("got %v", near)
	}
}

func FuzzClosest(f *testing.F) {
	f.Add("a\n\tb’c\n", "a\n b'c")
	f.Fuzz(func(t *testing.T, content, sent string) {
		if !utf8.ValidString(content) || !utf8.ValidString(sent) {
			return
		}
		near, ok := Closest(content, sent)
		if ok && (!utf8.ValidString(near.String()) || near.Line < 1 || near.Line > strings.Count(content, "\n")+1) {
			t.Errorf("got %#v", near)
		}
	})
}

func BenchmarkClosest(b *testing.B) {
	for _, lines := range []int{30_000, 300_000} {
		content := source(lines)
		b.Run(fmt.Sprint(lines, " lines"), func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				Closest(content, "\tvalue29999 := compute(1, rates)\n\tvalue30000 :=")
			}
		})
	}
}
