package relay

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/paddock-mcp/paddock/core/internal/git/wire"
)

const lfsType = "application/vnd.git-lfs+json"

// A route is one of the few requests that git and Git LFS make of a host. No other is
// relayed, so a credential that also opens the host's API serves only git.
type route struct {
	// repository is the address without what follows, and may name a user.
	repository  *url.URL
	rest, query string
	// service is one of git's two, or "" for Git LFS.
	service string
	// sends and gets are the types of the request's body, if it has one, and of the answer's.
	sends, gets string
}

// parseRoute reads a request whose path is /SCHEME/AUTHORITY/PATH.
func parseRoute(method, escapedPath, query string) (route, error) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(escapedPath, "/"), "/")
	address, err := url.Parse(scheme + "://" + rest)
	if err != nil || scheme != "http" && scheme != "https" || address.Hostname() == "" {
		return route{}, errors.New("that is no web address")
	}
	rt, err := matchRoute(method, address.Path, query)
	if err != nil {
		return rt, err
	}
	rt.repository = &url.URL{Scheme: scheme, User: address.User, Host: address.Host, Path: strings.TrimSuffix(address.Path, rt.rest)}
	return rt, nil
}

// matchRoute fills in all but the repository.
func matchRoute(method, name, query string) (route, error) {
	// With any of these, a host might see another route.
	if path.Clean(name) != name || strings.ContainsAny(name, `;?#%\`) || strings.ContainsFunc(name, unicode.IsControl) {
		return route{}, fmt.Errorf("%.200q is no plain path", name)
	}
	for _, service := range []string{wire.UploadPack, wire.ReceivePack} {
		typed := "application/x-" + service
		switch {
		case method == http.MethodGet && strings.HasSuffix(name, "/info/refs") && query == "service="+service:
			return route{rest: "/info/refs", query: query, service: service, gets: typed + "-advertisement"}, nil
		case method == http.MethodPost && strings.HasSuffix(name, "/"+service) && query == "":
			return route{rest: "/" + service, service: service, sends: typed + "-request", gets: typed + "-result"}, nil
		}
	}
	lfs := regexp.MustCompile(`(?:/info/lfs)?(/objects/batch|/locks|/locks/verify|/locks/[\w-]+/unlock)$`).FindStringSubmatch(name)
	switch {
	case lfs != nil && method == http.MethodPost && query == "":
		return route{rest: lfs[0], sends: lfsType, gets: lfsType}, nil
	case lfs != nil && method == http.MethodGet && lfs[1] == "/locks":
		return route{rest: lfs[0], query: query, gets: lfsType}, nil
	}
	return route{}, fmt.Errorf("%s %.200s is none of git's requests", method, name)
}

// address is the request's own, with no user in it.
func (rt route) address() *url.URL {
	return &url.URL{Scheme: rt.repository.Scheme, Host: rt.repository.Host, Path: rt.repository.Path + rt.rest, RawQuery: rt.query}
}

// remote names the repository to a person.
func (rt route) remote() string {
	return (&url.URL{Scheme: rt.repository.Scheme, Host: rt.repository.Host, Path: rt.repository.Path}).String()
}

// opensFetch tells the request with which a fetch begins.
func (rt route) opensFetch() bool { return rt.service == wire.UploadPack && rt.sends == "" }
