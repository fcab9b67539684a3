package relay

import (
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/gitconfig"
	"github.com/paddock-mcp/paddock/core/internal/launcher/proctree"
)

// Some credentials are tied to no host: a plain http.extraHeader, and that of a helper which
// prints one token whoever asks. Git sends those wherever it is pointed, and in the fence a
// command does the pointing. So they go only to a host that cannot be the command's own.

// forges keep what they are sent from their other users.
var forges = []string{"github.com", "gitlab.com", "bitbucket.org", "dev.azure.com", "codeberg.org"}

// trusts reports whether a credential that is tied to no host may go to this one: a host that
// the user's config names, a public forge, or a program that the user runs on this machine.
func (u *user) trusts(ctx context.Context, address *url.URL) bool {
	if address.Scheme == "https" && slices.Contains(forges, address.Host) || slices.ContainsFunc(u.ever, func(s gitconfig.Setting) bool {
		named := subjectOf(s)
		return named != nil && named.Scheme == address.Scheme && named.Host == address.Host
	}) {
		return true
	}
	port, err := strconv.Atoi(address.Port())
	return err == nil && slices.Contains([]string{"127.0.0.1", "localhost"}, address.Hostname()) && proctree.ServedFromOutside(ctx, port)
}

// subjectOf gives the address in a key such as credential.ADDRESS.username, or nil.
func subjectOf(s gitconfig.Setting) *url.URL {
	_, rest, _ := strings.Cut(s.Key, ".")
	address, err := url.Parse(rest[:max(0, strings.LastIndexByte(rest, '.'))])
	if err != nil || address.Host == "" {
		return nil
	}
	return address
}

// answersAnyone reports whether the helpers have a password even for a host that cannot exist.
func (u *user) answersAnyone(ctx context.Context, repository *url.URL) bool {
	nowhere := *repository
	nowhere.Host = strings.ToLower(rand.Text()) + ".invalid"
	return u.askHelpers(ctx, &nowhere, repository.User) != nil
}
