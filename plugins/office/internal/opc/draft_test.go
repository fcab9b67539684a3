package opc_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc/opctest"
)

func TestADraftKeepsLinksAndTypesInStepWithItsParts(t *testing.T) {
	var b opc.Builder
	for _, name := range []string{"main", "a", "only", "shared"} {
		b.AddXML("doc/"+name+".xml", "text/xml", "<"+name+"/>")
	}
	b.Relate("", "officeDocument", "doc/main.xml")
	toA := b.Relate("doc/main.xml", "x", "doc/a.xml")
	toShared := b.Relate("doc/main.xml", "x", "doc/shared.xml")
	b.Relate("doc/a.xml", "x", "doc/only.xml")
	b.Relate("doc/a.xml", "x", "doc/shared.xml")
	b.Describe(markdown.Properties{Author: "Ann", Custom: []markdown.Property{{Name: "client", Value: "Acme"}}}, time.Now())
	data, err := b.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	p, err := opc.Open(data, opc.Word)
	if err != nil {
		t.Fatal(err)
	}

	d := p.Draft()
	d.Unrelate(d.Main, toA)
	image := d.FreeName("doc/media/image%d.png")
	d.Add(image, "image/png", []byte("png"))
	ids := []string{toShared, d.Relate(d.Main, "image", image), d.Hyperlink(d.Main, "https://example.com/?a&b")}
	if again := d.Relate(d.Main, "image", image); again != ids[1] || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != 3 {
		t.Errorf("the links got the ids %v, and the second one %s the next time", ids, again)
	}
	d.Hyperlink("doc/shared.xml", "https://example.org/")
	d.Describe(markdown.Properties{Title: "New"}, time.Now())
	if data, err = d.Save(); err != nil {
		t.Fatal(err)
	}
	parts := opctest.Check(t, data)
	for name, want := range map[string]bool{"doc/a.xml": false, "doc/_rels/a.xml.rels": false, "doc/only.xml": false, "docProps/custom.xml": false, "doc/shared.xml": true, image: true} {
		if _, stored := parts[name]; stored != want || strings.Contains(parts[opc.ContentTypesPart], name) != want {
			t.Errorf("%s: stored and declared should both be %v", name, want)
		}
	}
	if strings.Contains(parts["docProps/core.xml"], "Ann") || !p.Has("doc/a.xml") {
		t.Error("the template's author stayed, or the package itself changed")
	}
}
