package dispatch

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/config"
	"github.com/paddock-mcp/paddock/core/internal/printable"
	"github.com/paddock-mcp/paddock/sdk"
	"github.com/paddock-mcp/paddock/sdk/host"
)

// The reserved arguments, which the dispatcher handles and no tool sees.
var (
	outsideArgument = host.Property{Name: host.ArgOutsideSandbox, Schema: &host.Schema{
		Type: "boolean", Description: "Leave the fence, if the user approves. Only for what they asked for; needs why",
	}}
	whyArgument = host.Property{Name: host.ArgWhy, Schema: &host.Schema{
		Type: "string", Description: "Reason, for the log", MaxLength: new(300.0),
	}}
	tokenArgument = host.Property{Name: host.ArgConfirmToken, Schema: &host.Schema{
		Type: "string", Description: "From a confirmation_required reply, once the user agrees",
	}}
)

type reservedValues struct {
	Outside bool   `json:"outside_sandbox"`
	Why     string `json:"why"`
	Token   string `json:"confirm_token"`
}

// reserved returns the reserved arguments that t takes.
func (t Tool) reserved(profile config.Profile) []host.Property {
	var more []host.Property
	if t.MayLeaveSandbox {
		more = append(more, outsideArgument)
	}
	if t.Effect != sdk.ReadOnly {
		more = append(more, whyArgument)
	}
	if t.Effect == sdk.Destructive && profile == config.ProfileStandard {
		more = append(more, tokenArgument)
	}
	return more
}

// readArguments coerces the request's arguments, and sets the reserved ones apart.
func (c *Call) readArguments(tool Tool) error {
	reserved := tool.reserved(c.Config.Profile)
	own, taken, err := tool.Input.CoerceWith(c.request.Arguments, reserved)
	var values reservedValues
	if err == nil {
		err = json.Unmarshal(taken, &values)
	}
	if err != nil {
		return sdk.Errorf(sdk.InvalidArgument, "%v", err)
	}
	c.Arguments, c.Outside, c.Why, c.token = own, values.Outside, strings.TrimSpace(values.Why), values.Token
	if tool.NeedsWhy && c.Why == "" {
		return sdk.Errorf(sdk.InvalidArgument, "why is required").WithHint("say in a sentence what it is for; the user reads it")
	}
	return nil
}

// reasonIn finds why in arguments that have not been validated, for the start
// record. Like readArguments, it takes a number or a boolean as its text.
func reasonIn(arguments json.RawMessage) string {
	var values struct{ Why json.RawMessage }
	_ = json.Unmarshal(arguments, &values) // what is not an object has no reason
	return textOf(values.Why)
}

// textOf returns what a JSON string holds, nothing for null, and any other value as JSON.
func textOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// unwrapped returns the object that some clients send inside a string, so that
// the log reads the arguments as the tool will.
func unwrapped(arguments json.RawMessage) json.RawMessage {
	if bytes.HasPrefix(arguments, []byte(`"`)) {
		if inner := bytes.TrimSpace([]byte(textOf(arguments))); bytes.HasPrefix(inner, []byte("{")) {
			return inner
		}
	}
	return arguments
}

// describe shows a person what the call does, an argument to a line.
func (c *Call) describe() []string {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(c.Arguments, &arguments) // they have been coerced to an object
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		lines = append(lines, name+": "+textOf(arguments[name]))
	}
	lines = append(lines, "default folder: "+c.Dir)
	if c.Outside {
		lines = append(lines, "outside_sandbox: true")
	}
	return lines
}

// withWhy joins the lines of a description, and ends it with the model's own account.
func (c *Call) withWhy(lines []string) string {
	if c.Why != "" {
		lines = append(slices.Clip(lines), "why: "+printable.Line(c.Why))
	}
	return strings.Join(lines, "\n")
}
