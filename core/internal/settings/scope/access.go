package scope

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/fence"
	"github.com/paddock-mcp/paddock/core/internal/policy"
)

// Widen returns the scope with what a person has granted, less all that the
// settings now keep from being offered. With no grants it returns s itself.
func (s *Scope) Widen(grants []fence.Access) *Scope {
	var all fence.Access
	wide := *s
	for _, grant := range grants {
		if grant, _ = s.Offers(grant); grant.Len() == 0 {
			continue
		}
		all = all.With(grant)
		wide.narrower = append(slices.Clip(wide.narrower), wide.Fingerprint)
		wide.Fingerprint = digest(fmt.Sprintf("%q", grant.Lines())) + grantSeparator + wide.Fingerprint
	}
	if all.Len() == 0 {
		return s
	}
	paths := s.pathsWith(all)
	wide.Files, wide.Commands = paths, paths // only --dir sets them apart, and it offers nothing
	wide.Rules = s.rules(paths)
	if len(s.copies) > 0 { // a file that is granted serves as it is
		wide.copies = wide.copiesForPrograms()
	}
	for _, name := range all.Env {
		if value := cmp.Or(s.unhidden.Get(name), s.server.Get(name)); value != "" && s.env.Get(name) == "" {
			wide.env = wide.env.With(name + "=" + value)
		}
	}
	for _, target := range all.Connect {
		switch {
		case filepath.IsAbs(target):
			wide.grantedSockets = append(wide.grantedSockets, target)
		case wide.offline:
			wide.offline, wide.hosts = false, []string{target}
		case len(wide.hosts) > 0: // with none, every host is open already
			wide.hosts = append(slices.Clip(wide.hosts), target)
		}
	}
	return &wide
}

// pathsWith returns the commands' path rules with more access.
func (s *Scope) pathsWith(more fence.Access) *policy.Paths {
	spec := s.Commands.Spec()
	if len(more.Read)+len(more.Write) > 0 {
		spec.Granted = policy.Granted{
			Read: slices.Concat(spec.Granted.Read, more.Read), Write: slices.Concat(spec.Granted.Write, more.Write), Reserved: s.reserved,
		}
	}
	return policy.Compile(spec)
}

// A fingerprint is one digest for each grant, and then that of the settings.
const grantSeparator = "+"

// FingerprintIncludes reports whether a process that started under the fingerprint started can do
// no more than one that starts under now: the settings are the same, and each of
// its grants is still in force.
func FingerprintIncludes(current, started string) bool {
	have, had := strings.Split(current, grantSeparator), strings.Split(started, grantSeparator)
	return have[len(have)-1] == had[len(had)-1] && !slices.ContainsFunc(had, func(part string) bool { return !slices.Contains(have, part) })
}

// socketRecord is where commands under a fingerprint note the sockets that they bind.
func (s *Scope) socketRecord(fingerprint string) string {
	if strings.Contains(fingerprint, grantSeparator) { // it may be too long for a name
		fingerprint = digest(fingerprint)
	}
	return filepath.Join(s.stateDir, "sockets", fingerprint)
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
