package engine

import (
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/pdf/layout"
)

// annotations lists a page's form fields, its comments, and the addresses of
// those links that its text does not spell out.
func (d *Document) annotations(page requests.Page, text []string) ([]string, error) {
	var notes []string
	hasFields := false
	err := d.eachAnnotation(page, func(a references.FPDF_ANNOTATION, kind enums.FPDF_ANNOTATION_SUBTYPE) {
		hasFields = hasFields || kind == enums.FPDF_ANNOT_SUBTYPE_WIDGET
		if note := d.note(a, kind, text); note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	})
	if err != nil || !hasFields {
		return notes, err
	}
	form, err := d.pdf.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return append(notes, "(This page has form fields that cannot be read.)"), nil //nolint:nilerr // The text is still of use.
	}
	var fields []string
	for _, f := range form.Fields {
		if f.Type != enums.FPDF_FORMFIELD_TYPE_PUSHBUTTON && f.Name != "" {
			fields = append(fields, describe(f))
		}
	}
	return append(fields, notes...), nil
}

func (d *Document) eachAnnotation(page requests.Page, visit func(references.FPDF_ANNOTATION, enums.FPDF_ANNOTATION_SUBTYPE)) error {
	count, err := d.pdf.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return err
	}
	for i := range count.Count {
		found, err := d.pdf.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: i})
		if err != nil {
			continue // The list can have holes.
		}
		kind, err := d.pdf.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: found.Annotation})
		if err != nil {
			return err
		}
		visit(found.Annotation, kind.Subtype)
		if _, err := d.pdf.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: found.Annotation}); err != nil {
			return err
		}
	}
	return nil
}

// strikes gives the boxes around the text that a reviewer has struck out.
func (d *Document) strikes(page requests.Page, upright matrix) ([]layout.Box, error) {
	var boxes []layout.Box
	err := d.eachAnnotation(page, func(a references.FPDF_ANNOTATION, kind enums.FPDF_ANNOTATION_SUBTYPE) {
		if kind != enums.FPDF_ANNOT_SUBTYPE_STRIKEOUT {
			return
		}
		var lines uint64
		for ; ; lines++ {
			found, err := d.pdf.FPDFAnnot_GetAttachmentPoints(&requests.FPDFAnnot_GetAttachmentPoints{Annotation: a, Index: lines})
			if err != nil {
				break
			}
			q := found.QuadPoints
			boxes = append(boxes, upright.point(q.X1, q.Y1).Union(upright.point(q.X2, q.Y2)).Union(upright.point(q.X3, q.Y3)))
		}
		if found, err := d.pdf.FPDFAnnot_GetRect(&requests.FPDFAnnot_GetRect{Annotation: a}); err == nil && lines == 0 {
			boxes = append(boxes, upright.box(found.Rect))
		}
	})
	return boxes, err
}

func (d *Document) note(a references.FPDF_ANNOTATION, kind enums.FPDF_ANNOTATION_SUBTYPE, text []string) string {
	switch kind { //nolint:exhaustive // Every other kind can carry a comment.
	case enums.FPDF_ANNOT_SUBTYPE_WIDGET, enums.FPDF_ANNOT_SUBTYPE_POPUP:
		return ""
	case enums.FPDF_ANNOT_SUBTYPE_LINK:
		address := d.address(a)
		_, bare, _ := strings.Cut(address, ":")
		if bare = strings.Trim(bare, "/"); slices.ContainsFunc(text, func(line string) bool { return strings.Contains(line, bare) }) || bare == "" {
			return ""
		}
		return "- Link: " + markdown.OneLine(address)
	}
	comment, label := d.entry(a, "Contents"), "- Comment"
	if author := d.entry(a, "T"); author != "" {
		label += " by " + author
	}
	if comment == "" {
		return ""
	}
	return label + ": " + comment
}

func (d *Document) entry(a references.FPDF_ANNOTATION, key string) string {
	found, err := d.pdf.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: a, Key: key})
	if err != nil {
		return ""
	}
	return strings.TrimSpace(markdown.OneLine(found.Value))
}

// address is where a link leads, if that is outside the document.
func (d *Document) address(a references.FPDF_ANNOTATION) string {
	link, err := d.pdf.FPDFAnnot_GetLink(&requests.FPDFAnnot_GetLink{Annotation: a})
	if err != nil {
		return ""
	}
	action, err := d.pdf.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: link.Link})
	if err != nil || action.Action == nil {
		return ""
	}
	uri, err := d.pdf.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: d.handle, Action: *action.Action})
	if err != nil || uri.URIPath == nil {
		return ""
	}
	return *uri.URIPath
}

// describe gives a field by the name and with the choices that edit_pdf takes.
func describe(f responses.FormField) string {
	value := strings.Join(f.Values, ", ")
	switch {
	case f.Type == enums.FPDF_FORMFIELD_TYPE_CHECKBOX:
		value = "unchecked"
		if f.IsChecked != nil && *f.IsChecked {
			value = "checked"
		}
	case value == "" && f.Value != nil:
		value = *f.Value
	}
	line := `- Field "` + f.Name + `"`
	if f.ToolTip != "" && f.ToolTip != f.Name {
		line += " (" + f.ToolTip + ")"
	}
	if value == "" {
		value = "(empty)"
	}
	line += ": " + value
	if len(f.Options) > 0 {
		line += " (choices: " + strings.Join(f.Options, " | ") + ")"
	}
	return markdown.OneLine(line)
}
