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

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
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
		htmlText(out, decoded(data, mediaType))
	case mediaType == "message/rfc822" || mediaType == "multipart/related":
		htmlText(out, decoded(archivedPage(data)))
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

// htmlText writes a page's headings, list items and paragraphs.
func htmlText(out *markdown.Draft, page string) {
	var line markdown.Line
	var style markdown.Style
	block, skipping := "", false
	flush := func() {
		words := strings.Join(strings.Fields(line.Take()), " ")
		switch {
		case len(block) == 2 && block[0] == 'h' && block != "hr":
			out.Heading(int(block[1]-'0'), words)
		case block == "li":
			out.Item(0, "", words)
		default:
			out.Paragraph(words)
		}
	}
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			if !skipping && (line.Len() > 0 || strings.TrimSpace(token.Data) != "") {
				line.Add(token.Data, style)
			}
		case token.Data == "script" || token.Data == "style" || token.Data == "title":
			skipping = token.Type == html.StartTagToken
		case token.Data == "sup":
			style.Superscript = token.Type == html.StartTagToken
		case token.Data == "sub":
			style.Subscript = token.Type == html.StartTagToken
		case token.Data == "s" || token.Data == "strike" || token.Data == "del":
			style.Strike = token.Type == html.StartTagToken
		case (token.Data == "td" || token.Data == "th") && token.Type == html.StartTagToken && line.Len() > 0:
			line.Add("; ", markdown.Style{})
		case strings.Contains(" p div br hr li ul ol tr table blockquote pre h1 h2 h3 h4 h5 h6 ", " "+token.Data+" "):
			if flush(); token.Type == html.StartTagToken {
				block = token.Data
			} else {
				block = ""
			}
		}
	}
	flush()
}
