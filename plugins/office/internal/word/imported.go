package word

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/htmltext"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// imported reads a w:altChunk: a file that a generator left for Word to merge
// into the document when it opens. Its text cannot be edited.
func (s *story) imported(out *markdown.Draft, n *xmltree.Node) {
	part := s.Rels.ByID(n.Rel("id")).Target
	if s.Spend(int(s.Package.Size(part))); s.Err != nil || !s.Package.Has(part) {
		return
	}
	var data []byte
	if data, s.Err = s.Package.Bytes(part); s.Err != nil {
		return
	}
	switch mediaType := s.Package.ContentType(part); {
	case strings.Contains(mediaType, "html"):
		s.page(out, decoded(data, mediaType))
	case mediaType == "message/rfc822" || mediaType == "multipart/related":
		s.page(out, decoded(archivedPage(data)))
	case mediaType == "text/plain":
		out.Paragraph(strings.ReplaceAll(decoded(data, mediaType), "\r", ""))
	default:
		inner, err := opc.Open(data, opc.Word)
		if err != nil || s.doc.embedded {
			out.Paragraph(drawing.Label("imported content that cannot be read", mediaType))
			return
		}
		s.Within(inner, func(reading *drawing.Reading) {
			_, draft := readDocument(reading, s.doc.view, true)
			out.Append(draft)
		})
	}
}

func decoded(data []byte, mediaType string) string {
	if encoding, _, certain := charset.DetermineEncoding(data, mediaType); certain || !utf8.Valid(data) {
		data, _ = encoding.NewDecoder().Bytes(data) // A decoder replaces what it cannot read.
	}
	return strings.TrimPrefix(string(data), "\uFEFF")
}

// archivedPage is the first part of an MHTML file, as far as it can be read.
func archivedPage(data []byte) (page []byte, mediaType string) {
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return data, ""
	}
	header, body := message.Header, message.Body
	if _, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")); parameters["boundary"] != "" {
		if part, err := multipart.NewReader(body, parameters["boundary"]).NextRawPart(); err == nil {
			header, body = mail.Header(part.Header), part
		}
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	page, _ = io.ReadAll(body)
	return page, header.Get("Content-Type")
}

func (s *story) page(out *markdown.Draft, html string) {
	var page *markdown.Draft
	if page, s.Err = htmltext.Read(html); s.Err == nil {
		out.Append(page)
	}
}
