package rig

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// Reply is a tool's result. Its checks end the test if they fail, and return the
// reply for the next.
type Reply struct {
	Text    string
	Images  [][]byte
	IsError bool
	Size    int // the bytes of its line of JSON

	t testing.TB
}

// Wait waits for a tool's reply.
func (p *Pending) Wait() Reply {
	p.server.t.Helper()
	var result struct {
		IsError bool
		Content []struct {
			Type, Text string
			Data       []byte
		}
	}
	size := p.Result(&result).Size
	reply := Reply{t: p.server.t, IsError: result.IsError, Size: size}
	for _, part := range result.Content {
		if reply.Text += part.Text; part.Type == "image" {
			reply.Images = append(reply.Images, part.Data)
		}
	}
	return reply
}

// Code is a failure's code, and "" for a success.
func (r Reply) Code() string {
	if code, _, _ := strings.Cut(r.Text, ":"); r.IsError {
		return code
	}
	return ""
}

// Header is a command's reply up to the blank line.
func (r Reply) Header() string {
	header, _, _ := strings.Cut(r.Text, "\n\n")
	return header
}

// Output is a command's reply after the blank line.
func (r Reply) Output() string {
	_, output, _ := strings.Cut(r.Text, "\n\n")
	return output
}

func (r Reply) check(holds bool, format string, args ...any) Reply {
	r.t.Helper()
	if !holds {
		r.t.Fatalf("want %s, got:\n%.3000s", fmt.Sprintf(format, args...), r.Text)
	}
	return r
}

// OK checks that the call succeeded.
func (r Reply) OK() Reply {
	r.t.Helper()
	return r.check(!r.IsError, "a success")
}

// Fails checks that the call failed with a code.
func (r Reply) Fails(code string) Reply {
	r.t.Helper()
	return r.check(r.Code() == code, "a failure with the code %s", code)
}

// Exits checks that a command ended with a status.
func (r Reply) Exits(status int) Reply {
	r.t.Helper()
	return r.check(!r.IsError && strings.Contains(r.Header(), fmt.Sprintf("; exit %d;", status)), "exit %d", status)
}

// Has checks that the text holds each of the parts.
func (r Reply) Has(parts ...string) Reply {
	r.t.Helper()
	for _, part := range parts {
		r.check(strings.Contains(r.Text, part), "a reply with %q", part)
	}
	return r
}

// Lacks checks that the text holds none of the parts.
func (r Reply) Lacks(parts ...string) Reply {
	r.t.Helper()
	for _, part := range parts {
		r.check(!strings.Contains(r.Text, part), "a reply without %q", part)
	}
	return r
}

// Find returns the last group of a regular expression that must match the text.
func (r Reply) Find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.Text)
	r.check(match != nil, "a match for %s", pattern)
	return match[len(match)-1]
}

// JSON decodes the text into v.
func (r Reply) JSON(v any) {
	r.t.Helper()
	err := json.Unmarshal([]byte(r.Text), v)
	r.check(err == nil, "JSON (%v)", err)
}
