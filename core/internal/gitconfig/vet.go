package gitconfig

import (
	"strings"
	"unicode"
)

// Vet returns the first setting in next that is neither in current nor known
// to be harmless, or nil. Its error means that next is malformed.
func Vet(current, next string) (*Setting, error) {
	settings, err := Parse(next)
	if err != nil {
		return nil, err
	}
	old, _ := Parse(current) // nothing is carried over from a malformed file
	kept := make(map[Setting]bool, len(old))
	for _, s := range old {
		kept[s] = true
	}
	for _, s := range settings {
		if !kept[s] && !s.harmless() {
			return &s, nil
		}
	}
	return nil, nil
}

// harmless reports whether the setting names no program, no file that git
// would load, and no folder that it would write.
func (s Setting) harmless() bool {
	key := s.Key
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first != last {
		// Git hands a remote's name to itself as an argument, and takes it for the URL if there is none.
		if !plainURL(key[first+1 : last]) {
			return false
		}
		key = key[:first] + ".*" + key[last:]
	}
	switch key {
	case "core.repositoryformatversion", "core.filemode", "core.bare", "core.logallrefupdates",
		"core.ignorecase", "core.precomposeunicode", "core.symlinks", "core.autocrlf", "core.eol",
		"core.safecrlf", "core.quotepath", "core.longpaths", "core.compression", "core.untrackedcache",
		"core.sparsecheckout", "core.sparsecheckoutcone", "index.sparse",
		"extensions.objectformat", "lfs.repositoryformatversion",
		"user.name", "user.email", "commit.gpgsign", "tag.gpgsign", "init.defaultbranch", "color.ui",
		"remote.*.fetch", "remote.*.push", "remote.*.tagopt", "remote.*.mirror", "remote.*.prune",
		"remote.*.promisor", "remote.*.partialclonefilter", "remote.*.gh-resolved",
		"branch.*.merge", "branch.*.rebase", "branch.*.description", "submodule.active", "submodule.*.active",
		"pull.rebase", "pull.ff", "push.default", "push.autosetupremote", "push.followtags", "fetch.prune",
		"merge.ff", "merge.conflictstyle", "rebase.autostash", "rebase.autosquash", "rerere.enabled",
		"gc.auto", "maintenance.auto", "receive.denycurrentbranch", "receive.denynonfastforwards":
		return true
	case "remote.*.url", "remote.*.pushurl", "remote.pushdefault",
		"branch.*.remote", "branch.*.pushremote", "submodule.*.url":
		return plainURL(s.Value)
	case "extensions.refstorage": // any other value could name a place
		return s.Value == "files" || s.Value == "reftable"
	}
	return first == last && key[:first] == "advice"
}

// plainURL accepts a path, a remote's name, or an address that one of git's
// own transports serves. Any other scheme names a helper program.
func plainURL(url string) bool {
	if strings.HasPrefix(url, "-") || strings.Contains(url, "://-") || strings.Contains(url, "@-") ||
		strings.ContainsFunc(url, unicode.IsControl) {
		return false
	}
	scheme, rest, _ := strings.Cut(url, ":")
	switch {
	case strings.ContainsAny(scheme, "/["):
		return true
	case strings.HasPrefix(rest, "//"):
		return scheme == "https" || scheme == "http" || scheme == "ssh" || scheme == "git" || scheme == "file"
	}
	return !strings.HasPrefix(rest, ":")
}
