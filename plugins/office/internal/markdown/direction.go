package markdown

import "golang.org/x/text/unicode/bidi"

// RightToLeft reports whether most of a text's words are written that way. With as
// many each way the first decides, and with none the answer is otherwise.
func RightToLeft(text string, otherwise bool) bool {
	var balance, first, previous int
	for _, r := range text {
		var way int
		switch properties, _ := bidi.LookupRune(r); properties.Class() {
		case bidi.R, bidi.AL:
			way = 1
		case bidi.L:
			way = -1
		case bidi.WS, bidi.B:
		default:
			continue
		}
		if way != previous {
			balance += 2 * way
		}
		if previous = way; first == 0 {
			first = way
		}
	}
	return balance+first > 0 || first == 0 && otherwise
}
