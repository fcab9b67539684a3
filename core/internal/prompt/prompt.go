// Package prompt asks the person at the desktop whether a call may go ahead: by a
// notification with buttons on Linux, and by a dialog on macOS.
package prompt

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paddock-mcp/paddock/core/internal/platform"
	"github.com/paddock-mcp/paddock/core/internal/printable"
)

// An Answer is the label of the button that was pressed.
type Answer string

// The answers.
const (
	Unanswered Answer = ""
	Deny       Answer = "Deny"
	Allow      Answer = "Allow"
	Always     Answer = "Always"
)

// A Question is one request for approval. Reason, Lines and Why are untrusted text.
type Question struct {
	ID, Tool string
	// Reason says why a person must decide, and Lines what they decide on.
	Reason string
	Lines  []string
	// Why is the model's own account.
	Why string
	// Always offers a standing grant.
	Always bool
}

// A Desktop can show prompts.
type Desktop interface {
	// Ask shows a prompt until it is answered or ctx ends.
	Ask(ctx context.Context, q Question) Answer
	Close()
}

// Open fails if there is no desktop to ask. find gives the path of a program that
// is safe to run outside the fence.
func Open(ctx context.Context, find func(name string) (string, error)) (Desktop, error) {
	if os.Getenv("SSH_CONNECTION") != "" {
		return nil, errors.New("the person is at another machine")
	}
	if name := platform.Current().Dialogs; name != "" {
		program, err := find(name)
		return dialog{program}, err
	}
	return openNotifications(ctx)
}

// A room is how much of a request a prompt is sure to show.
type room struct{ lines, characters int }

// A page is what a prompt shows, as plain text.
type page struct {
	title, body string
	buttons     []Answer // the first is the default
}

// layOut puts the request first and the model's account last, with each on lines
// that it cannot break. A request that does not fit cannot be allowed from here:
// nobody should approve the part that they did not see.
func (q Question) layOut(fits room) page {
	lines := []string{"Asked because " + printable.Line(q.Reason) + "."}
	for _, line := range q.Lines {
		lines = append(lines, printable.Line(line))
	}
	p := page{title: "Paddock: allow " + printable.Line(q.Tool) + "?", body: strings.Join(lines, "\n"), buttons: []Answer{Deny, Allow}}
	if len(lines) > fits.lines || utf8.RuneCountInString(p.body) > fits.characters {
		p.body = "The request is too long to show here. In a terminal, read it with: paddock pending\nThen allow it with: paddock approve " + q.ID
		p.buttons = []Answer{Deny}
		return p
	}
	if why := []rune(printable.Line(strings.Join(strings.Fields(q.Why), " "))); len(why) > 0 {
		const most = 300
		p.body += "\nThe model says: " + string(why[:min(len(why), most)])
	}
	if q.Always {
		p.buttons = append(p.buttons, Always)
	}
	return p
}

// pressed gives the answer for a label, if the page has such a button.
func (p page) pressed(label string) Answer {
	if slices.Contains(p.buttons, Answer(label)) {
		return Answer(label)
	}
	return Unanswered
}
