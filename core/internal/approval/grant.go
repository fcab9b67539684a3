package approval

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/printable"
)

// ErrOnlyOnce says that a request cannot become a standing grant.
var ErrOnlyOnce = errors.New("only request_access can be granted for good; approve this call without --always")

// A Grant is access that a person has given. It keeps the id of its request.
type Grant struct {
	ID     string       `json:"id"`
	Access fence.Access `json:"access"`
	// Why is untrusted text.
	Why   string    `json:"why"`
	Given time.Time `json:"given"`
	// A timed grant is one server's, until it expires. A standing one has neither.
	Server  string    `json:"server,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// Standing reports whether the grant is for every server, until a person ends it.
func (g Grant) Standing() bool { return g.Server == "" }

// String shows the grant to a person, on one line.
func (g Grant) String() string {
	term := "standing since " + g.Given.Local().Format(time.DateOnly)
	if !g.Standing() {
		term = "until " + g.Expires.Local().Format(time.TimeOnly)
	}
	return fmt.Sprintf("%s  %s; %s; why: %s", g.ID, g.Access, term, printable.Line(g.Why))
}

func (g Grant) expired(now time.Time) bool { return !g.Standing() && !now.Before(g.Expires) }

// Always turns a request for access into a standing grant.
func (s *Store) Always(id string) (Request, error) {
	return s.decide(id, func(c *contents, i int) error {
		r := c.Requests[i]
		if r.Access.Len() == 0 {
			return ErrOnlyOnce
		}
		c.Requests = slices.Delete(c.Requests, i, i+1)
		c.Grants = append(c.Grants, Grant{ID: r.ID, Access: r.Access, Why: r.Why, Given: s.now()})
		return nil
	})
}

// Give stores a timed grant.
func (s *Store) Give(g Grant) error {
	return s.update(func(c *contents) error {
		c.Grants = append(c.Grants, g)
		return nil
	})
}

// Revoke ends a grant.
func (s *Store) Revoke(id string) (ended Grant, err error) {
	err = s.update(func(c *contents) (err error) {
		ended, err = remove(&c.Grants, func(g Grant) bool { return g.ID == id })
		return err
	})
	return ended, err
}

// Standing lists the standing grants, oldest first.
func (s *Store) Standing() ([]Grant, error) {
	c, err := s.read()
	return slices.DeleteFunc(c.Grants, func(g Grant) bool { return !g.Standing() }), err
}

// A View is the grants as one server sees them. It is safe for concurrent use.
type View struct {
	store  *Store
	server string

	mu     sync.Mutex
	data   []byte
	grants []Grant
}

// View returns the grants of the server with this id.
func (s *Store) View(server string) *View { return &View{store: s, server: server} }

// InForce lists the standing grants and the server's own, oldest first. Every call
// asks, so the file is read each time but decoded only when it has changed. A file
// that cannot be read grants nothing.
func (v *View) InForce() []Grant {
	v.mu.Lock()
	defer v.mu.Unlock()
	if data, _ := v.store.load(); !bytes.Equal(data, v.data) {
		c, _ := v.store.decode(data)
		v.data, v.grants = data, slices.DeleteFunc(c.Grants, func(g Grant) bool { return !g.Standing() && g.Server != v.server })
	}
	now := v.store.now()
	return slices.DeleteFunc(slices.Clone(v.grants), func(g Grant) bool { return g.expired(now) })
}
