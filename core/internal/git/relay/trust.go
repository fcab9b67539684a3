package relay

import (
	"context"
	"crypto/rand"
	"net"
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

// trusts reports whether a credential that is tied to no host may go to this one: a host that the
// user's config has a credential or an address for, a public forge, or the user's own local server.
func (u *user) trusts(address *url.URL) bool {
	if host := address.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() { // where a command could listen
		port, err := strconv.Atoi(address.Port())
		return err == nil && host == "127.0.0.1" && proctree.ServedFromOutside(port)
	}
	return address.Scheme == "https" && slices.Contains(forges, address.Host) || slices.ContainsFunc(u.ever, func(s gitconfig.Setting) bool {
		section, _, _ := strings.Cut(s.Key, ".")
		named := subjectOf(s)
		return (section == "credential" || section == "url") && named != nil && named.Scheme == address.Scheme && named.Host == address.Host
	})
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

// nowhere is the repository's address on a host that cannot exist.
func nowhere(repository *url.URL) *url.URL {
	address := *repository
	address.Host = strings.ToLower(rand.Text()) + ".invalid"
	return &address
}

// sendsAnyone reports whether any other host would get this http.extraHeader too.
func (u *user) sendsAnyone(ctx context.Context, repository *url.URL, header string) bool {
	return u.webSettings(ctx, nowhere(repository))[extraHeader] == header
}

// givesAnyone reports whether the helpers have this login for any other host too, or a new one each time.
func (u *user) givesAnyone(ctx context.Context, repository *url.URL, login *url.Userinfo) bool {
	ask := func() string {
		password, _ := u.askHelpers(ctx, nowhere(repository), repository.User).Password()
		return password
	}
	password, _ := login.Password()
	other := ask()
	return other != "" && (other == password || other != ask())
}
