package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxString = 8 << 10
	// maxCommand is above the limit on a command, so that padding cannot push a part of one out of the log.
	maxCommand = 128 << 10
	// maxArgs bounds all the arguments of one call, roughly.
	maxArgs  = 256 << 10
	maxDepth = 16
)

// bulkMembers hold the user's data rather than an action. Only their size and hash are logged.
var bulkMembers = []string{
	"content", "old_string", "new_string", "patch", "stdin",
	// Models send these out of habit from other servers. The call fails, but is logged all the same.
	"contents", "file_text", "old_str", "new_str", "old_text", "new_text", "oldtext", "newtext",
}

// operationMembers are bulk in an operation of edit_document, which has the member "op".
var operationMembers = []string{"at", "through", "text", "cells"}

// runMembers are run or typed. They are logged as text even if they read as JSON, or else a
// command could hide itself in a member named "content".
var runMembers = []string{"command", "args", "text"}

func digest(args any) string { return sum(encode(args)) }

func sum(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:])
}

// parseArgs reads absent arguments as {}, and reduces malformed ones to their fingerprint.
func parseArgs(raw json.RawMessage) any {
	args, ok := parseJSON(bytes.NewReader(raw))
	switch {
	case !ok && len(bytes.TrimSpace(raw)) > 0:
		return fingerprintOf(string(raw))
	case args == nil:
		return map[string]any{}
	}
	return args
}

func parseJSON(r io.Reader) (value any, ok bool) {
	decoder := json.NewDecoder(r)
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil, false
	}
	_, err := decoder.Token()
	return value, err == io.EOF
}

// fingerprint stands in the log for data that does not belong there.
type fingerprint struct {
	Chars  int    `json:"chars"`
	SHA256 string `json:"sha256"`
}

func fingerprintOf(value any) fingerprint {
	if text, ok := value.(string); ok {
		return fingerprint{utf8.RuneCountInString(text), sum([]byte(text))}
	}
	data := encode(value)
	return fingerprint{utf8.RuneCount(data), sum(data)}
}

// redact returns args as they may be logged: masked, bounded and without bulk data.
func (l *Log) redact(args any) any {
	r := redactor{log: l, room: maxArgs}
	return r.value(args, 0, false)
}

type redactor struct {
	log  *Log
	room int // bytes
}

// value redacts one value. With asText, strings are not searched for JSON.
func (r *redactor) value(value any, depth int, asText bool) any {
	r.room -= 8
	if depth > maxDepth {
		return r.fingerprint(value)
	}
	switch value := value.(type) {
	case map[string]any:
		return r.object(value, depth, asText)
	case []any:
		return r.list(value, depth, asText)
	case json.Number:
		if len(value) > maxName {
			return r.fingerprint(value)
		}
		r.room -= len(value)
	case string:
		if trimmed := strings.TrimSpace(value); !asText && trimmed != "" && strings.IndexByte(`[{"`, trimmed[0]) >= 0 {
			return r.embedded(value, depth)
		}
		if asText && len(value) <= maxCommand {
			return r.text(value, maxCommand)
		}
		return r.text(value, maxString)
	}
	return value
}

func (r *redactor) object(members map[string]any, depth int, asText bool) map[string]any {
	names := slices.Sorted(maps.Keys(members))
	if depth == 0 { // what is run has the first claim on the room
		runs := func(name string) bool { return slices.Contains(runMembers, name) }
		first := slices.DeleteFunc(slices.Clone(runMembers), func(name string) bool { _, ok := members[name]; return !ok })
		names = append(first, slices.DeleteFunc(names, runs)...)
	}
	_, isOperation := members["op"]
	out := map[string]any{}
	for i, name := range names {
		if r.room <= 0 {
			out["…"] = fmt.Sprintf("%d more", len(names)-i)
			break
		}
		switch value, key := members[name], r.text(name, maxName); {
		case value == nil:
			out[key] = nil
		case slices.Contains(bulkMembers, strings.ToLower(name)), isOperation && depth > 0 && slices.Contains(operationMembers, name):
			out[key] = r.fingerprint(value)
		case isSecretName(name):
			out[key] = masked
		default:
			out[key] = r.value(value, depth+1, asText || depth == 0 && slices.Contains(runMembers, name))
		}
	}
	return out
}

func (r *redactor) list(items []any, depth int, asText bool) []any {
	out, previous := []any{}, ""
	for i, item := range items {
		if r.room <= 0 {
			return append(out, fmt.Sprintf("… %d more", len(items)-i))
		}
		text, isText := item.(string)
		if isText {
			item = maskArgument(previous, text)
		}
		out, previous = append(out, r.value(item, depth+1, asText)), text
	}
	return out
}

// embedded redacts a string that may hold JSON, which is how some clients send lists and objects.
func (r *redactor) embedded(text string, depth int) any {
	if inner, ok := parseJSON(strings.NewReader(text)); ok {
		return string(encode(r.value(inner, depth+1, false)))
	}
	has := func(name string) bool { return strings.Contains(text, `"`+name+`"`) }
	if has("op") || slices.ContainsFunc(bulkMembers, has) {
		return r.fingerprint(text)
	}
	return r.text(text, maxString)
}

func (r *redactor) text(text string, limit int) string {
	text = r.log.excerpt(text, max(min(limit, r.room), maxName))
	r.room -= len(encode(text))
	return text
}

func (r *redactor) fingerprint(value any) fingerprint {
	r.room -= 100
	return fingerprintOf(value)
}

// excerpt masks the first limit bytes of text, and says how many it left out.
func (l *Log) excerpt(text string, limit int) string {
	if len(text) <= limit {
		return l.Mask(text)
	}
	// The cut comes after the masking, which could not know half a secret.
	const overlap = 4 << 10
	head := text[:min(len(text), limit+overlap)]
	kept := l.Mask(head)
	cut := min(limit, len(kept))
	for cut > 0 && cut < len(kept) && !utf8.RuneStart(kept[cut]) {
		cut--
	}
	return fmt.Sprintf("%s… [%d more bytes]", kept[:cut], len(kept)-cut+len(text)-len(head))
}
