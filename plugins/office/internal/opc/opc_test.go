package opc_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/sdk"
)

var minimal = opctest.Parts{
	"[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
		`<Override PartName="/word/main.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
	"_rels/.rels":   opctest.Rels("rId1 officeDocument /word/main.xml"),
	"word/main.xml": "<a>é</a>",
}

func open(t *testing.T, data []byte) *opc.Package {
	t.Helper()
	p, err := opc.Open(data, opc.Word)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func utf16(text string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, bom).NewEncoder().String(text)
	return encoded
}

// compoundFile has just enough of Microsoft's old container to name a stream.
func compoundFile(stream string) []byte {
	data := make([]byte, 1024)
	copy(data, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	copy(data[640:], utf16(stream, unicode.LittleEndian, unicode.IgnoreBOM))
	return data
}

// withEntry adds an entry whose header says what the test wants.
func withEntry(t *testing.T, header zip.FileHeader, stored string) []byte {
	t.Helper()
	data := minimal.Zip()
	r, _ := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	var errs []error
	for _, f := range r.File {
		errs = append(errs, w.Copy(f))
	}
	header.CompressedSize64 = uint64(len(stored))
	entry, _ := w.CreateRaw(&header)
	_, err := entry.Write([]byte(stored))
	if err := errors.Join(append(errs, err, w.Close())...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func wantError(t *testing.T, err error, code sdk.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func TestOpenSaysWhatAFileIsInstead(t *testing.T) {
	whole := minimal.Zip()
	for words, data := range map[string][]byte{
		"empty":                nil,
		"truncated":            whole[:len(whole)/2],
		"by a password":        compoundFile("EncryptedPackage"),
		"is protected":         withEntry(t, zip.FileHeader{Name: "x", Flags: 1}, ""),
		"(.doc)":               append(compoundFile("WordDocument"), whole...),
		"(.xls)":               compoundFile("Workbook"),
		"(.ppt)":               compoundFile("PowerPoint Document"),
		"a PDF":                []byte("%PDF-1.7"),
		"RTF":                  []byte(`{\rtf1 hello}`),
		"HTML":                 []byte("\uFEFF\n<html>"),
		"plain text":           []byte("# Notes"),
		"no zip archive":       {1, 0, 2},
		"OpenDocument":         opctest.Parts{"mimetype": "", "content.xml": ""}.Zip(),
		"of something else":    opctest.Parts{"a.txt": ""}.Zip(),
		"main part is missing": minimal.With(opctest.Parts{"_rels/.rels": opctest.Rels("a officeDocument gone.xml")}).Zip(),
	} {
		_, err := opc.Open(data, opc.Word)
		wantError(t, err, sdk.Unsupported, words)
	}
	_, err := opc.Open(whole, opc.Slides)
	wantError(t, err, sdk.Unsupported, "it is a Word document")
}

func TestSizesAreRefusedBeforeUnpacking(t *testing.T) {
	_, err := opc.Open(make([]byte, opc.MaxFileSize+1), opc.Word)
	wantError(t, err, sdk.TooLarge, "100 MB")
	for _, size := range []uint64{opc.MaxUnpackedSize, 1<<64 - 1} {
		_, err = opc.Open(withEntry(t, zip.FileHeader{Name: "x.xml", UncompressedSize64: size}, "<a/>"), opc.Word)
		wantError(t, err, sdk.TooLarge, "1 GB")
	}
	_, err = open(t, withEntry(t, zip.FileHeader{Name: "x.xml", UncompressedSize64: opc.MaxPartSize + 1}, "<a/>")).Parse("x.xml")
	wantError(t, err, sdk.TooLarge, "x.xml")
	_, err = open(t, withEntry(t, zip.FileHeader{Name: "x.xml", UncompressedSize64: 4}, "<a>longer than declared</a>")).Parse("x.xml")
	wantError(t, err, sdk.Unsupported, "damaged")
}

func TestPartsComeAsUTF8(t *testing.T) {
	declared := func(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?><a>é</a>` }
	for _, stored := range []string{
		"\uFEFF" + declared("UTF-8"),
		declared("utf-16"),
		utf16(declared("UTF-16"), unicode.LittleEndian, unicode.UseBOM),
		utf16(declared("UTF-16"), unicode.BigEndian, unicode.UseBOM),
		utf16(declared("UTF-16"), unicode.LittleEndian, unicode.IgnoreBOM),
		strings.Replace(declared("ISO-8859-1"), "é", "\xe9", 1),
	} {
		got, err := open(t, minimal.With(opctest.Parts{"x.xml": stored}).Zip()).Read("x.xml")
		if string(got) != declared("UTF-8") {
			t.Errorf("%q read as %q, %v", stored, got, err)
		}
	}
}

func TestADTDIsRefusedInAnyEncoding(t *testing.T) {
	const source = `<?xml version="1.0"?><!-- a --><!DOCTYPE a [<!ENTITY e "x">]><!-- b --><a>&e;</a>`
	for _, stored := range []string{source, utf16(source, unicode.LittleEndian, unicode.UseBOM)} {
		_, err := open(t, minimal.With(opctest.Parts{"x.xml": stored}).Zip()).Stream("x.xml")
		wantError(t, err, sdk.Unsupported, "DTD")
	}
}

func TestRelationshipsLeadToStoredNames(t *testing.T) {
	p := open(t, minimal.With(opctest.Parts{
		"word/_rels/main.xml.rels": opctest.Rels("a styles STYLES.xml", "b image ../media/a%20b.png", "c image /../media/a%20b.png", "d hyperlink https://example.com/../x"),
		"word/styles.xml":          "",
		"media/a b.png":            "",
	}).Zip())
	rels, err := p.Rels(p.Main)
	got := []string{rels.First("styles").Target, rels.ByID("b").Target, rels.ByID("c").Target, rels.ByID("d").Target, rels.First("hyperlink").Target}
	if want := []string{"word/styles.xml", "media/a b.png", "media/a b.png", "https://example.com/../x", ""}; !slices.Equal(got, want) {
		t.Errorf("targets = %q, %v; want %q", got, err, want)
	}
}

func TestRewriteCopiesUntouchedPartsWithoutUnpackingThem(t *testing.T) {
	const stored = "not even valid deflate"
	p := open(t, withEntry(t, zip.FileHeader{Name: "macros.bin", Method: zip.Deflate, UncompressedSize64: 9}, stored))
	data, err := p.Rewrite(map[string][]byte{"WORD/main.xml": []byte("<b/>"), "new.xml": []byte("<c/>"), "[Content_Types].xml": nil})
	if err != nil || !bytes.Contains(data, []byte(stored)) {
		t.Fatalf("the untouched part was not copied: %v", err)
	}
	p = open(t, data)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, f := range archive.File {
		names = append(names, f.Name)
	}
	if want := []string{"_rels/.rels", "word/main.xml", "macros.bin", "new.xml"}; !slices.Equal(names, want) {
		t.Errorf("parts = %q, want %q", names, want)
	}
	if main, _ := p.Read(p.Main); string(main) != "<b/>" {
		t.Errorf("main part = %q", main)
	}
}

func TestBuilderMakesASoundPackage(t *testing.T) {
	var b opc.Builder
	b.AddXML("a/b/main.xml", "application/xml", "<a/>")
	b.Add("a/c/image.png", "image/png", []byte{1})
	b.Relate("", "officeDocument", "a/b/main.xml")
	if first := b.Relate("a/b/main.xml", "image", "a/c/image.png"); first != b.Relate("a/b/main.xml", "image", "a/c/image.png") {
		t.Error("the same link got two ids")
	}
	b.Hyperlink("a/b/main.xml", `https://example.com/?a=1&b="2"`)
	b.Describe(markdown.Properties{Title: "R&D"}, time.Now())
	data, err := b.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	opctest.Check(t, data)
}

func FuzzOpen(f *testing.F) {
	f.Add(minimal.Zip())
	f.Add(compoundFile("WordDocument"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := opc.Open(data, opc.Word)
		if err == nil {
			_, err = p.Parse(p.Main)
		}
		if err == nil {
			_, err = p.Rewrite(nil)
		}
		if err != nil && !errors.Is(err, sdk.Unsupported) && !errors.Is(err, sdk.TooLarge) {
			t.Errorf("unexplained error: %v", err)
		}
	})
}
