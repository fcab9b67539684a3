package tools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/files/internal/edit"
	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/charset"
)

type editArgs struct {
	Path     string        `json:"path" jsonschema:"File"`
	Old      *string       `json:"old_string" jsonschema:"Exact text, without line numbers; must occur once"`
	New      *string       `json:"new_string" jsonschema:"Replacement"`
	All      bool          `json:"replace_all,omitempty" jsonschema:"Every occurrence"`
	Edits    []replacement `json:"edits,omitempty" jsonschema:"Several, in order; all or none"`
	DryRun   bool          `json:"dry_run,omitempty" jsonschema:"Only show the diff"`
	Encoding string        `json:"encoding,omitempty" jsonschema:"If guessed wrong: gbk"`

	TrackChanges *bool  `json:"track_changes" jsonschema:"As in edit_document"`
	Author       string `json:"author,omitempty" jsonschema:"Of tracked changes"`
}

type replacement struct {
	Old string `json:"old_string" jsonschema:"Text"`
	New string `json:"new_string" jsonschema:"Replacement"`
	All bool   `json:"replace_all,omitempty" jsonschema:"Every occurrence"`
}

// replacements returns the edits, in whichever of the two forms they came.
func (in editArgs) replacements() (edits, error) {
	list := edits(in.Edits)
	sent := func(s *string) bool { return s != nil && *s != "" }
	switch {
	case len(list) > 0 && (sent(in.Old) || sent(in.New) || in.All):
		return nil, sdk.Errorf(sdk.InvalidArgument, "send either edits, or old_string, new_string and replace_all, not both")
	case len(list) > 0:
	case in.Old == nil:
		return nil, sdk.Errorf(sdk.InvalidArgument, "old_string and new_string are required, or else edits")
	case in.New == nil:
		return nil, sdk.Errorf(sdk.InvalidArgument, `new_string is required; "" deletes the text`)
	default:
		list = edits{{Old: *in.Old, New: *in.New, All: in.All}}
	}
	for i, r := range list {
		if r.Old == "" {
			return nil, sdk.Errorf(sdk.InvalidArgument, "%s is empty", list.name(i)).
				WithHint("to insert, replace a neighbouring line with itself and the new text; write_file creates and appends")
		}
	}
	return list, nil
}

type edits []replacement

// name is what messages call the text that edit i looks for.
func (e edits) name(i int) string {
	if len(e) == 1 {
		return "old_string"
	}
	return fmt.Sprintf("old_string of edit %d of %d", i+1, len(e))
}

func editFile(ctx context.Context, c *sdk.Call, in editArgs) (string, error) {
	list, err := in.replacements()
	if err != nil {
		return "", err
	}
	named, err := namedEncoding(in.Encoding)
	if err != nil {
		return "", err
	}
	if !in.DryRun {
		if err := c.Lock(ctx, in.Path); err != nil {
			return "", err
		}
	}
	was, name, err := loadForEdit(ctx, c, in.Path)
	if err != nil {
		return "", err
	}
	change := sdk.Change{Kind: sdk.Overwrite, Path: name, Was: was}
	var (
		edited sdk.Edited
		format text.Format
	)
	switch tracking := (sdk.Tracking{TrackChanges: in.TrackChanges, Author: in.Author}); {
	case isOpaque(c, name):
		edited, err = list.applyToDocument(ctx, c, name, tracking)
	case tracking.Demanded():
		err = notADocument("track_changes", name)
	default:
		if err = refuseByName(name); err == nil {
			edited, format, err = list.applyToText(ctx, name, was, named)
		}
	}
	if err != nil {
		// Getting the text right is no use if the file may not be changed.
		if refusal := c.Check(ctx, change); errors.Is(refusal, sdk.Refused) {
			return "", refusal
		}
		return "", err
	}
	if change.Data = edited.Data; bytes.Equal(change.Data, was) {
		return name + " is unchanged: the new text is the same as the old", nil
	}
	heading := "edited " + name
	if in.DryRun {
		heading = "dry run: would edit " + name
	}
	heading += encodingRemark(format)
	if err := commit(ctx, c, in.DryRun, change); err != nil {
		return "", err
	}
	return heading + "\n" + diff(edited.Before, edited.After, room(c)-chars(heading)), nil
}

// loadForEdit leaves the size of a document for its format to judge.
func loadForEdit(ctx context.Context, c *sdk.Call, path string) (data []byte, name string, err error) {
	data, name, err = load(ctx, c, path)
	if errors.Is(err, sdk.TooLarge) && isOpaque(c, name) {
		data, err = c.ReadFile(ctx, name)
	}
	return data, name, err
}

// commit applies changes or, in a dry run, only checks that it could.
func commit(ctx context.Context, c *sdk.Call, dryRun bool, changes ...sdk.Change) error {
	if dryRun {
		return c.Check(ctx, changes...)
	}
	return c.Apply(ctx, changes...)
}

func (e edits) applyToText(ctx context.Context, name string, data []byte, named *charset.Encoding) (sdk.Edited, text.Format, error) {
	doc, err := text.Parse(data, named)
	if err != nil {
		return sdk.Edited{}, text.Format{}, textError(name, text.Format{}, err)
	}
	before, format := doc.Text(), doc.Format()
	for i, r := range e {
		if err := ctx.Err(); err != nil {
			return sdk.Edited{}, format, err
		}
		if doc, err = edit.Apply(doc, edit.Replacement(r)); err != nil {
			return sdk.Edited{}, format, e.explain(i, name, format, err)
		}
	}
	return sdk.Edited{Data: doc.Bytes(), Before: before, After: doc.Text()}, format, nil
}

// explain words the failure of edit i in a text file.
func (e edits) explain(i int, name string, format text.Format, err error) error {
	if miss, ok := errors.AsType[*edit.MissError](err); ok {
		return e.missed(i, name+encodingRemark(format), miss.Text)
	}
	if many, ok := errors.AsType[*edit.AmbiguousError](err); ok {
		return unchanged(sdk.Errorf(sdk.Conflict, "%s is in %s %v", e.name(i), name, many).
			WithHint("add neighbouring text until it is unique, or send replace_all=true"))
	}
	return textError(name, format, err)
}

func (e edits) applyToDocument(ctx context.Context, c *sdk.Call, name string, tracking sdk.Tracking) (sdk.Edited, error) {
	request := sdk.EditRequest{Path: name, Tracking: tracking}
	for _, r := range e {
		request.Edits = append(request.Edits, sdk.Replacement(r))
	}
	edited, err := c.EditDocument(ctx, request)
	if !errors.Is(err, sdk.NotFound) {
		return edited, err
	}
	failed := sort.Search(len(e)-1, func(i int) bool {
		_, err := c.EditDocument(ctx, sdk.EditRequest{Path: name, Edits: request.Edits[:i+1], Tracking: tracking})
		return err != nil
	})
	excerpt, readErr := c.ReadDocument(ctx, sdk.ReadRequest{Path: name})
	if readErr != nil {
		return edited, err
	}
	content := strings.Join(excerpt.Lines, "\n")
	for _, r := range e[:failed] {
		content = strings.ReplaceAll(content, r.Old, r.New)
	}
	if strings.Contains(content, e[failed].Old) {
		return edited, sdk.AsError(err).
			WithHint("send only the words that a reader sees, within one paragraph, without the Markdown that read_file adds")
	}
	return edited, e.missed(failed, name, content)
}

// missed explains why edit i matches nowhere in content.
func (e edits) missed(i int, name, content string) error {
	r := e[i]
	failure := sdk.Errorf(sdk.NotFound, "%s is not in %s; nothing was changed", e.name(i), name)
	failure.Hint = "nothing in the file is close to it; look again with read_file or grep"
	if near, ok := edit.Closest(content, r.Old); ok {
		failure.Message += "\n" + near.String()
		failure.Hint = "send old_string exactly as the file has it"
	}
	switch {
	case regexp.MustCompile(`^ *\d+\t`).MatchString(r.Old):
		failure.Hint += ", without the line numbers that read_file adds"
	case len(r.New) > 10 && strings.Contains(content, r.New) && !strings.Contains(r.Old, r.New):
		failure.Hint += "; new_string is there already, so the edit may have been made"
	case i > 0:
		failure.Hint += "; each edit works on the result of those before it"
	}
	return failure
}
