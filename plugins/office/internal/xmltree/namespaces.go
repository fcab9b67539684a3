package xmltree

import "strings"

const unknownPrefix = "?"

// conventionalPrefix names a namespace as Office does. A strict namespace and
// its transitional twin get the same prefix.
func conventionalPrefix(uri string) string {
	if name, ok := strings.CutPrefix(uri, "http://schemas.openxmlformats.org/"); ok {
		uri = strings.Replace(name, "/2006", "", 1)
	} else if name, ok := strings.CutPrefix(uri, "http://purl.oclc.org/ooxml/"); ok {
		uri = name
	} else if name, ok := strings.CutPrefix(uri, "http://schemas.microsoft.com/office/"); ok {
		uri = "ms/" + name
	} else if name, ok := strings.CutPrefix(uri, "urn:oasis:names:tc:opendocument:xmlns:"); ok {
		name, _, _ = strings.Cut(name, ":")
		return name // such as "text", "table" or "drawing"
	}
	if strings.HasPrefix(uri, "ms/drawing/") && strings.HasSuffix(uri, "/chartex") {
		return "cx" // Each new kind of chart has a dated namespace of its own.
	}
	if prefix, ok := prefixes[uri]; ok {
		return prefix
	}
	return unknownPrefix
}

var prefixes = map[string]string{
	"markup-compatibility":            "mc",
	"package/content-types":           "ct",
	"package/relationships":           "rel",
	"officeDocument/relationships":    "r",
	"officeDocument/math":             "m",
	"wordprocessingml/main":           "w",
	"spreadsheetml/main":              "x",
	"presentationml/main":             "p",
	"drawingml/main":                  "a",
	"drawingml/chart":                 "c",
	"drawingml/diagram":               "dgm",
	"drawingml/picture":               "pic",
	"drawingml/spreadsheetDrawing":    "xdr",
	"drawingml/wordprocessingDrawing": "wp",

	"ms/word/2010/wordml":                "w14",
	"ms/word/2010/wordprocessingCanvas":  "wpc",
	"ms/word/2010/wordprocessingDrawing": "wp14",
	"ms/word/2010/wordprocessingGroup":   "wpg",
	"ms/word/2010/wordprocessingShape":   "wps",
	"ms/drawing/2010/main":               "a14",
	"ms/drawing/2008/diagram":            "dsp",
	"ms/spreadsheetml/2009/9/main":       "x14",
	"ms/excel/2006/main":                 "xm",
	"ms/powerpoint/2018/8/main":          "p188",

	"urn:schemas-microsoft-com:vml":           "v",
	"urn:schemas-microsoft-com:office:office": "o",
}
