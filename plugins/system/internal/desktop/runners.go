package desktop

import (
	"path"
	"regexp"
	"strings"
)

// runner matches the names of terminals, shells and interpreters, and of installers, debuggers and
// programmable editors, which also run what they are given or find in the home folder.
var runner = regexp.MustCompile(`terminal|term[\d.]*$|console|konsole|shell$|installer|` +
	`(^|[ ._-])(` +
	`alacritty|kitty|ghostty|warp|hyper|tabby|termius|terminator|terminology|tilix|foot(client)?|u?rxvt|st|kgx|ptyxis|guake|` +
	`yakuake|tilda|sakura|rio|wave|blackbox|tmux|screen$|` +
	`(ba|z|da|k|c|tc|fi|pw)?sh|nu|busybox|xargs|[gmn]?awk|make|` +
	`i?python|pypy|idle|jupyter|spyder|thonny|node(js)?|deno|bun|electron|perl|ruby|irb|php|lua(jit)?|tclsh|wish|` +
	`r|rscript|rstudio|julia|octave|matlab|racket|drracket|guile|sbcl|ghci|gjs|` +
	`java(ws)?|jshell|javalauncher|jar launcher|mono|dotnet|wine|dosbox|appimagelauncher|gdebi|` +
	`osascript|script editor|script debugger|automator|shortcuts|hammerspoon|keyboard maestro|` +
	`gdb|lldb|emacs(client)?|[gn]?vim?|macvim|neovide|xdg-open|gio|exo-open|kioclient|gtk-launch` +
	`)[\d.]*($|[ ._-])`)

// RunsCode reports whether the name of an app or a program is that of one which runs arbitrary code.
func RunsCode(name string) bool { return runner.MatchString(strings.ToLower(path.Base(name))) }
