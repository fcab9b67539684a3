package sdk

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/paddock-mcp/paddock/sdk/internal/schema"
	"github.com/paddock-mcp/paddock/sdk/internal/wire"
)

// Effect says what a tool may do. The user's profile acts on it. The zero value
// is not valid.
type Effect int

const (
	// ReadOnly tools change nothing. Paddock refuses a change that one asks for.
	ReadOnly Effect = iota + 1
	// Additive tools change things, but lose nothing that was there.
	Additive
	// Destructive tools may overwrite or delete.
	Destructive
)

func (e Effect) String() string {
	switch e {
	case ReadOnly:
		return "read-only"
	case Additive:
		return "additive"
	case Destructive:
		return "destructive"
	}
	return "undeclared"
}

// Tool is something that a model can call. Make one with [NewTool].
type Tool struct {
	spec *wire.Tool
	run  func(ctx context.Context, c *Call, arguments []byte) (Result, error)
	err  error // why the input type has no schema
}

// NewTool returns a tool that calls handler, possibly many times at once. The
// model reads doc. A mistake in any argument is reported by [Main].
//
// In is a struct whose fields are the tool's arguments: strings, numbers,
// booleans, and slices and structs of them. Its tags make the schema:
//
//	json:"name"            the argument's name
//	json:"name,omitempty"  it is optional, as is a pointer and one with a default
//	jsonschema:"…"         its description, which is required
//	default:"400"          its value when absent
//	min:"1" max:"2000"     bounds on a number, a string's length or a list's
//	enum:"on,off"          the values of a string
//	pattern:"^[a-z]+$"     a regular expression for a string
//
// Paddock enforces all of these before the handler runs. The names why,
// confirm_token and outside_sandbox are reserved. Arguments named content,
// old_string, new_string, patch and stdin are logged only as digests, and
// content also accepts a JSON object or array, which arrives as its text.
//
// Out becomes the reply: a string as it is, a [Result] as it says, and anything
// else as JSON. An error reaches the model as described at [Error]. A panic
// fails that one call.
func NewTool[In, Out any](name, doc string, effect Effect, handler func(context.Context, *Call, In) (Out, error), options ...ToolOption) Tool {
	t := Tool{spec: &wire.Tool{Name: name, Title: titleOf(name), Doc: doc, Effect: wire.Effect(effect)}}
	for _, option := range options {
		option.apply(t.spec)
	}
	input, err := schema.For[In]()
	if err == nil {
		t.spec.InputSchema, err = json.Marshal(input)
	}
	t.err = err
	t.run = func(ctx context.Context, c *Call, arguments []byte) (Result, error) {
		in, err := wire.Decode[In](arguments)
		if err != nil {
			return Result{}, Errorf(InvalidArgument, "%v", err)
		}
		out, err := handler(ctx, c, in)
		if AsError(err) != nil {
			return Result{}, err
		}
		return ResultOf(out)
	}
	return t
}

// titleOf turns read_file into "Read file".
func titleOf(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
}

// A ToolOption is an optional argument of [NewTool].
type ToolOption struct{ apply func(*wire.Tool) }

// Title sets the name that people see. The default is made from the tool's name.
func Title(title string) ToolOption {
	return ToolOption{func(t *wire.Tool) { t.Title = title }}
}

// OpenWorld tells clients that the tool may reach beyond this machine.
func OpenWorld() ToolOption {
	return ToolOption{func(t *wire.Tool) { t.OpenWorld = true }}
}

// Unlisted marks a tool kept for older prompts and scripts. It can always be
// called, but is listed only when the user sets list_compat_tools.
func Unlisted() ToolOption {
	return ToolOption{func(t *wire.Tool) { t.Unlisted = true }}
}

// Unhurried lets a call last as long as the longest command may. Other calls
// end a few seconds after [Limits].Wait, since clients give up on them.
func Unhurried() ToolOption {
	return ToolOption{func(t *wire.Tool) { t.Unhurried = true }}
}

// MayLeaveSandbox gives the tool the argument outside_sandbox. Paddock requires
// a reason for it and applies the user's policy; the handler learns the outcome
// from [Call.OutsideSandbox]. The plugin must need Unsandboxed.
func MayLeaveSandbox() ToolOption {
	return ToolOption{func(t *wire.Tool) { t.MayLeaveSandbox = true }}
}

// Result is a reply, for handlers that need more than a string.
type Result struct {
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
	// Fitted says that Text must not be cut at [Limits].MaxOutputChars, because
	// the tool has applied that limit in its own way or because Text is JSON. No
	// reply may pass 1 MB in any case.
	Fitted bool `json:"fitted,omitempty"`
	// Failure marks the call as failed while leaving Text as it is. It is for a
	// tool whose failures have a fixed shape; others return an error.
	Failure Code `json:"failure,omitempty"`
}

// Image is a picture in a reply. A reply has room for about 700 KB of them.
type Image struct {
	MIME string `json:"mime"` // image/png, image/jpeg, image/gif or image/webp
	Data []byte `json:"data"`
}

// ResultOf returns the reply that a handler's output becomes.
func ResultOf[Out any](out Out) (Result, error) {
	if result, ok := any(out).(Result); ok {
		return result, nil
	}
	if value := reflect.ValueOf(out); value.Kind() == reflect.String {
		return Result{Text: value.String()}, nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(out); err != nil {
		return Result{}, err
	}
	return Result{Text: strings.TrimSuffix(text.String(), "\n"), Fitted: true}, nil
}
