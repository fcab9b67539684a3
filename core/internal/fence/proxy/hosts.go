package proxy

import (
	"net/netip"
	"strings"
)

// Hosts is the allow_hosts list: names, addresses and "*.suffix" patterns.
type Hosts []string

// Allows reports whether host, a name or an address without a port, is listed
// or is loopback. "*.example.com" covers every name below example.com, but not
// example.com itself.
func (h Hosts) Allows(host string) bool {
	host = canonical(host)
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback() || h.lists(host)
	}
	if !isName(host) {
		return false
	}
	if host == "localhost" || h.lists(host) {
		return true
	}
	for i := range len(host) {
		if host[i] == '.' && h.lists("*"+host[i:]) {
			return true
		}
	}
	return false
}

func (h Hosts) lists(entry string) bool {
	for _, e := range h {
		if canonical(e) == entry {
			return true
		}
	}
	return false
}

// canonical gives the one spelling of a host that lists are compared in.
func canonical(host string) string {
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return addr.Unmap().String()
	}
	// Only ASCII is folded: Unicode would turn the Kelvin sign into a k.
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, strings.TrimSuffix(host, "."))
}

// isName reports whether host is a plain DNS name. Anything else could be cut
// short by a resolver, and so be looked up as a name that was never judged.
func isName(host string) bool {
	for label := range strings.SplitSeq(host, ".") {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(host) <= 253
}
