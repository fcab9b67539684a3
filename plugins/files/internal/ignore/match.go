package ignore

import "strings"

// match is git's wildmatch for paths. Like it, it works on bytes, and a
// malformed glob matches nothing.
func match(glob, path string) bool {
	// On a mismatch only the latest ** needs to take one more folder, which keeps
	// the time polynomial. matchName does the same for *.
	var retryGlob, retryPath string
	canRetry := false
	for {
		part, restGlob, moreGlob := cutPart(glob)
		name, restPath, morePath := strings.Cut(path, "/")
		switch {
		case len(part) > 1 && strings.Trim(part, "*") == "":
			if !moreGlob {
				return true
			}
			glob, retryGlob, retryPath, canRetry = restGlob, restGlob, path, true
			continue
		case moreGlob == morePath && matchName(part, name):
			if !moreGlob {
				return true
			}
			glob, path = restGlob, restPath
			continue
		case canRetry:
			_, retryPath, canRetry = strings.Cut(retryPath, "/")
			glob, path = retryGlob, retryPath
		}
		if !canRetry {
			return false
		}
	}
}

// cutPart cuts a glob at its first slash outside a class.
func cutPart(glob string) (part, rest string, found bool) {
	for i := 0; i < len(glob); i++ {
		switch {
		case glob[i] == '/':
			return glob[:i], glob[i+1:], true
		case strings.HasPrefix(glob[i:], `\/`):
			return glob[:i], glob[i+2:], true
		case glob[i] == '\\' || glob[i] == '[':
			size, _ := matchByte(glob[i:], 0)
			i += size - 1
		}
	}
	return glob, "", false
}

func matchName(glob, name string) bool {
	g, n, retryG, retryN := 0, 0, -1, 0
	for g < len(glob) || n < len(name) {
		if g < len(glob) && glob[g] == '*' {
			g++
			retryG, retryN = g, n
			continue
		}
		if g < len(glob) && n < len(name) {
			if size, ok := matchByte(glob[g:], name[n]); ok {
				g, n = g+size, n+1
				continue
			}
		}
		if retryG < 0 || retryN == len(name) {
			return false
		}
		retryN++
		g, n = retryG, retryN
	}
	return true
}

// matchByte tries b on the first element of glob, and returns that element's size.
func matchByte(glob string, b byte) (size int, ok bool) {
	switch glob[0] {
	case '?':
		return 1, true
	case '[':
		return matchClass(glob, b)
	case '\\':
		return min(2, len(glob)), len(glob) > 1 && glob[1] == b
	}
	return 1, glob[0] == b
}

func matchClass(glob string, b byte) (size int, ok bool) {
	i := 1
	negated := i < len(glob) && (glob[i] == '!' || glob[i] == '^')
	if negated {
		i++
	}
	// literal reads the byte at i, which a backslash may escape.
	literal := func() byte {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		return glob[i]
	}
	low := -1 // the byte before, if a range can start with it
	for first := i; i < len(glob); i++ {
		name, named := className(glob[i:])
		switch {
		case glob[i] == ']' && i > first:
			return i + 1, ok != negated
		case glob[i] == '-' && low >= 0 && i+1 < len(glob) && glob[i+1] != ']':
			i++
			high := literal()
			ok, low = ok || low <= int(b) && b <= high, -1
		case named:
			ranges := classRanges(name)
			if ranges == "" {
				return len(glob), false
			}
			for ; ranges != ""; ranges = ranges[2:] {
				ok = ok || ranges[0] <= b && b <= ranges[1]
			}
			i, low = i+len(name)+3, -1
		default:
			low = int(literal())
			ok = ok || low == int(b)
		}
	}
	return len(glob), false
}

// className reads the name in "[:alpha:]".
func className(s string) (string, bool) {
	rest, opened := strings.CutPrefix(s, "[:")
	inner, _, closed := strings.Cut(rest, "]")
	name, colon := strings.CutSuffix(inner, ":")
	return name, opened && closed && colon
}

// classRanges returns a POSIX class as pairs of first and last byte.
func classRanges(name string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
		"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
		"space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
	}[name]
}
