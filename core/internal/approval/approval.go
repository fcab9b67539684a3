// Package approval keeps one-shot grants in the state folder, so that they hold across servers:
// confirmation tokens, which the caller gets, and approvals, which only a person gives.
//
// Each is bound to a call, named by a digest of everything that decides what the call does.
package approval

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/printable"
)

// How long each kind of grant lasts.
const (
	TokenLife    = 5 * time.Minute
	RequestLife  = time.Hour
	ApprovalLife = 10 * time.Minute
)

// A caller in a loop must not grow the file without end. The oldest entries make way.
const (
	maxTokens   = 1000
	maxRequests = 100
)

// ErrUnknown says that an id was never given out, has been used or has expired.
var ErrUnknown = errors.New("no such request; it may have been used or have expired")

// Request is a call that waits for a person, or has their approval.
type Request struct {
	ID   string `json:"id"`
	Call string `json:"call"`
	Tool string `json:"tool"`
	// What shows the person the call, and Reason says why it needs them. Both are untrusted text.
	What     string    `json:"what"`
	Reason   string    `json:"reason"`
	Asked    time.Time `json:"asked"`
	Expires  time.Time `json:"expires"`
	Approved bool      `json:"approved"`
}

// String shows the request to a person, whole, and with nothing in it that controls a terminal.
func (r Request) String() string {
	return fmt.Sprintf("%s  %s, asked at %s: %s\n%s", r.ID, printable.Line(r.Tool), r.Asked.Local().Format(time.TimeOnly),
		printable.Line(r.Reason), printable.Block(r.What, "  | "))
}

type token struct {
	Token   string    `json:"token"`
	Call    string    `json:"call"`
	Expires time.Time `json:"expires"`
}

// Issue returns a new token for the call.
func (s *Store) Issue(call string) (string, error) {
	secret := rand.Text()
	if err := s.Restore(secret, call); err != nil {
		return "", err
	}
	return secret, nil
}

// Restore makes a token good again, for a call that redeemed it and then did not run.
func (s *Store) Restore(secret, call string) error {
	return s.update(func(g *grants) error {
		g.Tokens = appendBounded(g.Tokens, token{secret, call, s.now().Add(TokenLife)}, maxTokens)
		return nil
	})
}

// Redeem uses up the token if it was issued for this call. Of many racing callers, one gets true.
func (s *Store) Redeem(secret, call string) bool {
	return s.update(func(g *grants) error {
		return remove(&g.Tokens, func(t token) bool { return t.Token == secret && t.Call == call })
	}) == nil
}

// Request asks for a person's approval and returns its id. Asking again gives the same id.
func (s *Store) Request(call, tool, what, reason string) (id string, err error) {
	err = s.update(func(g *grants) error {
		if i := slices.IndexFunc(g.Requests, func(r Request) bool { return r.Call == call }); i >= 0 {
			id = g.Requests[i].ID
			return nil
		}
		id = strings.ToLower(rand.Text()[:10])
		now := s.now()
		request := Request{ID: id, Call: call, Tool: tool, What: what, Reason: reason, Asked: now, Expires: now.Add(RequestLife)}
		g.Requests = appendBounded(g.Requests, request, maxRequests)
		return nil
	})
	return id, err
}

// Take uses up the approval of this call, if it has one. Of many racing callers, one gets true.
func (s *Store) Take(call string) bool {
	return s.update(func(g *grants) error {
		return remove(&g.Requests, func(r Request) bool { return r.Approved && r.Call == call })
	}) == nil
}

// Pending lists the requests that wait for a person, oldest first.
func (s *Store) Pending() ([]Request, error) {
	g, err := s.read()
	return slices.DeleteFunc(g.Requests, func(r Request) bool { return r.Approved }), err
}

// Approve lets the request's call run once. Approving it again before then changes nothing.
func (s *Store) Approve(id string) (Request, error) {
	return s.decide(id, func(g *grants, i int) {
		if r := &g.Requests[i]; !r.Approved {
			r.Approved, r.Expires = true, s.now().Add(ApprovalLife)
		}
	})
}

// Deny drops a request, or withdraws an approval that has not been used.
func (s *Store) Deny(id string) (Request, error) {
	return s.decide(id, func(g *grants, i int) { g.Requests = slices.Delete(g.Requests, i, i+1) })
}

func (s *Store) decide(id string, apply func(g *grants, i int)) (asked Request, err error) {
	err = s.update(func(g *grants) error {
		i := slices.IndexFunc(g.Requests, func(r Request) bool { return r.ID == id })
		if i < 0 {
			return fmt.Errorf("%q: %w", id, ErrUnknown)
		}
		asked = g.Requests[i]
		apply(g, i)
		return nil
	})
	return asked, err
}

func appendBounded[T any](list []T, item T, limit int) []T {
	return append(list[max(0, len(list)+1-limit):], item)
}

func remove[T any](list *[]T, match func(T) bool) error {
	i := slices.IndexFunc(*list, match)
	if i < 0 {
		return ErrUnknown
	}
	*list = slices.Delete(*list, i, i+1)
	return nil
}
