package gitconfig

import (
	"slices"
	"strings"
	"unicode"
)

// firstHarmful returns the first setting in next that is neither in current nor
// passed by harmless, or nil. Its error means that next is malformed.
func firstHarmful(current, next string, harmless func(Setting) bool) (*Setting, error) {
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
		if !kept[s] && !harmless(s) {
			return &s, nil
		}
	}
	return nil, nil
}

// Harmless reports whether the setting names no program, no file that git would
// load as code, no folder that it would write, and no way to a credential.
//
// Git and its extensions gain settings with each release. So one that is unknown here
// passes only if its name does not suggest any of those, and its value is a plain word.
func (s Setting) Harmless() bool {
	first, last := strings.IndexByte(s.Key, '.'), strings.LastIndexByte(s.Key, '.')
	section, name, key := s.Key[:first], s.Key[last+1:], s.Key
	subsection := ""
	if first != last {
		// Git hands a remote's name to itself as an argument, and takes it for the URL if there is none.
		if subsection, key = s.Key[first+1:last], section+".*."+name; !plainURL(subsection) {
			return false
		}
	}
	switch key {
	case "remote.*.url", "remote.*.pushurl", "remote.pushdefault", "branch.*.remote", "branch.*.pushremote",
		"submodule.*.url", "checkout.defaultremote", "lfs.url", "lfs.pushurl", "remote.*.lfsurl":
		return plainURL(s.Value)
	case "remote.*.push": // these two could make the user's next push discard commits
		return !strings.HasPrefix(s.Value, "+") && !strings.HasPrefix(s.Value, ":")
	case "remote.*.mirror":
		return s.Value == "false"
	case "extensions.refstorage": // any other value could name a place
		return s.Value == "files" || s.Value == "reftable"
	case "core.fsmonitor", "core.protecthfs", "core.protectntfs", "http.sslverify", "http.*.sslverify":
		return s.Value == "true" || s.Value == "false" && key == "core.fsmonitor"
	case "filter.*.clean", "filter.*.smudge", "filter.*.process": // as git lfs install --local writes them
		return subsection == "lfs" && slices.Contains([]string{
			"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs smudge --skip -- %f", "git-lfs filter-process", "git-lfs filter-process --skip",
		}, s.Value)
	case "commit.template", "core.excludesfile", "core.attributesfile", "blame.ignorerevsfile", "mailmap.file", "diff.orderfile",
		"core.sparsecheckoutcone", "core.commentchar", "core.quotepath", "core.longpaths", "core.filemode", "extensions.worktreeconfig",
		"diff.wordregex", "diff.*.wordregex", "diff.*.xfuncname", "diff.srcprefix", "diff.dstprefix", "merge.*.name",
		"format.pretty", "format.subjectprefix", "submodule.active", "submodule.*.branch", "notes.displayref",
		"remote.*.fetch", "lfs.fetchinclude", "lfs.fetchexclude",
		"http.postbuffer", "http.version", "http.lowspeedlimit", "http.lowspeedtime", "gpg.format":
		return true
	}
	switch section {
	case "user", "author", "committer", "branch", "color", "pretty", "log", "status", "advice", "tag", "grep", "url":
		return name != "mergeoptions" || isWords(s.Value)
	case "alias":
		return subsection == "" && isPlainAlias(s.Value)
	case "include", "includeif", "credential", "http", "protocol", "gpg", "pager", "hook", "sendemail", "imap", "instaweb", "man", "web":
		return false
	case "gitflow":
		return subsection == "branch" || subsection == "prefix"
	}
	return !suggestsCode(name) && isWords(s.Value) && !strings.Contains(s.Value, " ")
}

// suggestsCode goes by how the names of settings end when they hold a program or a place.
func suggestsCode(name string) bool {
	return slices.ContainsFunc(strings.Fields(`
		cmd command program editor pager viewer browser helper agent tool driver askpass proxy vcs hook hooks shell script exec args
		external textconv filter clean smudge process fsmonitor uploadpack receivepack uploadarchive
		instructionformat path dir directory folder file worktree storage template target`,
	), func(end string) bool { return strings.HasSuffix(name, end) && name != "partialclonefilter" })
}

// isWords reports whether text holds nothing with which to name a file, or to steer a shell.
func isWords(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" -_.,:=+@", r)
	})
}

// isPlainAlias accepts an alias for a command that has no option to run a program.
func isPlainAlias(value string) bool {
	command, _, _ := strings.Cut(value, " ")
	writesAnywhere := strings.Contains(strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(value), "--ou") // --output
	return !writesAnywhere && slices.Contains(strings.Fields(
		"add blame branch checkout cherry-pick commit diff log reflog reset restore shortlog show stash status switch tag"), command)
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
