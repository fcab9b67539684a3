// Package approval keeps what has been allowed in the state folder, so that it holds across
// servers: confirmation tokens, which the caller gets, and approvals and grants, which only a
// person gives.
//
// A token or an approval is good for one call, named by a digest of everything that decides what
// the call does. A grant widens the fence for all calls, until it ends.
package approval

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/printable"
)

// How long each kind of entry lasts.
const (
	TokenLife    = 5 * time.Minute
	RequestLife  = time.Hour
	ApprovalLife = 10 * time.Minute
	DenialLife   = 10 * time.Minute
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
	// Access is what request_access asks for, and Why is the model's account of it.
	Access fence.Access `json:"access,omitzero"`
	Why    string       `json:"why,omitempty"`
}

// A denial keeps a request from raising a prompt again for a while.
type denial struct {
	Subject string    `json:"subject"`
	Expires time.Time `json:"expires"`
}

// subject is the same for requests that differ only in their time or their why.
func (r Request) subject() string {
	if r.Access.Len() > 0 {
		return r.Access.String()
	}
	return r.Call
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
	return s.update(func(c *contents) error {
		c.Tokens = appendBounded(c.Tokens, token{secret, call, s.now().Add(TokenLife)}, maxTokens)
		return nil
	})
}

// Redeem uses up the token if it was issued for this call. Of many racing callers, one gets true.
func (s *Store) Redeem(secret, call string) bool {
	return s.update(func(c *contents) error {
		_, err := remove(&c.Tokens, func(t token) bool { return t.Token == secret && t.Call == call })
		return err
	}) == nil
}

// NewID returns an id for a request or a grant.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Request asks for a person's approval, and returns the request with its id and
// times. Asking again gives the same one.
func (s *Store) Request(r Request) (Request, error) {
	err := s.update(func(c *contents) error {
		if i := slices.IndexFunc(c.Requests, func(stored Request) bool { return stored.Call == r.Call }); i >= 0 {
			r = c.Requests[i]
			return nil
		}
		r.ID, r.Asked, r.Approved = NewID(), s.now(), false
		r.Expires = r.Asked.Add(RequestLife)
		c.Requests = appendBounded(c.Requests, r, maxRequests)
		return nil
	})
	return r, err
}

// Take uses up the approval of this call, if it has one, and returns its id. Of many racing
// callers, one gets true.
func (s *Store) Take(call string) (id string, ok bool) {
	var taken Request
	err := s.update(func(c *contents) (err error) {
		taken, err = remove(&c.Requests, func(r Request) bool { return r.Approved && r.Call == call })
		return err
	})
	return taken.ID, err == nil
}

// Waits reports whether a request has yet to be answered.
func (s *Store) Waits(id string) bool {
	pending, _ := s.Pending() // nobody could answer in a store that cannot be read
	return slices.ContainsFunc(pending, func(r Request) bool { return r.ID == id })
}

// Denied reports whether a person has lately denied such a request, and not approved it since.
func (s *Store) Denied(r Request) bool {
	c, _ := s.read()
	return slices.ContainsFunc(c.Denials, func(d denial) bool { return d.Subject == r.subject() })
}

// Pending lists the requests that wait for a person, oldest first.
func (s *Store) Pending() ([]Request, error) {
	c, err := s.read()
	return slices.DeleteFunc(c.Requests, func(r Request) bool { return r.Approved }), err
}

// Approve lets the request's call run once. Approving it again before then changes nothing.
func (s *Store) Approve(id string) (Request, error) {
	return s.decide(id, func(c *contents, i int) error {
		if r := &c.Requests[i]; !r.Approved {
			r.Approved, r.Expires = true, s.now().Add(ApprovalLife)
		}
		return nil
	})
}

// Deny drops a request, or withdraws an approval that has not been used.
func (s *Store) Deny(id string) (Request, error) {
	return s.decide(id, func(c *contents, i int) error {
		c.Denials = appendBounded(c.Denials, denial{c.Requests[i].subject(), s.now().Add(DenialLife)}, maxRequests)
		c.Requests = slices.Delete(c.Requests, i, i+1)
		return nil
	})
}

// decide stores an answer, which takes the place of an earlier denial.
func (s *Store) decide(id string, apply func(c *contents, i int) error) (asked Request, err error) {
	err = s.update(func(c *contents) error {
		i := slices.IndexFunc(c.Requests, func(r Request) bool { return r.ID == id })
		if i < 0 {
			return fmt.Errorf("%q: %w", id, ErrUnknown)
		}
		asked = c.Requests[i]
		c.Denials = slices.DeleteFunc(c.Denials, func(d denial) bool { return d.Subject == asked.subject() })
		return apply(c, i)
	})
	return asked, err
}

func appendBounded[T any](list []T, item T, limit int) []T {
	return append(list[max(0, len(list)+1-limit):], item)
}

func remove[T any](list *[]T, match func(T) bool) (removed T, err error) {
	i := slices.IndexFunc(*list, match)
	if i < 0 {
		return removed, ErrUnknown
	}
	removed = (*list)[i]
	*list = slices.Delete(*list, i, i+1)
	return removed, nil
}
