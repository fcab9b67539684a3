package tools

import (
	"bytes"
	"fmt"
	"strings"

	unified "github.com/rogpeppe/go-internal/diff"

	"github.com/paddock-mcp/paddock/plugins/files/internal/text"
)

const (
	// diffContext is the number of unchanged lines that package diff shows.
	diffContext = 3
	// maxCompared bounds the text that is compared, which takes twenty times its size in memory.
	maxCompared = 2 << 20
)

// diff returns the hunks that turn one text into the other, in at most room characters.
func diff(before, after string, room int) string {
	if before == after {
		return note("the text reads the same; only line endings or other marks differ")
	}
	before, after, skipped := changedPart(before, after)
	if max(len(before), len(after)) <= maxCompared {
		return hunks(before, after, skipped, room)
	}
	rest := note("the changes go on to line %d, and are too many to show; read_file shows the file", skipped+strings.Count(after, "\n"))
	if strings.Count(before, "\n") != strings.Count(after, "\n") {
		return rest
	}
	// With as many lines on each side, the first ones can be compared by themselves.
	lines := min(linesWithin(before, maxCompared), linesWithin(after, maxCompared))
	if before, after = firstLines(before, lines), firstLines(after, lines); before == after {
		return rest
	}
	return hunks(before, after, skipped, room-chars(rest)-1) + "\n" + rest
}

func linesWithin(text string, size int) int { return strings.Count(text[:min(len(text), size)], "\n") }

func firstLines(text string, n int) string {
	end := 0
	for range n {
		end += strings.IndexByte(text[end:], '\n') + 1
	}
	return text[:end]
}

// hunks is diff for two texts that differ, and that start after some lines were skipped.
func hunks(before, after string, skipped, room int) string {
	whole := unified.Diff("", []byte(before), "", []byte(after))
	lines := bytes.Split(bytes.TrimSuffix(whole, []byte("\n")), []byte("\n"))[3:] // less the file names

	var out []string
	for i, raw := range lines {
		line := text.Cut(raw)
		var oldAt, oldLen, newAt, newLen int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &oldAt, &oldLen, &newAt, &newLen); err == nil {
			line = fmt.Sprintf("@@ -%d,%d +%d,%d @@", oldAt+skipped, oldLen, newAt+skipped, newLen)
		}
		if room -= chars(line) + 1; room < 0 {
			out = append(out, note("%s of the diff did not fit; read_file shows the file", count(len(lines)-i, "more line")))
			break
		}
		out = append(out, line)
	}
	return strings.Join(out, "\n")
}

// changedPart drops the lines that two texts start and end with alike, but for
// some context, so that a small edit of a large file is quick to compare.
func changedPart(a, b string) (partA, partB string, skippedLines int) {
	const step = 256
	shorter := min(len(a), len(b))
	same := 0
	for _, n := range []int{step, 1} {
		for same+n <= shorter && a[same:same+n] == b[same:same+n] {
			same += n
		}
	}
	start := same + 1
	for n := 0; n <= diffContext && start > 0; n++ {
		start = strings.LastIndexByte(a[:start-1], '\n') + 1
	}

	tail := 0
	for _, n := range []int{step, 1} {
		for tail+n <= shorter-same && a[len(a)-tail-n:len(a)-tail] == b[len(b)-tail-n:len(b)-tail] {
			tail += n
		}
	}
	rest := a[len(a)-tail:]
	for range diffContext + 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return a[start : len(a)-len(rest)], b[start : len(b)-len(rest)], strings.Count(a[:start], "\n")
}
