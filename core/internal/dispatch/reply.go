package dispatch

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/sdk"
)

// maxReply bounds a reply's text and images as JSON. Clients drop a message
// over 1 MB, and its envelope takes a little.
const maxReply = 990_000

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// finish turns what a tool returned into the reply.
func (c *Call) finish(result sdk.Result, err error) Reply {
	if e := sdk.AsError(err); e != nil {
		if e.Code == sdk.Refused && len(c.record.Blocked) == 0 {
			c.NoteBlocked(e.Message)
		}
		masked := *e
		masked.Message, masked.Hint = c.mask(e.Message), c.settings.Secrets.Text(e.Hint)
		result = errorResult(&masked, c.Config.MaxOutputChars)
	} else {
		result.Text = c.mask(result.Text)
	}
	notes := make([]string, len(c.notes))
	for i, note := range c.notes {
		notes[i] = c.settings.Secrets.Text(note)
	}
	reply := bound(result, notes, c.Config.MaxOutputChars)
	reply.Exit = c.record.Exit
	if c.data != nil && reply.Failure == "" {
		text, _ := json.Marshal(reply.Text) // a string always encodes
		if data := c.settings.Secrets.Text(string(c.data)); len(text)+len(data) <= maxReply {
			reply.Data = json.RawMessage(data)
		}
	}
	return reply
}

// errorReply is the reply when no tool has given one.
func errorReply(e *sdk.Error, cfg *config.Config) Reply {
	return bound(errorResult(e, cfg.MaxOutputChars), nil, cfg.MaxOutputChars)
}

// errorResult words a failure. A long message is cut so that the hint survives.
func errorResult(e *sdk.Error, maxChars int) sdk.Result {
	const least = 2000 // however low the limit, a message must still name the cause
	short := *e
	short.Message = cut(e.Message, max(maxChars, least), maxReply/2)
	short.Hint = cut(e.Hint, max(maxChars, least), maxReply/4)
	return sdk.Result{Text: short.Text(), Failure: e.Code, Fitted: true}
}

// bound fits a result and the core's notes into one reply.
func bound(result sdk.Result, notes []string, maxChars int) Reply {
	reply := Reply{Failure: result.Failure}
	if reply.Failure != "" && !reply.Failure.Valid() {
		reply.Failure = sdk.Internal
	}
	room := maxReply
	for _, image := range result.Images {
		const overhead, keptForText = 64, 10_000
		// A model's provider refuses the whole conversation over a mislabelled image.
		if image.MIME = http.DetectContentType(image.Data); !slices.Contains(imageTypes, image.MIME) {
			notes = appendNew(notes, []string{"[paddock: left out an image that is not PNG, JPEG, GIF or WebP]"})
			continue
		}
		size := base64.StdEncoding.EncodedLen(len(image.Data)) + overhead
		if size > room-keptForText {
			notes = appendNew(notes, []string{"[paddock: left out an image too large for a reply]"})
			continue
		}
		room -= size
		reply.Images = append(reply.Images, image)
	}
	for _, note := range notes {
		room -= 6 * len(note)
	}
	if result.Fitted {
		maxChars = maxReply
	}
	reply.Text = withNotes(cut(result.Text, maxChars, room), notes)
	return reply
}

// cut keeps the start of text: at most maxChars characters, which take at most
// maxBytes in JSON. It says what went.
func cut(text string, maxChars, maxBytes int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= maxChars && len(text) <= maxBytes/6 {
		return text
	}
	for offset, r := range text {
		maxChars--
		if maxBytes -= encodedLen(r); maxChars < 0 || maxBytes < 0 {
			return fmt.Sprintf("%s\n[paddock: cut %d bytes at the limit of a reply (max_output_chars); ask for a smaller part]",
				text[:offset], len(text)-offset)
		}
	}
	return text
}

// encodedLen is the most bytes that encoding/json writes for r.
func encodedLen(r rune) int {
	switch {
	case strings.ContainsRune("\"\\\n\r\t", r):
		return 2
	case r < ' ' || strings.ContainsRune("<>&\u2028\u2029", r):
		return len(`\u0000`)
	}
	return utf8.RuneLen(r)
}

// withNotes puts notes after text. A JSON object stays one, and gets them as a member.
func withNotes(text string, notes []string) string {
	if len(notes) == 0 {
		return text
	}
	if members, isObject := strings.CutSuffix(text, "}"); isObject && json.Valid([]byte(text)) {
		list, _ := json.Marshal(notes) // strings always encode
		if strings.TrimSpace(members) != "{" {
			members += ","
		}
		return members + `"notes":` + string(list) + "}"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + strings.ToValidUTF8(strings.Join(notes, "\n"), "\uFFFD")
}
