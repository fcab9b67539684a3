// Package emit writes a PDF file from what is drawn on its pages.
//
// Lengths are in points, from the top left corner of a page.
package emit

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/fonts"
)

// Document is a PDF under way.
type Document struct {
	Pages []*Page

	out     bytes.Buffer
	offsets []int // of the objects, by number from 1
	zip     *zlib.Writer
	err     error // the first

	subsets   []*subset
	filling   map[*fonts.Face]*subset
	emoji     map[emojiKey]Image
	bookmarks []*bookmark
}

// A ref is the number of an object.
type ref int

func (r ref) String() string { return strconv.Itoa(int(r)) + " 0 R" }

// New starts a document with no pages.
func New() *Document {
	d := &Document{zip: zlib.NewWriter(nil), filling: map[*fonts.Face]*subset{}, emoji: map[emojiKey]Image{}}
	d.out.WriteString("%PDF-1.7\n%\xE2\xE3\xCF\xD3\n")
	return d
}

// reserve numbers an object that is written later.
func (d *Document) reserve() ref {
	d.offsets = append(d.offsets, 0)
	return ref(len(d.offsets))
}

func (d *Document) put(r ref, format string, args ...any) ref {
	d.offsets[r-1] = d.out.Len()
	fmt.Fprintf(&d.out, "%d 0 obj\n", int(r))
	fmt.Fprintf(&d.out, format, args...)
	d.out.WriteString("\nendobj\n")
	return r
}

func (d *Document) add(format string, args ...any) ref { return d.put(d.reserve(), format, args...) }

func (d *Document) stream(entries string, data []byte) ref {
	return d.add("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}

func (d *Document) compressed(entries string, data []byte) ref {
	var packed bytes.Buffer
	d.zip.Reset(&packed)
	_, _ = d.zip.Write(data) // A buffer takes everything.
	_ = d.zip.Close()
	return d.stream(entries+"/Filter/FlateDecode", packed.Bytes())
}

// Bytes finishes the file.
func (d *Document) Bytes(p markdown.Properties, now time.Time) ([]byte, error) {
	if d.err != nil {
		return nil, d.err
	}
	for i, s := range d.subsets {
		d.putSubset(s, i)
	}
	tree := d.reserve()
	var kids strings.Builder
	for _, page := range d.Pages {
		fmt.Fprint(&kids, page.put(tree), " ")
	}
	d.put(tree, "<</Type/Pages/Count %d/Kids[%s]>>", len(d.Pages), &kids)
	catalog := d.add("<</Type/Catalog/Pages %s%s%s>>", tree, d.putBookmarks(), entry("Lang", p.Language))
	info := d.putInfo(p, now)

	table := d.out.Len()
	fmt.Fprintf(&d.out, "xref\n0 %d\n0000000000 65535 f \n", len(d.offsets)+1)
	for _, offset := range d.offsets {
		fmt.Fprintf(&d.out, "%010d 00000 n \n", offset)
	}
	fmt.Fprintf(&d.out, "trailer\n<</Size %d/Root %s/Info %s>>\nstartxref\n%d\n%%%%EOF\n", len(d.offsets)+1, catalog, info, table)
	return d.out.Bytes(), nil
}

func (d *Document) putInfo(p markdown.Properties, now time.Time) ref {
	var entries strings.Builder
	taken := map[string]bool{"CreationDate": true, "ModDate": true, "Trapped": true} // These have types of their own.
	for _, e := range append([]markdown.Property{
		{Name: "Title", Value: p.Title}, {Name: "Author", Value: p.Author}, {Name: "Subject", Value: p.Subject},
		{Name: "Keywords", Value: p.Keywords}, {Name: "Description", Value: p.Description}, {Name: "Producer", Value: "Paddock"},
	}, p.Custom...) {
		if !taken[e.Name] {
			taken[e.Name] = true
			entries.WriteString(entry(e.Name, e.Value))
		}
	}
	return d.add("<<%s/CreationDate(D:%sZ)>>", &entries, now.UTC().Format("20060102150405"))
}

// entry is a dictionary's entry whose value is text, and nothing if that is empty.
func entry(key, value string) string {
	if value == "" {
		return ""
	}
	return "/" + name(key) + "<FEFF" + hexUTF16(value) + ">"
}

func name(text string) string {
	var out []byte
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' || strings.IndexByte("#%()/<>[]{}", b) >= 0 {
			out = fmt.Appendf(out, "#%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return string(out)
}

func hexUTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = fmt.Appendf(out, "%04X", unit)
	}
	return string(out)
}
