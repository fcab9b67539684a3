package xmltree

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

const (
	transitional = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
	strict       = "http://purl.oclc.org/ooxml/wordprocessingml/main"
)

func parse(t *testing.T, source string) *Node {
	t.Helper()
	root, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestNamesFollowNamespacesAndNotPrefixes(t *testing.T) {
	root := parse(t, `<doc xmlns="`+strict+`" xmlns:ns0="`+transitional+`"><p/><ns0:p/><w:p xmlns:w="urn:other"/><ns0:p xmlns:ns0="urn:other"/><ns0:p/></doc>`)
	var names []string
	for n := range root.Children() {
		names = append(names, n.Name())
	}
	if want := []string{"w:p", "w:p", "?:p", "?:p", "w:p"}; !slices.Equal(names, want) {
		t.Errorf("names = %q, want %q", names, want)
	}
}

func TestAttributes(t *testing.T) {
	n := parse(t, `<s xmlns:rel="http://purl.oclc.org/ooxml/officeDocument/relationships" rel:id="rId7" id = '256' x:note="a > b &amp; &#x43;" on="true"/>`)
	if n.Rel("id") != "rId7" || n.Int("id", 0) != 256 || n.Attr("note") != "a > b & C" || !n.Bool("on") || n.Int("note", -1) != -1 || n.Attr("rel") != "" {
		t.Errorf("misread %s", n.StartTag())
	}
}

func TestText(t *testing.T) {
	got := parse(t, "<?xml version='1.0'?><!-- <x> --><t>a&lt;&#233;<![CDATA[<&amp;>]]><!-- no -->\r\n<b>R&D</b>.</t>").Text()
	if want := "a<é<&amp;>\nR&D."; got != want {
		t.Errorf("text = %q, want %q", got, want)
	}
}

func TestBadXMLIsRefused(t *testing.T) {
	for _, source := range []string{
		"", "text", "<a>", "<a></b>", "<a></ab>", "<a/><b/>", "</a>", "<a b></a>", `<a b="></a>`, "<a><!-- </a>", "<a><", "<a><!ENTITY x></a>",
		strings.Repeat("<a>", maxDepth+1) + strings.Repeat("</a>", maxDepth+1),
	} {
		if _, err := Parse(source); err == nil {
			t.Errorf("Parse(%.40q) succeeded", source)
		}
	}
	if _, err := Parse(`<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>`); !errors.Is(err, ErrDTD) {
		t.Errorf("a DTD gave %v", err)
	}
	if _, err := Parse("<a>" + strings.Repeat("<b/>", maxElements) + "</a>"); !errors.Is(err, ErrTooLarge) {
		t.Errorf("too many elements gave %v", err)
	}
}

func TestSpliceKeepsEveryOtherByte(t *testing.T) {
	root := parse(t, "<?xml version='1.0'?>\r\n<r  a='1'><x><in/></x> <y /><z id='1' xmlns:q='urn:q'>&#65;</z></r>")
	x := root.First()
	y := x.Next()
	z := y.Next()
	got := Splice(root, append(z.Retag(z.FreshTag(), z.EndTag()),
		y.Append("1"), x.First().Replace("lost"), x.Replace("<X/>"), x.Before("2"), x.After("3"), root.Append("4"))...)
	if want := "<?xml version='1.0'?>\r\n<r  a='1'>2<X/>3 <y >1</y><z xmlns:q=\"urn:q\">&#65;</z>4</r>"; got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestEscapeRoundTrips(t *testing.T) {
	const text = "a<b>&\"c\"\r\n]]>😀"
	if got := parse(t, "<t>"+Escape(text+"\x00\x1b\uFFFF")+"</t>").Text(); got != text {
		t.Errorf("got %q, want %q", got, text)
	}
}

// FuzzParse holds the parser to the standard library's, on what both accept.
func FuzzParse(f *testing.F) {
	f.Add(`<w:a xmlns:w="` + strict + `" b='&lt;'>x<!-- c --><![CDATA[d]]><e/>&#x41;</w:a>`)
	f.Fuzz(func(t *testing.T, source string) {
		root, err := Parse(source)
		if err != nil {
			return
		}
		if Splice(root, root.Replace(root.XML())) != source {
			t.Error("offsets are wrong")
		}
		got := root.Text()
		var want strings.Builder
		for decoder := xml.NewDecoder(strings.NewReader(root.XML())); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return
			}
			if text, ok := token.(xml.CharData); ok {
				want.Write(text)
			}
		}
		if got != want.String() {
			t.Errorf("text = %q, want %q", got, want.String())
		}
	})
}
