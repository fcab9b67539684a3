package xls_test

import (
	"bytes"
	"crypto/md5"
	"crypto/rc4"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xls"
	x "github.com/paddock-mcp/paddock/plugins/office/internal/xls/xlstest"
	"github.com/paddock-mcp/paddock/sdk"
)

func open(t *testing.T, data []byte) *book.Book {
	t.Helper()
	b, err := xls.Open(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// cells lists what the first sheet shows, with its formulas.
func cells(b *book.Book) string {
	var all []string
	for ref, c := range b.Sheets[0].Cells(a1.Whole) {
		text := c.Value().Text
		if n, ok := c.Value().Float(); ok {
			text = numfmt.New(b.Epoch).Format(n, b.Styles.Code(c.Style()))
		}
		if c.Formula != nil {
			text += "=" + c.Formula.At(ref)
		}
		all = append(all, ref.String()+":"+text)
	}
	return strings.Join(all, " ")
}

func font(flags, script int) []byte {
	return x.Record(0x31, 200, flags, 0, 400, script, 0, 0, x.ShortText("Arial"))
}

var (
	// The second string changes from one byte a character to two where its record is continued.
	globals = slices.Concat(font(0, 0), font(0, 1), x.Record(0x41E, 164, x.Text(`0.00" €"`)),
		x.Record(0xE0, 0, 0), x.Record(0xE0, 0, 14), x.Record(0xE0, 0, 164),
		x.Record(0xFC, int32(0), int32(0), 2, "\x08", 1, "m2", 1, 1, 6, "\x00caf"), x.Record(0x3C, "\x01", x.Wide("é😀")))
	values = slices.Concat(
		x.Record(0xFD, 1, 0, 0, int32(1)), x.Record(0xFD, 0, 0, 0, int32(0)), x.Record(0x204, 0, 1, 0, x.Text("007")),
		x.Record(0x203, 2, 0, 1, 45360.0), x.Record(0xBD, 2, 1, 2, int32(-1250<<2|3), 0, int32(0x3FF80000), 2),
		x.Record(0x205, 3, 0, 0, "\x01\x00"), x.Record(0x205, 3, 1, 0, "\x07\x01"))
)

const shownValues = "A1:m2 B1:007 A2:café😀 A3:2024-03-09 B3:-12.50 € C3:1.5 A4:1 B4:#DIV/0!"

func TestCellsKeepTheirTypesAndFormats(t *testing.T) {
	stream := x.Workbook(globals, values)
	for _, data := range [][]byte{stream, x.Compound("Workbook", stream), x.Compound("BOOK", stream)} {
		b := open(t, data)
		if runs := b.Sheets[0].Runs(a1.Ref{Row: 1, Col: 1}); cells(b) != shownValues || len(runs) != 2 || !runs[1].Font.Superscript {
			t.Errorf("got %s with the runs %v", cells(b), runs)
		}
	}
	if got := cells(open(t, x.Workbook(append(x.Record(0x22, 1), globals...), x.Record(0x203, 0, 0, 1, 100.0)))); got != "A1:1904-04-10" {
		t.Errorf("counting from 1904: %s", got)
	}
}

var (
	biff2 = slices.Concat(x.Record(0x09, 2, 0x10), x.Record(0x04, 0, 0, "\x00\x00\x00\x02\xe9t"), x.Record(0x02, 0, 1, "\x00\x00\x00", 7), x.Record(0x0A))
	// This is what a well-known snippet of PHP writes.
	biff5 = slices.Concat(x.Record(0x809, 0, 0x10, 0, 0), x.Record(0x42, 1251), x.Record(0x204, 0, 0, 0, 2, "\xe4\xe0"), x.Record(0x203, 0, 1, 0, 2.5), x.Record(0x0A))
)

func TestEarlierVersionsAreRead(t *testing.T) {
	if old, newer := cells(open(t, biff2)), cells(open(t, biff5)); old != "A1:ét B1:7" || newer != "A1:да B1:2.5" {
		t.Errorf("got %s and %s", old, newer)
	}
}

func formula(row int, result any, tokens ...any) []byte {
	return x.Record(0x06, row, 1, 0, result, 0, int32(0), len(x.Fields(tokens...)), x.Fields(tokens...))
}

const moving, textResult = 0xC000, "\x00\x00\x00\x00\x00\x00\xff\xff"

var (
	names    = slices.Concat(x.Record(0x1AE, 1, 0x401), x.Record(0x17, 1, 0, 0, 0), x.Record(0x18, 0, "\x00\x04", make([]byte, 10), "\x00Rate"))
	formulas = slices.Concat(
		formula(0, 6.0, "\x25", 0, 2, moving, 0, "\x19\x10", 0, "\x43", int32(1), "\x05"),
		formula(1, textResult, "\x5a", 0, 0, moving, "\x1e", 2, "\x41", 27, "\x17", x.ShortText(`"`), "\x16\x42\x03", 1), x.Record(0x207, x.Text("yes")),
		formula(2, 1.0, "\x01", 2, 1), x.Record(0x4BC, 2, 3, "\x01\x01", 0, 6, "\x4c", 0, moving|0xFF, "\x13"), formula(3, 2.0, "\x01", 2, 1),
		formula(4, 9.0, "\x18\x01"),
		formula(5, 3.0, "\x25", 0, 0xFFFF, moving, moving, "\x22\x01", 4))
)

func TestFormulasArePutIntoWords(t *testing.T) {
	const want = `B1:6=SUM(A1:$A$3)*Rate B2:yes=IF(ROUND(Data!A1,2),"""",) B3:1=-A3 B4:2=-A4 B5:9 B6:3=SUM(A:A)`
	if got := cells(open(t, x.Workbook(names, formulas))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestResultsThatWereNeverCalculatedAreNotBelieved(t *testing.T) {
	zero := formula(0, 0.0, "\x1e", 5)
	if got := cells(open(t, x.Workbook(nil, zero))); got != "B1:=5" {
		t.Errorf("from a library: %s", got)
	}
	if got := cells(open(t, x.Workbook(x.Record(0x1C1), zero))); got != "B1:0=5" {
		t.Errorf("from Excel: %s", got)
	}
}

func shape(kind, id int, text string) []byte {
	return slices.Concat(x.Record(0x5D, 0x15, 18, kind, id), x.Record(0x1B6, make([]byte, 10), len(text), make([]byte, 6)), x.Record(0x3C, "\x00", text), x.Record(0x3C, make([]byte, 16)))
}

var extras = slices.Concat(
	x.Record(0x14, x.Text("&C&12Draft")), x.Record(0xE5, 1, 0, 1, 0, 2), shape(0x19, 1, "Check"), shape(0x06, 2, "A box"),
	x.Substream(0x20, x.Record(0x203, 0, 0, 0, 99.0), x.Record(0x100D, 0, x.ShortText("Sales")), x.Record(0x1027, 1)),
	x.Record(0x1C, 3, 1, 0, 1, x.Text("Ann")),
	x.Record(0x1B8, 0, 0, 0, 0, make([]byte, 20), int32(3), "\xe0\xc9\xea\x79", make([]byte, 12), int32(42), x.Wide("https://example.com/\x00")))

func TestASheetHasMoreThanCells(t *testing.T) {
	b := open(t, x.Workbook(nil, extras))
	e := b.Sheets[0].Extras
	const want = "[A1:C2] [{B4 Comment Ann Check} {A1 Link  https://example.com/}] [A box  [chart: Sales]] Draft"
	if got := fmt.Sprintf("%v %v %v %s", e.Merged, e.Notes, e.Drawn.Lines(), e.Header); got != want || cells(b) != "" {
		t.Errorf("got %s, and the cells %s", got, cells(b))
	}
}

// encrypted is the workbook of values, under RC4 as [MS-OFFCRYPTO] 2.3.6 has it.
func encrypted(password string) []byte {
	salt, verifier := []byte("0123456789abcdef"), []byte("fedcba9876543210")
	hash := md5.Sum(x.Wide(password))
	base := md5.Sum(bytes.Repeat(slices.Concat(hash[:5], salt), 16))
	crypt := func(data []byte) []byte { // It is less than one block.
		key := md5.Sum(x.Fields(base[:5], int32(0)))
		cipher, _ := rc4.NewCipher(key[:])
		cipher.XORKeyStream(data, data)
		return data
	}
	sum := md5.Sum(verifier)
	stream := x.Workbook(append(x.Record(0x2F, 1, 1, 1, salt, crypt(slices.Concat(verifier, sum[:]))), globals...), values)
	secret := crypt(slices.Clone(stream))
	for at := 0; at < len(stream); {
		kind, from := binary.LittleEndian.Uint16(stream[at:]), at+4
		if at = from + int(binary.LittleEndian.Uint16(stream[at+2:])); kind == 0x85 {
			from += 4
		}
		if kind != 0x809 && kind != 0x2F {
			copy(stream[from:at], secret[from:])
		}
	}
	return stream
}

func TestAWorkbookThatExcelOpensWithoutAPasswordIsRead(t *testing.T) {
	if got := cells(open(t, encrypted("VelvetSweatshop"))); got != shownValues {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	stream := x.Workbook(globals, values)
	for words, data := range map[string][]byte{
		"password":            encrypted("secret"),
		"truncated":           x.Compound("Workbook", stream)[:2048],
		"ends too soon":       stream[:len(stream)-9],
		"text of a cell":      x.Workbook(nil, values),
		"outside a sheet":     x.Workbook(nil, x.Record(0x203, 0, 0xFFFF, 0, 1.0)),
		"record is too short": x.Workbook(nil, x.Record(0x203, 0, 0, 0)),
		"does not start":      x.Compound("Workbook", nil),
	} {
		if _, err := xls.Open(t.Context(), data); !errors.Is(err, sdk.Unsupported) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	for _, data := range [][]byte{nil, []byte("a,b\n"), x.Compound("WordDocument", nil)} {
		if _, err := xls.Open(t.Context(), data); !errors.Is(err, xls.ErrOther) {
			t.Errorf("%.20q: %v", data, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, seed := range [][]byte{x.Workbook(globals, values, extras), x.Workbook(names, formulas), biff2, biff5, encrypted("VelvetSweatshop")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := xls.Open(t.Context(), data)
		if err == nil && len(b.Sheets) > 0 {
			cells(b)
		} else if err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) && !errors.Is(err, xls.ErrOther) {
			t.Errorf("an error without a cause: %v", err)
		}
	})
}
