package mail

import (
	"mime"
	"slices"
	"strings"
	"unicode"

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

// size counts the letters of a text, leaving out addresses, and is 0 only if it is blank.
func size(text string) (letters int) {
	for word := range strings.FieldsSeq(text) {
		word, _, _ = strings.Cut(word, "://")
		letters = max(letters, 1)
		for _, r := range word {
			if unicode.IsLetter(r) {
				letters++
			}
		}
	}
	return letters
}

func text(p *enmime.Part) (string, error) {
	source := strings.ReplaceAll(strings.TrimPrefix(decoded(content(p), p.Charset), "\uFEFF"), "\r\n", "\n")
	if p.ContentType == htmlType {
		page, err := htmltext.Read(source)
		if err != nil {
			return "", err
		}
		return strings.Join(page.Lines(), "\n"), nil
	}
	if _, parameters, _ := mime.ParseMediaType(strings.ToLower(p.Header.Get("Content-Type"))); parameters["format"] == "flowed" {
		return unflow(source, parameters["delsp"] == "yes"), nil
	}
	return source, nil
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
