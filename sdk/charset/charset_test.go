package charset

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"testing/iotest"
)

func encode(t testing.TB, name, text string) []byte {
	t.Helper()
	e, err := Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	raw, err := e.Encode(text)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func TestLookup(t *testing.T) {
	for want, names := range map[string][]string{
		"UTF-8":        {"utf8", "UTF_8", "utf-8-sig"},
		"UTF-16LE":     {"utf-16", "utf_16_le"},
		"Shift_JIS":    {"cp932", "sjis", "Shift-JIS", "windows-31j"},
		"GBK":          {"cp936", "gb2312"},
		"EUC-KR":       {"cp949", "euc_kr"},
		"Windows-1250": {"cp1250", " WINDOWS-1250"},
		"ISO-8859-1":   {"latin-1", "iso_8859_1"},
		"KOI8-R":       {"koi8_r"},
		"IBM850":       {"cp850"},
	} {
		for _, name := range append(names, want) {
			if e, err := Lookup(name); err != nil || e.String() != want {
				t.Errorf("Lookup(%q) = %v, %v; want %s", name, e, err, want)
			}
		}
	}
	for _, name := range []string{"", "klingon", "utf-32", "utf-7", "iso-2022-jp", "iso-2022-kr", "hz-gb-2312", "ibm037", "csUTF16"} {
		if e, err := Lookup(name); err == nil {
			t.Errorf("Lookup(%q) = %v", name, e)
		}
	}
}

const (
	japanese = "明日の会議は午前十時から第二会議室で行います。ソフトの表を持ってきてください。"
	russian  = "Завтра совещание начнётся в десять часов во втором зале. Возьмите документы."
)

func TestDetectIsNotMisledByASCII(t *testing.T) {
	code := strings.Repeat("// The function returns the name of the file that it is in.\n", 600)
	for name, text := range map[string]string{
		"UTF-8":        japanese,
		"Shift_JIS":    japanese,
		"EUC-JP":       japanese,
		"GB18030":      "明天的会议上午十点在第二会议室举行，请大家带上自己的文件和电脑。",
		"Big5":         "明天的會議上午十點在第二會議室舉行，請大家帶上自己的文件和電腦。",
		"EUC-KR":       "내일 회의는 오전 열 시에 제이 회의실에서 시작합니다. 서류를 가지고 오세요.",
		"Windows-1251": russian,
		"KOI8-R":       russian,
		"Windows-1250": "Jutrzejsze spotkanie zacznie się o dziesiątej. Proszę przynieść wszystkie dokumenty, które są potrzebne.",
		"Windows-1252": "Le rendez-vous est fixé à dix heures, près de l’hôtel. N’oubliez pas le dossier.",
	} {
		for _, content := range []string{text, code + "// " + text + "\n" + code, strings.Repeat(text, 500)} {
			e, certainty, err := Detect(iotest.HalfReader(bytes.NewReader(encode(t, name, content))))
			if err != nil || e.String() != name || (certainty == Known) != (e == UTF8) {
				t.Errorf("%d bytes of %s: got %v, certainty %d (%v)", len(content), name, e, certainty, err)
			}
		}
	}
}

func TestCertainty(t *testing.T) {
	for _, c := range []struct {
		raw, want string
		certainty Certainty
	}{
		{"", "UTF-8", Known},
		{"é è and one \x92", "UTF-8", Guess},
		{"café na\xefve", "UTF-8", WeakGuess},
		{"\xa3ukasz\n", "Windows-1252", WeakGuess},
		{"it\x92s the end of the day", "Windows-1252", Guess},
		{string(encode(t, "sjis", japanese)), "Shift_JIS", Guess},
		{string(encode(t, "cp1250", "Nie można przenieć się, ponieważ nie są połączone")), "ISO-8859-2", WeakGuess},
	} {
		if e, certainty, _ := Detect(strings.NewReader(c.raw)); e.String() != c.want || certainty != c.certainty {
			t.Errorf("%q: got %v, %d; want %s, %d", c.raw, e, certainty, c.want, c.certainty)
		}
	}
}

func TestEncodeNamesTheCharacterThatIsLacking(t *testing.T) {
	e, _ := Lookup("shift_jis")
	_, err := e.Encode("表 é 表")
	if lack, ok := errors.AsType[*EncodeError](err); !ok || lack.Char != 'é' {
		t.Errorf("got %v", err)
	}
}

func TestBig5IsWrittenInItsStandardCodes(t *testing.T) {
	if got, want := encode(t, "big5", "a包港 十"), "a\xa5\x5d\xb4\xe4 \xa4\x51"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkDetect(b *testing.B) {
	for name, raw := range map[string][]byte{
		"ASCII":        bytes.Repeat([]byte("plain text\n"), 100_000),
		"Windows-1251": encode(b, "cp1251", strings.Repeat(russian, 500)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _, _ = Detect(bytes.NewReader(raw))
			}
		})
	}
}
