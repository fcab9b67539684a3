package legacy

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// While a regex is spelled out, these stand for what is not a literal character.
const (
	begin    = "\x01"
	end      = "\x02"
	inName   = "\x03" // any run of characters within a name
	anything = "\x04" // any run of characters
)

const maxGlobs = 64

// globsOf returns globs that cover at least the paths which a regex over the
// real path matches. A glob also covers what lies below its matches.
func globsOf(pattern string) ([]string, bool) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, false
	}
	var globs []string
	for _, spelling := range spell(tree.Simplify()) {
		spelled := globsFor(spelling)
		if spelled == nil {
			return nil, false
		}
		globs = append(globs, spelled...)
	}
	slices.Sort(globs)
	return slices.Compact(globs), globs != nil
}

// spell lists the ways in which re can match, or nil if they cannot be listed.
func spell(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpEmptyMatch:
		return []string{""}
	case syntax.OpLiteral:
		return []string{literal(string(re.Rune))}
	case syntax.OpBeginText, syntax.OpBeginLine:
		return []string{begin}
	case syntax.OpEndText, syntax.OpEndLine:
		return []string{end}
	case syntax.OpCapture:
		return spell(re.Sub[0])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{"?"}
	case syntax.OpCharClass:
		return spellClass(re.Rune)
	case syntax.OpStar, syntax.OpPlus:
		return spellRun(re.Sub[0])
	case syntax.OpQuest:
		return either([][]string{{""}, spell(re.Sub[0])})
	case syntax.OpAlternate:
		var ways [][]string
		for _, sub := range re.Sub {
			ways = append(ways, spell(sub))
		}
		return either(ways)
	case syntax.OpConcat:
		all := []string{""}
		for _, sub := range re.Sub {
			all = product(all, spell(sub))
		}
		return all
	}
	return nil
}

func literal(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(text)
}

func spellClass(ranges []rune) (ways []string) {
	const few = 4
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if ways = append(ways, literal(string(r))); len(ways) > few {
				return []string{"?"}
			}
		}
	}
	return ways
}

func spellRun(of *syntax.Regexp) []string {
	switch of.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []string{anything}
	case syntax.OpCharClass:
		for pair := range slices.Chunk(of.Rune, 2) {
			if pair[0] <= '/' && '/' <= pair[1] {
				return []string{anything}
			}
		}
		return []string{inName}
	}
	return nil
}

func either(ways [][]string) []string {
	if all := slices.Concat(ways...); len(all) <= maxGlobs && !slices.ContainsFunc(ways, func(way []string) bool { return way == nil }) {
		return all
	}
	return nil
}

func product(heads, tails []string) (all []string) {
	if len(heads)*len(tails) > maxGlobs {
		return nil
	}
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all
}

// globsFor turns one spelling into globs, or nil if they would cover everything.
func globsFor(spelling string) []string {
	spelling, anchored := strings.CutPrefix(spelling, begin)
	spelling, ended := strings.CutSuffix(spelling, end)
	if trimmed := strings.TrimLeft(spelling, anything); trimmed != spelling {
		spelling, anchored = trimmed, false
	}
	if trimmed := strings.TrimRight(spelling, anything); trimmed != spelling {
		spelling, ended = trimmed, false
	}
	if strings.ContainsAny(spelling, begin+end) || strings.Trim(spelling, "/?"+inName+anything) == "" {
		return nil
	}
	if !ended && !strings.HasSuffix(spelling, "/") {
		spelling += inName
	}
	switch {
	case anchored:
	case strings.HasPrefix(spelling, "/"):
		spelling = "**" + spelling
	default:
		spelling = "**/" + inName + spelling
	}
	// A run of anything either stays within one name or crosses folders.
	parts := strings.Split(strings.TrimSuffix(spelling, "/"), anything)
	globs := parts[:1]
	for _, part := range parts[1:] {
		globs = product(globs, []string{inName + part, inName + "/**/" + inName + part})
	}
	for i, glob := range globs {
		for strings.Contains(glob, inName+inName) {
			glob = strings.ReplaceAll(glob, inName+inName, inName)
		}
		globs[i] = strings.ReplaceAll(glob, inName, "*")
	}
	return globs
}
