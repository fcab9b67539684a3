package policy

// Places are the locations that one operating system adds to the built-in
// lists. Each field is in the syntax of list.
type Places struct {
	denied, protected, caches string
	// temp is always writable, besides /tmp and $TMPDIR.
	temp string
	// userCaches are the user's general cache folders, besides ~/.cache.
	userCaches string
	// system holds what any program needs in order to run, and no user's files.
	system string
	// prompting is a folder's name below which a mere listing can raise a
	// privacy dialog, or empty.
	prompting string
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
		caches: `
			~/.local/share/pnpm/store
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
			~/Library/Application Support/Claude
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
			~/Library/Services | ~/Library/Scripts | ~/Library/Application Scripts
		`,
		caches: `
			~/Library/Caches | ~/Library/pnpm/store
		`,
		system: `
			/usr | /System/Library | /System/Cryptexes | /System/Volumes/Preboot | /Library/Apple
			/Library/Preferences | /private/etc | /private/var/db | /private/var/select | /opt/homebrew
		`,
		userCaches: "~/Library/Caches",
		prompting:  "Library",
	}
}

// On returns p for use on another system's kernel, whose programs need their own
// files and temp folders.
func (p Places) On(kernel Places) Places {
	p.system, p.temp = kernel.system, kernel.temp
	return p
}
