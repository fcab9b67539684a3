// Package pagerange reads a choice of pages or slides, such as "3-5,9".
package pagerange

import (
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/sdk"
)

// maxRepeats bounds how much longer than the document a choice may be.
const maxRepeats = 10_000

// Parse lists the pages that spec chooses out of count, from 1 and in the order
// given. An empty spec chooses all. A range may run backwards, leave out either
// end, or end past the last page. Errors call a page by the noun.
func Parse(spec string, count int, noun string) ([]int, error) {
	if strings.TrimSpace(spec) == "" {
		if count == 0 {
			return nil, nil
		}
		spec = "1-"
	}
	var pages []int
	for item := range strings.SplitSeq(strings.Trim(spec, " ,[]"), ",") {
		first, last, ok := parseItem(item, count)
		switch {
		case !ok:
			return nil, sdk.Errorf(sdk.InvalidArgument, "pages: %.40q is not a %s number or a range", item, noun).
				WithHint(`%ss count from 1, and are chosen like "3-5,9"`, noun)
		case first > count:
			return nil, sdk.Errorf(sdk.InvalidArgument, "pages: there is no %s %d; the document has %d", noun, first, count)
		}
		step := 1
		if last = min(last, count); last < first {
			step = -1
		}
		for page := first; page != last+step; page += step {
			pages = append(pages, page)
		}
		if len(pages) > count+maxRepeats {
			return nil, sdk.Errorf(sdk.TooLarge, "pages: more than %d are repeated", maxRepeats)
		}
	}
	return pages, nil
}

func parseItem(item string, count int) (first, last int, ok bool) {
	from, to, isRange := strings.Cut(strings.ReplaceAll(item, "\u2013", "-"), "-")
	if !isRange {
		first, ok = number(from, 0)
		return first, first, ok
	}
	first, okFirst := number(from, 1)
	last, okLast := number(to, max(count, 1))
	return first, last, okFirst && okLast
}

func number(text string, ifBlank int) (int, bool) {
	if text = strings.TrimSpace(text); text == "" {
		return ifBlank, ifBlank > 0
	}
	n, err := strconv.Atoi(text)
	return n, err == nil && n > 0
}
