package settings

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/paddock-mcp/paddock/core/internal/approval"
	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/settings/scope"
)

// serverID names this process in its timed grants, which outlast a reload.
var serverID = sync.OnceValue(rand.Text)

// widened is the scope for the grants that were last in force. Plugins are
// started again whenever the scope is another, so it is made only once.
type widened struct {
	mu          sync.Mutex
	ids         []string
	base, scope *scope.Scope
}

// Grants lists the grants that are in force for this server.
func (s *Settings) Grants() []approval.Grant { return s.grants.InForce() }

// Give widens this server's fence for a time. id is that of the approval, if any.
func (s *Settings) Give(id string, access fence.Access, why string, length time.Duration) (approval.Grant, error) {
	if id == "" {
		id = approval.NewID()
	}
	now := time.Now()
	grant := approval.Grant{ID: id, Access: access, Why: why, Given: now, Server: serverID(), Expires: now.Add(length)}
	return grant, approval.Open(s.Config.StateDir).Give(grant)
}

// CallScope is [Settings.Scope], widened by the grants that are in force now.
func (s *Settings) CallScope(ctx context.Context) (*scope.Scope, error) {
	base, err := s.Scope(ctx)
	if err != nil {
		return nil, err
	}
	base = base.Current()
	w := &s.widened
	w.mu.Lock()
	defer w.mu.Unlock()
	var ids []string
	var access []fence.Access
	for _, grant := range s.Grants() {
		ids, access = append(ids, grant.ID), append(access, grant.Access)
	}
	if w.base != base || !slices.Equal(ids, w.ids) {
		w.base, w.ids, w.scope = base, ids, base.Widen(access)
	}
	return w.scope, nil
}
