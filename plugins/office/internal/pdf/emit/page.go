package emit

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Page is a page under way. Its size may change until the document is finished.
type Page struct {
	Width, Height float64
	Number        int // from 1

	doc *Document
	ref ref
	// content has its origin at the top left corner, so that it need not know the height.
	content       bytes.Buffer
	fonts, images map[ref]bool
	links         []link
}

// Rect is a rectangle by its top left corner.
type Rect struct{ X, Y, Width, Height float64 }

func (r Rect) String() string {
	return fmt.Sprintf("%.2f %.2f %.2f %.2f", r.X, -r.Y-r.Height, r.Width, r.Height)
}

// Colour is a colour in RGB.
type Colour struct{ R, G, B uint8 }

func (c Colour) String() string {
	return fmt.Sprintf("%.3f %.3f %.3f", float64(c.R)/255, float64(c.G)/255, float64(c.B)/255)
}

type link struct {
	Rect
	address string
	place   *Place
}

// AddPage adds a blank page at the end.
func (d *Document) AddPage(width, height float64) *Page {
	p := &Page{Width: width, Height: height, Number: len(d.Pages) + 1, doc: d, ref: d.reserve(), fonts: map[ref]bool{}, images: map[ref]bool{}}
	d.Pages = append(d.Pages, p)
	return p
}

func (p *Page) printf(format string, args ...any) { fmt.Fprintf(&p.content, format, args...) }

// Content is the page's operators. Their origin is at the top left corner, and y grows upwards.
func (p *Page) Content() string { return p.content.String() }

// Fill paints a rectangle.
func (p *Page) Fill(r Rect, c Colour) { p.printf("%s rg %s re f\n", c, r) }

// Frame draws a thin line around a rectangle.
func (p *Page) Frame(r Rect, c Colour) { p.printf("%s RG 0.57 w %s re S\n", c, r) }

// Dots draws a row of dots along the top of a rectangle, each as large as that is high.
func (p *Page) Dots(r Rect, c Colour) {
	p.printf("q %s RG %.2f w 1 J [0 3] 0 d %.2f %.2f m %.2f %.2[4]f l S Q\n", c, r.Height, r.X+r.Width, -r.Y, r.X)
}

// Link makes a rectangle lead to an address.
func (p *Page) Link(r Rect, address string) {
	p.links = append(p.links, link{Rect: r, address: address})
}

// Jump makes a rectangle lead to a place, which may be set later.
func (p *Page) Jump(r Rect, to *Place) { p.links = append(p.links, link{Rect: r, place: to}) }

func (p *Page) put(parent ref) ref {
	var annotations strings.Builder
	for _, l := range p.links {
		target := fmt.Sprintf("/A<</S/URI/URI<%X>>>", l.address)
		if l.place != nil {
			target = l.place.destination()
		}
		fmt.Fprint(&annotations, p.doc.add("<</Type/Annot/Subtype/Link/Border[0 0 0]/Rect[%.2f %.2f %.2f %.2f]%s>>",
			l.X, p.Height-l.Y-l.Height, l.X+l.Width, p.Height-l.Y, target), " ")
	}
	content := p.doc.compressed("", fmt.Appendf(nil, "q 1 0 0 1 0 %.2f cm\n%sQ", p.Height, &p.content))
	return p.doc.put(p.ref, "<</Type/Page/Parent %s/MediaBox[0 0 %.2f %.2f]/Contents %s/Resources<</Font<<%s>>/XObject<<%s>>>>/Annots[%s]>>",
		parent, p.Width, p.Height, content, resources(p.fonts), resources(p.images), &annotations)
}

// resources names each object by its number.
func resources(used map[ref]bool) string {
	var entries strings.Builder
	for _, r := range slices.Sorted(maps.Keys(used)) {
		fmt.Fprintf(&entries, "/R%d %s", int(r), r)
	}
	return entries.String()
}
