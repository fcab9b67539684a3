package tmux

import (
	"fmt"
	"strings"
)

// KeyNames describes the names that [ParseKey] takes.
const KeyNames = "Enter Escape Tab BTab Space BSpace Up Down Left Right Home End PageUp PageDown F1..F12 C-a..C-z"

// A Key is a key that can be pressed. Only [ParseKey] makes others than [Enter].
type Key struct {
	name string
	// Sends is what the key sends. For the keys whose sequence depends on the
	// terminal's mode, it is the usual one.
	Sends string
}

// Enter is the key that ends a line.
var Enter = Key{"Enter", "\r"}

// ParseKey finds a key by its exact name.
func ParseKey(name string) (Key, bool) {
	named := map[string]string{
		"Enter": "\r", "Escape": "\x1b", "Tab": "\t", "BTab": "\x1b[Z", "Space": " ", "BSpace": "\x7f",
		"Up": "\x1b[A", "Down": "\x1b[B", "Right": "\x1b[C", "Left": "\x1b[D",
		"Home": "\x1b[1~", "End": "\x1b[4~", "PageUp": "\x1b[5~", "PageDown": "\x1b[6~",
	}
	for i, code := range strings.Fields("OP OQ OR OS [15~ [17~ [18~ [19~ [20~ [21~ [23~ [24~") {
		named[fmt.Sprint("F", i+1)] = "\x1b" + code
	}
	for letter := 'a'; letter <= 'z'; letter++ {
		named["C-"+string(letter)] = string(letter - 'a' + 1)
	}
	sends, ok := named[name]
	if !ok {
		return Key{}, false
	}
	return Key{name, sends}, true
}
