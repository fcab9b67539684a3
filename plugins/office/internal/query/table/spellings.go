package table

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxCategories is how many different texts a column may have and be one that is grouped by.
const maxCategories = 1000

// spellings finds the texts in a column that a person would take for one, such as
// "North", "NORTH" and "North.", and that a query would count apart.
type spellings struct {
	others tally // the cells that are not spelled as the first of their kind
	usual  Value // what the first of those differs from

	first   map[string]Value // by the folded text
	isOther map[string]bool  // by the text
}

func (s *spellings) add(row int, v Value) {
	if s.first == nil {
		s.first, s.isOther = map[string]Value{}, map[string]bool{}
	}
	other, seen := s.isOther[v.Text]
	if !seen && len(s.isOther) < maxCategories {
		folded := strings.ToLower(strings.TrimRight(norm.NFKC.String(v.Text), "."))
		first, known := s.first[folded]
		if other = known && Normalize(first.Text) != Normalize(v.Text); !known {
			s.first[folded] = v
		} else if other && s.others.count == 0 {
			s.usual = first
		}
		s.isOther[v.Text] = other
	}
	if other {
		s.others.add(row, v)
	}
}
