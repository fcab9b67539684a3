// Package mail reads .eml files: the headers that a person sees, the names of the
// attachments, and the text.
package mail

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"github.com/paddock-mcp/paddock/plugins/office/internal/cache"
	"github.com/paddock-mcp/paddock/plugins/office/internal/opc"
	"github.com/paddock-mcp/paddock/plugins/office/internal/paged"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

const sourceHint = "read_file with encoding=utf-8 shows its source"

// Format is the format of .eml files. They are text, and are changed as such.
func Format(converted *cache.Cache) sdk.Format {
	return sdk.Format{
		Name:       "mail",
		Extensions: []string{".eml"},
		Text:       true,
		Read: func(ctx context.Context, c *sdk.Call, r sdk.ReadRequest) (sdk.Excerpt, error) {
			if _, err := paged.OnlyPage(r, 1); err != nil {
				return sdk.Excerpt{}, err
			}
			data, err := opc.ReadFile(ctx, c, r.Path)
			if err != nil {
				return sdk.Excerpt{}, err
			}
			lines, err := converted.Lines(data, "mail", func() ([]string, error) { return read(data) })
			excerpt := r.Excerpt(lines)
			excerpt.Unread = unread(lines)
			return excerpt, err
		},
		Write: func(_ context.Context, _ *sdk.Call, r sdk.WriteRequest) ([]byte, error) {
			source := []byte(r.Content)
			if _, ok := headed(source); !ok && len(source) > 0 {
				return nil, sdk.Errorf(sdk.Unsupported, "%s: Paddock does not compose mail, and the content is not the source of a message", r.Path).
					WithHint("start with header lines such as To: and Subject:, then an empty line and the text")
			}
			return source, nil
		},
	}
}

var (
	// preamble matches what programs save in front of the headers: a mailbox's "From " line, for one.
	preamble = regexp.MustCompile(`^\x{FEFF}?\s*(From [^:\s].*\n)?`)
	field    = regexp.MustCompile(`^[\w.-]+[ \t]*:`)
)

// headed gives a message from its first header on, or false if it starts with none.
func headed(data []byte) ([]byte, bool) {
	data = data[len(preamble.Find(data)):]
	return data, field.Match(data)
}

func read(data []byte) ([]string, error) {
	if e, size := charset.FromBOM(data); size > 0 {
		data = e.Decode(data[size:])
	}
	if !bytes.Contains(data, []byte("\n")) { // as the classic Mac OS saved it
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	source, ok := headed(data)
	switch {
	case !ok && bytes.IndexByte(data, 0) >= 0:
		return nil, sdk.Errorf(sdk.Unsupported, "the file is binary, so it is not a mail message").
			WithHint("if it is one of Outlook's .msg files, ask the user to save it as .eml; UTF-16 without a BOM needs encoding=utf-16le or utf-16be")
	case !ok:
		return sdk.WrapLines(decoded(data, "")), nil
	}
	text, err := message(source, 0)
	return sdk.WrapLines(text), err
}

func parse(source []byte) (*enmime.Part, error) {
	root, err := enmime.NewParser(
		enmime.RawContent(true), // Its own decoding garbles undeclared UTF-8, and drops damaged attachments.
		enmime.MultipartWOBoundaryAsSinglePart(true),
		enmime.SkipMalformedParts(true),
		enmime.MaxStoredPartErrors(100),
	).ReadParts(bytes.NewReader(source))
	if many, ok := errors.AsType[*enmime.TooManyPartsError](err); ok {
		return nil, sdk.Errorf(sdk.TooLarge, "the message has too many parts: %v", many)
	} else if err != nil {
		return nil, sdk.Errorf(sdk.Unsupported, "the message is damaged: %.200s", err.Error()).WithHint(sourceHint)
	}
	return root, nil
}

// message gives one message, and then those that are attached to it.
func message(source []byte, depth int) (string, error) {
	const deepest = 8
	root, err := parse(source)
	if err != nil {
		return "", err
	}
	text, err := body(root)
	if err != nil {
		return "", err
	}
	sections := []string{headers(root), damage(root), text}
	for _, p := range root.DepthMatchAll(isMessage) {
		if inner, ok := headed(content(p)); ok && depth < deepest {
			text, err := message(inner, depth+1)
			if err != nil {
				text = "(" + sdk.AsError(err).Message + ")"
			}
			sections = append(sections, "## Attached message", text)
		}
	}
	return paragraphs(sections), nil
}

// paragraphs joins the texts that are not blank.
func paragraphs(texts []string) string {
	var kept []string
	for _, text := range texts {
		if strings.TrimSpace(text) != "" {
			kept = append(kept, strings.Trim(text, "\n"))
		}
	}
	return strings.Join(kept, "\n\n")
}
