package desktop

import (
	"strings"
	"testing"
)

func TestRunsCode(t *testing.T) {
	for want, names := range map[bool]string{
		true: "Terminal,iTerm2,/usr/bin/xterm,org.gnome.Console,gnome-terminal.wrapper,Warp,kitty,/bin/sh,python3.13,Python Launcher," +
			"idle-python3.12,java,wine64,Script Editor,Automator,Installer,emacs-29.1,gvim,PowerShell",
		false: "Safari,Preview,Finder,firefox,org.gnome.Evince,libreoffice,Visual Studio Code,Screenshot,Steam,vlc,Microsoft Word,Shotwell," +
			"/opt/python/bin/viewer",
	} {
		for name := range strings.SplitSeq(names, ",") {
			if RunsCode(name) != want {
				t.Errorf("RunsCode(%q) = %v", name, !want)
			}
		}
	}
}
