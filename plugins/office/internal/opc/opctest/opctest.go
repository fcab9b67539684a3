// Package opctest makes and checks Office packages for tests. It uses only the
// standard library's zip and XML, so that it shares no fault with the code under test.
package opctest

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

// Namespaces declares the prefixes that Word and PowerPoint use.
const Namespaces = `xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
 xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"
 xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
 xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart"
 xmlns:dgm="http://schemas.openxmlformats.org/drawingml/2006/diagram"
 xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture"
 xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing"
 xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
 xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"
 xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main"
 xmlns:cx="http://schemas.microsoft.com/office/drawing/2014/chartex"
 xmlns:dsp="http://schemas.microsoft.com/office/drawing/2008/diagram"
 xmlns:p188="http://schemas.microsoft.com/office/powerpoint/2018/8/main"
 xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"
 xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"
 xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"
 xmlns:future="urn:example:future" xmlns:r="` + relationships + `"`

// Parts is a package's content by name.
type Parts map[string]string

// Root is an element that declares [Namespaces].
func Root(name, content string) string {
	return "<" + name + " " + Namespaces + ">" + content + "</" + name + ">"
}

// Rels is a relationships part. Each link is an id, a type and a target,
// separated by spaces. A target with a colon is external.
func Rels(links ...string) string {
	out := `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	for _, link := range links {
		fields, mode := strings.Fields(link), "Internal"
		if strings.Contains(fields[2], ":") {
			mode = "External"
		}
		out += fmt.Sprintf(`<Relationship Id=%q Type="%s/%s" Target=%q TargetMode=%q/>`, fields[0], relationships, fields[1], fields[2], mode)
	}
	return out + "</Relationships>"
}

// Zip packs the parts.
func (p Parts) Zip() []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(p)) {
		part, _ := w.CreateHeader(&zip.FileHeader{Name: name}) // Writing to memory does not fail.
		_, _ = io.WriteString(part, p[name])
	}
	w.Close()
	return out.Bytes()
}

// With is a copy that also has the other parts.
func (p Parts) With(others Parts) Parts {
	all := maps.Clone(p)
	maps.Copy(all, others)
	return all
}

// Changed lists the parts that differ in another package, in order.
func (p Parts) Changed(other Parts) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.With(other))), func(name string) bool { return p[name] == other[name] })
}

// Unzip unpacks a package, and fails the test if a part is stored twice.
func Unzip(t testing.TB, data []byte) Parts {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	parts := Parts{}
	for _, f := range archive.File {
		r, err := f.Open()
		if err != nil {
			t.Fatal(err)
		}
		content, err := io.ReadAll(r)
		if _, twice := parts[f.Name]; twice || err != nil {
			t.Fatalf("%s: stored twice: %t; error: %v", f.Name, twice, err)
		}
		parts[f.Name] = string(content)
	}
	return parts
}

// Elements lists the start tags of a document. It fails on XML that is not well
// formed or that uses a prefix without declaring it.
func Elements(source string) ([]xml.StartElement, error) {
	var elements []xml.StartElement
	for decoder := xml.NewDecoder(strings.NewReader(source)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements, nil
		} else if err != nil {
			return nil, err
		}
		if e, ok := token.(xml.StartElement); ok {
			for _, a := range append([]xml.Attr{{Name: e.Name}}, e.Attr...) {
				if space := a.Name.Space; space != "" && space != "xmlns" && !strings.Contains(space, ":") {
					return nil, fmt.Errorf("the prefix %s is not declared", space)
				}
			}
			elements = append(elements, e)
		}
	}
}

// Check fails the test unless a new package has what Office demands of any: sound
// XML, a content type for each part, and a target for each relationship and r:id.
func Check(t testing.TB, data []byte) Parts {
	t.Helper()
	parts := Unzip(t, data)
	for name, content := range parts {
		isRels := strings.HasSuffix(name, ".rels")
		if types := "[Content_Types].xml"; !isRels && name != types && !strings.Contains(parts[types], `"/`+name+`"`) {
			t.Errorf("%s has no content type", name)
		}
		if !isRels && !strings.HasSuffix(name, ".xml") {
			continue
		}
		elements, err := Elements(content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		rels := parts[path.Dir(name)+"/_rels/"+path.Base(name)+".rels"]
		for _, e := range elements {
			external := slices.ContainsFunc(e.Attr, func(a xml.Attr) bool { return a.Value == "External" })
			for _, a := range e.Attr {
				if a.Name.Space == relationships && !strings.Contains(rels, `Id="`+a.Value+`"`) {
					t.Errorf("%s has no relationship %s", name, a.Value)
				}
				if isRels && !external && a.Name.Local == "Target" && parts[path.Join(name, "../..", a.Value)] == "" {
					t.Errorf("%s leads to the missing %s", name, a.Value)
				}
			}
		}
	}
	return parts
}
