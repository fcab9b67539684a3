package odf_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
)

func root(name, content string) string {
	declarations := ` xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink"`
	for _, pair := range strings.Fields("office:office style:style text:text table:table draw:drawing number:datastyle svg:svg-compatible presentation:presentation chart:chart form:form") {
		prefix, space, _ := strings.Cut(pair, ":")
		declarations += fmt.Sprintf(` xmlns:%s="urn:oasis:names:tc:opendocument:xmlns:%s:1.0"`, prefix, space)
	}
	return "<office:" + name + declarations + ">" + content + "</office:" + name + ">"
}

// file is a document of a kind, such as "text", with its automatic styles and its body.
func file(kind, styles, body string) opctest.Parts {
	return opctest.Parts{
		"mimetype":              "application/vnd.oasis.opendocument." + kind,
		"META-INF/manifest.xml": "<manifest/>",
		"content.xml": root("document-content",
			"<office:automatic-styles>"+styles+"</office:automatic-styles><office:body><office:"+kind+">"+body+"</office:"+kind+"></office:body>"),
	}
}

func masters(pages string) opctest.Parts {
	return opctest.Parts{"styles.xml": root("document-styles", "<office:master-styles>"+pages+"</office:master-styles>")}
}

func p(text string) string { return "<text:p>" + text + "</text:p>" }

func textStyle(name, properties string) string {
	return `<style:style style:name="` + name + `" style:family="text"><style:text-properties ` + properties + "/></style:style>"
}

func span(style, text string) string {
	return `<text:span text:style-name="` + style + `">` + text + "</text:span>"
}

func wantText(t *testing.T, kind paged.Type, parts opctest.Parts, r sdk.ReadRequest, want string) {
	t.Helper()
	lines, err := kind.Lines(parts.Zip(), r, nil)
	if got := strings.Join(lines, "\n"); err != nil || got != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}
