package amend

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/font"
	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
	"golang.org/x/text/encoding/charmap"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/typeset"
)

// A pen draws the value of a field. The form's own font is of no use, since it often
// holds only the letters that were needed so far.
type pen interface {
	// Width measures a line at size 1.
	Width(text string) float64
	Draw(text string, x, y, size float64)
}

// write fills a box in Helvetica, which every viewer has, or else in embedded fonts.
// It fails if the machine has none for the text.
func (d *Document) write(b textBox, text string) (content string, resources types.Object, ok bool) {
	if inHelvetica(text) {
		var h helvetica
		b.fill(&h, text)
		return h.String(), types.Dict{"Font": types.Dict{"F": types.Dict{
			"Type": types.Name("Font"), "Subtype": types.Name("Type1"),
			"BaseFont": types.Name("Helvetica"), "Encoding": types.Name("WinAnsiEncoding"),
		}}}, true
	}
	p := typeset.NewPen(context.Background(), text)
	b.fill(p, text)
	content, file, err := p.Finish()
	if err != nil {
		return "", nil, false
	}
	specimen, err := parse(context.Background(), file)
	if err != nil {
		return "", nil, false
	}
	return content, d.adopt(specimen, specimen.dict(specimen.pages[0])["Resources"]), true
}

func inHelvetica(text string) bool {
	_, err := charmap.Windows1252.NewEncoder().String(text)
	return err == nil
}

// helvetica is a pen for text that Windows-1252 can hold. It collects the operators.
type helvetica struct{ strings.Builder }

func (*helvetica) encode(text string) string {
	codes, _ := charmap.Windows1252.NewEncoder().String(text)
	return codes
}

func (h *helvetica) Width(text string) float64 {
	width, _ := font.TextWidth(context.Background(), h.encode(text), "Helvetica", 1) // Its metrics are built in.
	return width
}

func (h *helvetica) Draw(text string, x, y, size float64) {
	fmt.Fprintf(h, "BT /F %.1f Tf 0 g %.2f %.2f Td <%x> Tj ET\n", size, x, y, h.encode(text))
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
