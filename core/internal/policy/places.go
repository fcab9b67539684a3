package policy

import (
	"io/fs"
	"os"
	"path"
	"slices"
)

// Places are the locations that one operating system adds to the built-in
// lists. Each field is in the syntax of list.
type Places struct {
	denied, protected, caches, toolState string
	// settings are settings places besides the hidden entries of home. No survey enters them.
	settings                    string
	shared, toolchains, startup string
	// temp is always writable, besides /tmp and $TMPDIR.
	temp string
	// userCaches are the user's general cache folders, besides ~/.cache.
	userCaches string
	// system holds what any program needs in order to run, and no user's files.
	system string
	// private are globs over what raises a privacy dialog when it is entered, and
	// documents are those of their matches that hold the user's own files.
	private, documents string
}

// LinuxPlaces returns those of Linux and its desktops.
//
//nolint:misspell // these are the names that the programs use
func LinuxPlaces() Places {
	return Places{
		denied: `
			/etc/gshadow* | ~/.local/share/kwalletd | ~/.config/mozilla | ~/.librewolf | ~/.thunderbird
			~/.config/BraveSoftware | ~/.config/microsoft-edge* | ~/.config/vivaldi | ~/.config/opera
			~/snap/firefox | ~/snap/chromium | ~/.var/app/org.mozilla.firefox
			~/.var/app/com.google.Chrome | ~/.var/app/org.chromium.Chromium | ~/.var/app/com.brave.Browser
		`,
		protected: `
			~/.config/Code/User/settings.json
			~/.xprofile | ~/.xinitrc | ~/.xsession | ~/.xsessionrc | ~/.pam_environment
			~/.local/share/systemd | ~/.local/share/dbus-1 | ~/.config/plasma-workspace
			~/.local/share/gnome-shell/extensions | ~/.config/*-mimeapps.list
			~/.config/user-tmpfiles.d | ~/.local/share/user-tmpfiles.d | ~/.config/containers/systemd
			~/.local/share/thumbnailers | ~/.xinputrc | ~/.gnomerc | ~/.config/i3 | ~/.config/sway | ~/.config/hypr
		`,
		system: `
			/usr | /lib | /lib32 | /lib64 | /etc | /proc | /sys | /run/systemd/resolve
		`,
		temp: "/dev/shm",
	}
}

// MacPlaces returns those of macOS.
func MacPlaces() Places {
	return Places{
		denied: `
			~/Library/Application Support/Claude | ~/Library/Logs/Claude
			~/Library/Cookies | ~/Library/Safari | ~/Library/Containers/com.apple.Safari
			~/Library/Application Support/Google/Chrome* | ~/Library/Application Support/Chromium
			~/Library/Application Support/Firefox | ~/Library/Application Support/BraveSoftware
			~/Library/Application Support/Microsoft Edge* | ~/Library/Application Support/Arc
			~/Library/Application Support/Vivaldi | ~/Library/Application Support/com.operasoftware.Opera
		`,
		protected: `
			~/Library/Application Support/Code/User/mcp.json
			~/Library/Application Support/Code/User/settings.json
			~/Library/Application Support/iTerm2/Scripts
			~/Library/Preferences | ~/Library/Services | ~/Library/Scripts | ~/Library/Application Scripts
		`,
		caches: `
			~/Library/Caches | ~/Library/pnpm/store
		`,
		system: `
			/usr | /System/Library | /System/Cryptexes | /System/Volumes/Preboot | /Library/Apple
			/Library/Preferences | /private/etc | /private/var/db | /private/var/select | /opt/homebrew
		`,
		toolState: `
			~/Library/Application Support/go/telemetry | ~/Library/Developer/Xcode/DerivedData | ~/Library/Logs
			~/Library/org.swift.swiftpm | ~/.swiftpm | ~/Library/Application Support/virtualenv
		`,
		settings:   "~/Library",
		shared:     "~/Library/Application Support",
		toolchains: "~/Library/Python | ~/Library/Java | ~/Library/Android | ~/Library/Developer | ~/Library/pnpm | ~/Library/Fonts",
		startup: `
			~/Library/Application Support/go/env | ~/Library/Application Support/pip | ~/Library/Application Support/pypoetry/config.toml
		`,
		userCaches: "~/Library/Caches",
		private: `
			~/Library/* | ~/.Trash | ~/Pictures/*.photoslibrary | ~/Pictures/Photo Booth Library
			~/Music/Music | ~/Music/iTunes | ~/Music/*.musiclibrary | ~/Movies/TV | ~/Movies/*.tvlibrary
		`,
		documents: "~/Library/Mobile Documents | ~/Library/CloudStorage",
	}
}

// On returns p for use on another system's kernel, whose programs need their own
// files and temp folders.
func (p Places) On(kernel Places) Places {
	p.system, p.temp = kernel.system, kernel.temp
	return p
}

// Private reports whether entering the real path can raise a privacy dialog.
func (p Places) Private(home, name string) bool {
	covers := func(item string) bool {
		base, glob := splitGlob(home+item[1:], "*")
		m := newMatcher("", Entry{Path: path.Clean(base), Glob: glob})
		return m.relate(Fold(name)) >= exact
	}
	return slices.ContainsFunc(list(p.private), covers) && !slices.ContainsFunc(list(p.documents), covers)
}

// PrivateUnder lists the private paths that a walk from the real path root would
// meet. Whoever names ~/Library, or a place in it, means to look there.
func (p Places) PrivateUnder(home, root string) (found []string) {
	for _, item := range list(p.private) {
		base, glob := splitGlob(home+item[1:], "*")
		if base = path.Clean(base); !Within(base, root) || base == root && (glob == "" || glob == "*") {
			continue
		}
		matches := []string{base}
		if glob != "" {
			matches, _ = fs.Glob(os.DirFS(base), glob) // the built-in globs are valid
			for i, name := range matches {
				matches[i] = base + "/" + name
			}
		}
		for _, name := range matches {
			if p.Private(home, name) {
				found = append(found, name)
			}
		}
	}
	return found
}
