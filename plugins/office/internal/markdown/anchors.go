package markdown

import (
	"fmt"
	"strings"
	"unicode"
)

// Anchors gives the index of each heading by the link that leads to it, such as
// "#my-title". The links are GitHub's.
func Anchors(blocks []Block) map[string]int {
	anchors, repeats := map[string]int{}, map[string]int{}
	for i, b := range blocks {
		if b.Kind != Heading {
			continue
		}
		link := "#" + strings.Map(anchorRune, Plain(b.Spans))
		if repeats[link]++; repeats[link] > 1 {
			link += fmt.Sprint("-", repeats[link]-1)
		}
		anchors[link] = i
	}
	return anchors
}

func anchorRune(r rune) rune {
	switch {
	case r == ' ' || r == '-':
		return '-'
	case r == '_' || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit):
		return unicode.ToLower(r)
	}
	return -1
}
