package mail

import (
	"mime"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"

	"github.com/paddock-mcp/paddock/plugins/office/internal/htmltext"
	"github.com/paddock-mcp/paddock/sdk"
)

const plainType, htmlType = "text/plain", "text/html"

// textTypes are those of the parts that a mail program shows as the message.
var textTypes = []string{"", plainType, htmlType, "text/enriched", "text/rfc822-headers", "message/delivery-status", "message/disposition-notification"}

// isText also holds for a multipart that has no parts, whose content is all there is to show.
func isText(p *enmime.Part) bool {
	isBody := p.Disposition != "attachment" && (p.FileName == "" || p.Parent == nil)
	return p.FirstChild == nil && isBody && (slices.Contains(textTypes, p.ContentType) || strings.HasPrefix(p.ContentType, "multipart/") || p.Parent == nil && strings.HasPrefix(p.ContentType, "text"))
}

func isAttachment(p *enmime.Part) bool { return p.FirstChild == nil && !isText(p) }

func isMessage(p *enmime.Part) bool {
	return p.ContentType == "message/rfc822" || p.ContentType == "message/global" || isAttachment(p) && strings.HasSuffix(strings.ToLower(p.FileName), ".eml")
}

// body gives the text of a part and of those inside it.
func body(p *enmime.Part) (string, error) {
	switch {
	case p.ContentType == "multipart/encrypted", p.Parent == nil && strings.HasSuffix(p.ContentType, "pkcs7-mime"):
		return "", sdk.Errorf(sdk.Unsupported, "the message is encrypted or sealed with S/MIME or PGP").
			WithHint("ask the user to open it in their mail program; %s, with the headers", sourceHint)
	case isText(p):
		return text(p)
	}
	var texts []string
	for c := p.FirstChild; c != nil; c = c.NextSibling {
		text, err := body(c)
		if err != nil {
			return "", err
		}
		texts = append(texts, text)
	}
	if p.ContentType == "multipart/alternative" {
		return choose(texts), nil
	}
	return paragraphs(texts), nil
}

// choose takes the first alternative, which is the plainest, unless another says
// far more. Some senders put only "see the HTML version" there.
func choose(alternatives []string) (best string) {
	for _, text := range alternatives {
		if size(text) > size(best)*3/2 {
			best = text
		}
	}
	return best
}

var notWords = regexp.MustCompile(`\w+://\S+|[^\pL\pN]+`)

func size(text string) int {
	return len(notWords.ReplaceAllString(text, "")) + min(len(strings.TrimSpace(text)), 1)
}

func text(p *enmime.Part) (string, error) {
	content := string(p.Content)
	if !utf8.ValidString(content) {
		content = decoded(p.Content)
	}
	content = strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")
	if p.ContentType == htmlType {
		page, err := htmltext.Read(content)
		if err != nil {
			return "", err
		}
		return strings.Join(page.Lines(), "\n"), nil
	}
	if _, parameters, _ := mime.ParseMediaType(strings.ToLower(p.Header.Get("Content-Type"))); parameters["format"] == "flowed" {
		return unflow(content, parameters["delsp"] == "yes"), nil
	}
	return content, nil
}

// unflow joins the lines of a paragraph, which RFC 3676 ends with a space. The
// sender may have added that space, and may have put one in front of any line.
func unflow(text string, spaceAdded bool) string {
	var (
		out    strings.Builder
		open   bool
		quotes string // of the open paragraph
	)
	for line := range strings.SplitSeq(text, "\n") {
		words := strings.TrimLeft(line, ">")
		depth := line[:len(line)-len(words)]
		if words = strings.TrimPrefix(words, " "); !open || depth != quotes || words == "-- " {
			out.WriteString("\n" + depth + " "[:min(len(depth), 1)])
		}
		if quotes, open = depth, strings.HasSuffix(words, " ") && words != "-- "; open && spaceAdded {
			words = words[:len(words)-1]
		}
		out.WriteString(words)
	}
	return out.String()
}
