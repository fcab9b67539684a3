package markdown

import (
	"regexp"
	"strconv"
	"strings"
)

// A tag goes in front of text and names its source, so that the text can be
// found again wherever a [Draft] puts it. It is made of digits and of characters
// that XML cannot hold.
var tagPattern = regexp.MustCompile("\x01(\\d+)\x02(\\d+)\x02(\\d+)\x03")

// Tag says that a source's bytes from start up to end come next.
func Tag(source, start, end int) string {
	return "\x01" + strconv.Itoa(source) + "\x02" + strconv.Itoa(start) + "\x02" + strconv.Itoa(end) + "\x03"
}

// Origin says that Length bytes of Markdown from At are those of a source from Start.
type Origin struct{ At, Length, Source, Start int }

// Untagged is Markdown without its tags.
func Untagged(tagged string) string {
	if !strings.Contains(tagged, "\x01") {
		return tagged
	}
	return tagPattern.ReplaceAllString(tagged, "")
}

// Trace is like [Untagged], and also says where the text came from, in order.
// Sources holds the text of each source by its number.
func Trace(tagged string, sources []string) (string, []Origin) {
	var origins []Origin
	pieces := strings.Split(tagged, "\x01")
	at := len(pieces[0])
	for i := 1; i < len(pieces); i++ {
		var source, start, end int
		if tag, text, ok := strings.Cut(pieces[i], "\x03"); ok {
			if numbers := strings.Split(tag, "\x02"); len(numbers) == 3 {
				source, start, end, pieces[i] = number(numbers[0]), number(numbers[1]), number(numbers[2]), text
			}
		}
		if source > 0 && source < len(sources) && start <= end && end <= len(sources[source]) {
			origins = append(origins, align(pieces[i], sources[source][start:end], Origin{at, 0, source, start})...)
		}
		at += len(pieces[i])
	}
	return strings.Join(pieces, ""), origins
}

func number(digits string) int {
	n, _ := strconv.ParseUint(digits, 10, 31) // What is no number names no source.
	return int(n)
}

// align finds text at the start of Markdown, which may have escaped some of it.
func align(markdown, text string, o Origin) []Origin {
	var origins []Origin
	for i := 0; i < len(markdown) && text != ""; i++ {
		if markdown[i] == text[0] {
			o.Length, text = o.Length+1, text[1:]
			continue
		}
		if o.Length > 0 {
			origins = append(origins, o)
		}
		o = Origin{o.At + o.Length + 1, 0, o.Source, o.Start + o.Length}
	}
	return append(origins, o)
}
