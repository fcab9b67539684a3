package sdk

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Format teaches read_file, grep, write_file and edit_file a kind of file. Any of its
// functions may be nil. They only read: the bytes that they return are written
// by the tool that was called.
type Format struct {
	Name string
	// Extensions are in lower case, with the dot: ".epub". Files match in any case.
	Extensions []string
	// Read returns part of a file as text, usually Markdown.
	Read func(context.Context, *Call, ReadRequest) (Excerpt, error)
	// Write returns the bytes of a new file.
	Write func(context.Context, *Call, WriteRequest) ([]byte, error)
	// Edit returns the bytes of a file with its text changed. A replacement that
	// matches nowhere is [NotFound]; one that matches several times and is not
	// for all is [Conflict].
	Edit func(context.Context, *Call, EditRequest) (Edited, error)

	// TakesTemplates says that Write heeds [WriteRequest.Template], and TracksChanges
	// that Read heeds [ReadRequest.ShowChanges] and Edit heeds [Tracking]. Paddock
	// refuses a request that asks for either of a format that does not say so.
	TakesTemplates, TracksChanges bool
	// Text says that the files are plain text, of which Read gives a view. They are
	// edited, patched and appended to as any text is, in the place of Edit, and
	// read_file shows their source if it is given an encoding.
	Text bool
}

// ReadRequest holds the arguments of read_file.
type ReadRequest struct {
	Path    string `json:"path"`
	Pages   string `json:"pages,omitempty"` // such as "3-5,9"
	Sheet   string `json:"sheet,omitempty"`
	Range   string `json:"range,omitempty"` // such as "A1:C9"
	AsImage bool   `json:"as_image,omitempty"`
	// ShowChanges asks for tracked changes as {+new+} and {-old-}, with their authors.
	ShowChanges bool `json:"show_changes,omitempty"`
	// Offset is the first line wanted, from 1. A negative one counts from the end.
	Offset int `json:"offset,omitempty"`
	// Limit is the most lines wanted. Zero means all.
	Limit int `json:"limit,omitempty"`
	// Uncounted lets Read stop once it has those lines, and give -1 for [Excerpt.Total].
	Uncounted bool `json:"uncounted,omitempty"`
}

// Excerpt is the part of a document that a [ReadRequest] asked for.
type Excerpt struct {
	Lines []string `json:"lines,omitempty"`
	First int      `json:"first"` // the number of Lines[0], from 1
	Total int      `json:"total"` // the lines in the whole document
	// Unread says what the document holds that its lines do not give, such as
	// "pages 2-3 may be scans". grep names a file that has it.
	Unread string `json:"unread,omitempty"`
	// Image answers AsImage. Lines may then hold a caption.
	Image *Image `json:"image,omitempty"`
}

// Excerpt picks the lines that r asks for out of a whole document's.
func (r ReadRequest) Excerpt(lines []string) Excerpt {
	first := max(r.Offset, 1)
	if r.Offset < 0 {
		first = max(len(lines)+r.Offset+1, 1)
	}
	rest := lines[min(first-1, len(lines)):]
	if r.Limit > 0 {
		rest = rest[:min(r.Limit, len(rest))]
	}
	return Excerpt{Lines: rest, First: first, Total: len(lines)}
}

// MaxLine is where read_file cuts a line, in characters.
const MaxLine = 2000

// WrapLines splits a document into lines, and wraps those that read_file would
// cut, at a space where there is one.
func WrapLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		for end := offsetOf(line, MaxLine); end < len(line); end = offsetOf(line, MaxLine) {
			next := end
			if space := strings.LastIndexByte(line[:end+1], ' '); space > 0 {
				end, next = space, space+1
			}
			lines, line = append(lines, line[:end]), line[next:]
		}
		lines = append(lines, line)
	}
	return lines
}

// offsetOf returns where s's first n characters end.
func offsetOf(s string, n int) int {
	if len(s) > n {
		for offset := range s {
			if n--; n < 0 {
				return offset
			}
		}
	}
	return len(s)
}

// WriteRequest holds the arguments of write_file.
type WriteRequest struct {
	// Path is where the file will go. It may not exist yet.
	Path    string `json:"path"`
	Content string `json:"content"`
	// Template, unless it is empty, is the path of a file whose look the new one gets.
	Template string `json:"template,omitempty"`
}

// EditRequest holds the arguments of edit_file.
type EditRequest struct {
	Path  string        `json:"path"`
	Edits []Replacement `json:"edits"` // in order, each on the result of the last
	Tracking
}

// Tracking says whether edits are recorded as tracked changes, and under whose name.
type Tracking struct {
	// TrackChanges is nil to do as the document is set to.
	TrackChanges *bool `json:"track_changes,omitempty"`
	// Author is empty for the format's default.
	Author string `json:"author,omitempty"`
}

// Demanded reports whether the edits must be tracked, whatever the document is set to.
func (t Tracking) Demanded() bool { return t.TrackChanges != nil && *t.TrackChanges }

// Replacement is an exact change to a document's visible text.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
}

// Edited is the outcome of an [EditRequest].
type Edited struct {
	// Data is the whole new file.
	Data []byte `json:"data"`
	// Before and After are the document's text, for the diff in the reply.
	Before string `json:"before"`
	After  string `json:"after"`
}

// HasFormat reports whether path's extension belongs to a [Format], of this
// plugin or of another. If that plugin is switched off, the three document
// methods fail with [Unsupported] and say how to switch it on.
func (c *Call) HasFormat(path string) bool {
	return slices.Contains(c.env.GetFormatExtensions(), strings.ToLower(filepath.Ext(path)))
}

// HasTextFormat is like [Call.HasFormat], for the formats that set [Format.Text].
func (c *Call) HasTextFormat(path string) bool {
	return slices.Contains(c.env.GetTextExtensions(), strings.ToLower(filepath.Ext(path)))
}

// Note adds text to the end of the reply, if the call succeeds. It is how a
// [Format], which does not word the reply, tells of something unexpected.
func (c *Call) Note(ctx context.Context, text string) error {
	_, err := wire.Ask[wire.Nothing](ctx, c, wire.OpNote, text)
	return err
}

// ReadDocument calls Read of the format that r.Path belongs to.
func (c *Call) ReadDocument(ctx context.Context, r ReadRequest) (Excerpt, error) {
	return wire.Ask[Excerpt](ctx, c, wire.OpReadDocument, r)
}

// ComposeDocument calls Write of the format that r.Path belongs to. It writes nothing.
func (c *Call) ComposeDocument(ctx context.Context, r WriteRequest) ([]byte, error) {
	return wire.Ask[[]byte](ctx, c, wire.OpWriteDocument, r)
}

// EditDocument calls Edit of the format that r.Path belongs to. It writes nothing.
func (c *Call) EditDocument(ctx context.Context, r EditRequest) (Edited, error) {
	return wire.Ask[Edited](ctx, c, wire.OpEditDocument, r)
}
