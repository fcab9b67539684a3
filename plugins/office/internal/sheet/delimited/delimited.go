// Package delimited reads CSV and TSV as people and spreadsheets save them.
//
// It does not use encoding/csv, which drops blank lines and either refuses a
// field such as `"Hi" she said` or lets it swallow the lines that follow.
package delimited

import (
	"fmt"
	"slices"
	"strings"
)

// sampleRows is how many rows decide the separator.
const sampleRows = 200

// Parse splits text into rows of fields, and tells which separator it found.
func Parse(text string) (rows [][]string, separator byte, err error) {
	text = strings.TrimRight(strings.TrimPrefix(text, "\uFEFF"), "\x1a") // DOS ends a file with ^Z.
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(text)
	first, rest, _ := strings.Cut(text, "\n")
	if named, ok := strings.CutPrefix(strings.Trim(first, `"`), "sep="); ok && len(named) == 1 { // Excel's own hint
		text, separator = rest, named[0]
	} else {
		separator = detect(text)
	}
	rows, err = split(text, separator, len(text)+1)
	trimPadding(rows)
	return rows, separator, err
}

// Unfenced takes off the code fence around a table that was copied from a chat.
func Unfenced(text string) string {
	opening, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if inside, closed := strings.CutSuffix(rest, "```"); closed && strings.HasPrefix(opening, "```") && !strings.Contains(inside, "```") {
		return inside
	}
	return text
}

// detect picks the separator that gives the most rows the same number of fields.
// Commas come last, since they also occur in numbers and in prose.
func detect(text string) byte {
	best, bestScore := byte(','), 0
	for _, separator := range []byte("\t;|,") {
		rows, _ := split(text, separator, sampleRows)
		rows = slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 1 && strings.TrimSpace(row[0]) == "" })
		score, divided := agreement(rows)
		if separator == ',' && isNumberColumn(rows) && bestScore == 0 {
			return ';'
		}
		if score > bestScore && (2*divided >= len(rows) || divided > 1 && separator != '|') && (separator != '|' || score > 1) {
			best, bestScore = separator, score
		}
	}
	return best
}

// agreement counts the rows that have the commonest number of fields above one,
// and all that have more than one.
func agreement(rows [][]string) (most, divided int) {
	widths := map[int]int{}
	for _, row := range rows {
		if len(row) > 1 {
			widths[len(row)]++
			most, divided = max(most, widths[len(row)]), divided+1
		}
	}
	return most, divided
}

// isNumberColumn recognises one heading over numbers that were split at their
// decimal commas.
func isNumberColumn(rows [][]string) bool {
	return len(rows) > 1 && len(rows[0]) == 1 && !slices.ContainsFunc(rows[1:], func(row []string) bool {
		return len(row) > 2 || strings.Trim(strings.Join(row, ""), "0123456789.-") != ""
	})
}

// split reads up to limit rows.
func split(text string, separator byte, limit int) (rows [][]string, err error) {
	var row []string
	ends := string([]byte{separator, '\n'})
	for rest := text; (rest != "" || row != nil) && len(rows) < limit; {
		field, after, ok := cutField(rest, ends)
		if !ok {
			line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			return rows, fmt.Errorf("the quote that opens field %d on line %d is never closed", len(row)+1, line)
		}
		if row = append(row, field); after == "" || after[0] == '\n' {
			rows, row = append(rows, row), nil
		}
		rest = after[min(len(after), 1):]
	}
	return rows, nil
}

// cutField takes one field off text, which then starts with one of ends or is
// empty. Quotes that do not enclose the whole field are part of it.
func cutField(text, ends string) (field, rest string, ok bool) {
	if quoted, isQuoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); isQuoted {
		end := closingQuote(quoted)
		if end < 0 && ends[0] != '\t' { // TSV often has no quoting at all.
			return "", "", false
		}
		if rest = strings.TrimLeft(quoted[end+1:], " "); end >= 0 && (rest == "" || strings.Contains(ends, rest[:1])) {
			return strings.ReplaceAll(quoted[:end], `""`, `"`), rest, true
		}
	}
	if end := strings.IndexAny(text, ends); end >= 0 {
		return text[:end], text[end:], true
	}
	return text, "", true
}

func closingQuote(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '"' {
			if i++; i == len(s) || s[i] != '"' {
				return i - 1
			}
		}
	}
	return -1
}

// trimPadding drops the spaces around fields if the file was typed as "a, b, c".
func trimPadding(rows [][]string) {
	at := slices.IndexFunc(rows, func(row []string) bool { return len(row) > 1 })
	if at < 0 || slices.ContainsFunc(rows[at][1:], func(field string) bool { return !strings.HasPrefix(field, " ") }) {
		return
	}
	for _, row := range rows {
		for i, field := range row {
			row[i] = strings.Trim(field, " ")
		}
	}
}
