package amend

import (
	"context"
	"maps"
	"slices"

	"codeberg.org/go-pdf/fpdf"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/typeset"
)

// A font draws the values of fields. The form's own is of no use, since it often
// holds only the letters that were needed so far.
type font struct {
	object   types.Object
	encoding encoding.Encoding
	width    func(string) float64 // at size 1
}

func (f font) encode(text string) string {
	codes, _ := f.encoding.NewEncoder().String(text) // The font was chosen for this text.
	return codes
}

// fontFor is Helvetica, which every viewer has, or else an embedded font with the
// text's characters. It fails if neither can draw them.
func (d *Document) fontFor(text string) (font, bool) {
	if inHelvetica(text) {
		return helvetica(), true
	}
	file, width, err := typeset.Specimen(text)
	if err != nil {
		return font{}, false
	}
	specimen, err := parse(context.Background(), file)
	if err != nil {
		return font{}, false
	}
	page := specimen.dict(specimen.pages[0])
	for _, only := range specimen.dict(specimen.dict(page["Resources"])["Font"]) {
		return font{d.adopt(specimen, only), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), width}, true
	}
	return font{}, false
}

func inHelvetica(text string) bool {
	_, err := charmap.Windows1252.NewEncoder().String(text)
	return err == nil
}

func helvetica() font {
	ruler := fpdf.New("P", "pt", "A4", "")
	ruler.SetFont("Helvetica", "", 1)
	f := font{encoding: charmap.Windows1252, object: types.Dict{
		"Type": types.Name("Font"), "Subtype": types.Name("Type1"),
		"BaseFont": types.Name("Helvetica"), "Encoding": types.Name("WinAnsiEncoding"),
	}}
	f.width = func(text string) float64 { return ruler.GetStringWidth(f.encode(text)) }
	return f
}

// adopt copies an object of another document with all that it refers to, which
// must not lead back to it.
func (d *Document) adopt(from *Document, o types.Object) types.Object {
	switch o := o.(type) {
	case types.IndirectRef:
		target, _ := from.pdf.Dereference(o)
		if ref, err := d.pdf.IndRefForNewObject(d.adopt(from, target)); err == nil {
			return *ref
		}
		return nil
	case types.StreamDict:
		d.adopt(from, o.Dict)
	case types.Dict:
		for _, key := range slices.Sorted(maps.Keys(o)) {
			o[key] = d.adopt(from, o[key])
		}
	case types.Array:
		for i := range o {
			o[i] = d.adopt(from, o[i])
		}
	}
	return o
}
