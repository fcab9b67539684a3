package engine

import (
	"math"
	"slices"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/layout"
)

// A matrix maps points as in ISO 32000-1, 8.3.4.
type matrix struct{ a, b, c, d, e, f float64 }

func matrixOf(m structs.FPDF_FS_MATRIX) matrix {
	return matrix{float64(m.A), float64(m.B), float64(m.C), float64(m.D), float64(m.E), float64(m.F)}
}

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f
}

func (m matrix) then(n matrix) matrix {
	e, f := n.apply(m.e, m.f)
	return matrix{m.a*n.a + m.b*n.c, m.a*n.b + m.b*n.d, m.c*n.a + m.d*n.c, m.c*n.b + m.d*n.d, e, f}
}

func (m matrix) point(x, y float32) layout.Box {
	left, bottom := m.apply(float64(x), float64(y))
	return layout.Box{Left: left, Right: left, Bottom: bottom, Top: bottom}
}

func (m matrix) box(r structs.FPDF_FS_RECTF) layout.Box {
	return m.point(r.Left, r.Bottom).Union(m.point(r.Right, r.Top))
}

// maxShapes bounds the objects and the parts of paths that are looked at on one page.
// A page with more is a map or a chart.
const maxShapes = 50_000

// A tracer collects the straight lines of a page. It passes over what it cannot
// read, since the text is of use without them.
type tracer struct {
	*Document
	limit int // for the document's count of handles
	found []layout.Box
}

// lines gives the boxes around the lines that a page draws across and down.
func (d *Document) lines(page requests.Page, upright matrix) []layout.Box {
	t := tracer{Document: d, limit: d.handles + maxShapes}
	count, err := d.pdf.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	for i := 0; err == nil && i < count.Count && t.spend(); i++ {
		if found, err := d.pdf.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: i}); err == nil {
			t.object(found.PageObject, upright)
		}
	}
	return t.found
}

func (t *tracer) spend() bool {
	t.handles++
	return t.handles < t.limit
}

func (t *tracer) object(o references.FPDF_PAGEOBJECT, outer matrix) {
	kind, err := t.pdf.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: o})
	if err != nil || kind.Type != enums.FPDF_PAGEOBJ_PATH && kind.Type != enums.FPDF_PAGEOBJ_FORM {
		return
	}
	own, err := t.pdf.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: o})
	if err != nil {
		return
	}
	m := matrixOf(own.Matrix).then(outer)
	if kind.Type == enums.FPDF_PAGEOBJ_PATH {
		t.found = append(t.found, t.path(o, outer, m)...)
		return
	}
	count, err := t.pdf.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: o})
	for i := 0; err == nil && i < count.Count && t.spend(); i++ {
		if found, err := t.pdf.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: o, Index: uint64(i)}); err == nil {
			t.object(found.PageObject, m)
		}
	}
}

func thickness(b layout.Box) float64 { return min(b.Right-b.Left, b.Top-b.Bottom) }

// path gives the upright sides of a path that is stroked, and the thin rectangles of one
// that is filled. A fill with any other shape is a letter or a picture, and has none.
func (t *tracer) path(o references.FPDF_PAGEOBJECT, outer, m matrix) []layout.Box {
	const rectangle = 5 // segments
	mode, err := t.pdf.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: o})
	if err != nil {
		return nil
	}
	count, err := t.pdf.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: o})
	if err != nil {
		return nil
	}
	var parts []layout.Box
	if b, err := t.pdf.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: o}); err == nil && count.Count <= rectangle {
		box := outer.point(b.Left, b.Bottom).Union(outer.point(b.Right, b.Top))
		if thickness(box) <= layout.MaxRuleWidth {
			return []layout.Box{box}
		} else if !mode.Stroke {
			return nil
		}
	}
	if mode.Stroke {
		width, err := t.pdf.FPDFPageObj_GetStrokeWidth(&requests.FPDFPageObj_GetStrokeWidth{PageObject: o})
		if err != nil || float64(width.StrokeWidth)*math.Hypot(m.a, m.b) > layout.MaxRuleWidth {
			return nil
		}
	}
	var last layout.Box
	shortest := 0.0
	for i := 0; i < count.Count && t.spend(); i++ {
		point, kind := t.segment(o, i, m)
		side := last.Union(point)
		straight := kind == enums.FPDF_SEGMENT_LINETO && thickness(side) < 1
		switch last = point; {
		case mode.Stroke && straight:
			parts = append(parts, side)
		case mode.Stroke && kind != enums.FPDF_SEGMENT_MOVETO:
			shortest = 20 // This may be a box with round corners, or the outline of a letter.
		case mode.Stroke:
		case kind == enums.FPDF_SEGMENT_MOVETO:
			parts = append(parts, point)
		case straight && len(parts) > 0:
			parts[len(parts)-1] = parts[len(parts)-1].Union(point)
		default:
			return nil
		}
	}
	return slices.DeleteFunc(parts, func(b layout.Box) bool {
		return thickness(b) > layout.MaxRuleWidth || max(b.Right-b.Left, b.Top-b.Bottom) < shortest
	})
}

func (t *tracer) segment(o references.FPDF_PAGEOBJECT, i int, m matrix) (layout.Box, enums.FPDF_SEGMENT) {
	found, err := t.pdf.FPDFPath_GetPathSegment(&requests.FPDFPath_GetPathSegment{PageObject: o, Index: i})
	if err != nil {
		return layout.Box{}, enums.FPDF_SEGMENT_UNKNOWN
	}
	end, err := t.pdf.FPDFPathSegment_GetPoint(&requests.FPDFPathSegment_GetPoint{PathSegment: found.PathSegment})
	if err != nil {
		return layout.Box{}, enums.FPDF_SEGMENT_UNKNOWN
	}
	kind, err := t.pdf.FPDFPathSegment_GetType(&requests.FPDFPathSegment_GetType{PathSegment: found.PathSegment})
	if err != nil {
		return layout.Box{}, enums.FPDF_SEGMENT_UNKNOWN
	}
	return m.point(end.X, end.Y), kind.Type
}
