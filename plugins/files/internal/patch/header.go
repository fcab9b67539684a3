package patch

import (
	"cmp"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const devNull = "/dev/null"

// header reads the lines that name a file, if the current line starts them.
func (p *parser) header() (file File, found bool, err error) {
	switch line := p.peek(0); {
	case strings.HasPrefix(line, "diff --git "):
		p.announced = true
		file, err = p.gitHeader()
	case p.atNamePair(0):
		p.announced = p.at > 0 && strings.HasPrefix(p.lines[p.at-1], "diff ")
		p.names(&file)
		file.dropPrefixes(false)
	case hasAnyPrefix(line, "*** Add File: ", "*** Update File: ", "*** Delete File: "):
		p.announced = false
		file = p.envelopeHeader()
	default:
		return File{}, false, nil
	}
	switch file.Op {
	case Add:
		file.Old = ""
	case Delete:
		file.New = ""
	}
	if err == nil && (file.Op != Add && file.Old == "" || file.Op != Delete && file.New == "") {
		err = &SyntaxError{Line: p.at, Reason: "the header names no file"}
	}
	return file, true, err
}

// names reads the --- and +++ lines.
func (p *parser) names(file *File) {
	oldName, oldExists := parseName(p.peek(0)[4:])
	newName, newExists := parseName(p.peek(1)[4:])
	p.at += 2
	switch {
	case !oldExists:
		file.Op = Add
	case !newExists:
		file.Op = Delete
	}
	// Beside /dev/null, a git header's other name still shows what is a prefix.
	file.Old, file.New = cmp.Or(oldName, file.Old), cmp.Or(newName, file.New)
}

func (p *parser) atNamePair(n int) bool {
	return strings.HasPrefix(p.peek(n), "--- ") && strings.HasPrefix(p.peek(n+1), "+++ ")
}

// namesAny reports whether the --- or the +++ line has one of the names, with or
// without a prefix.
func (p *parser) namesAny(names ...string) bool {
	bare := func(name string) string { return name[strings.IndexByte(name, '/')+1:] }
	for _, line := range []string{p.peek(0), p.peek(1)} {
		given, _ := parseName(line[4:])
		for _, name := range names {
			if name != "" && (given == name || bare(given) == name || given == bare(name)) {
				return true
			}
		}
	}
	return false
}

// spacedStamp matches a time whose tab has become spaces, as in a terminal.
var spacedStamp = regexp.MustCompile(` +(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?(?: [+-]\d{4})?)$`)

// parseName reads a name and the time that may follow it. diff -N marks a file
// that does not exist with the epoch.
func parseName(s string) (name string, exists bool) {
	name, stamp, _ := strings.Cut(spacedStamp.ReplaceAllString(s, "\t$1"), "\t")
	if name = unquote(name); name == devNull {
		return "", false
	}
	when, err := time.Parse("2006-01-02 15:04:05 -0700", stamp)
	return name, err != nil || when.Unix() != 0
}

// unquote undoes git's quoting, which is C's.
func unquote(s string) string {
	s = strings.TrimSpace(s)
	if strings.HasPrefix(s, `"`) {
		if name, err := strconv.Unquote(s); err == nil {
			return name
		}
	}
	return s
}

// dropPrefixes removes the a/ and b/ of git, or the old/ and new/ of diff -r.
func (f *File) dropPrefixes(git bool) {
	oldTop, oldRest, _ := strings.Cut(f.Old, "/")
	newTop, newRest, _ := strings.Cut(f.New, "/")
	usual := func(name, top, rest string) bool { return name == "" || (top == "a" || top == "b") && rest != "" }
	switch {
	case git && f.Old == f.New: // --no-prefix
		return
	case oldTop != newTop && oldTop != "" && newTop != "" && oldRest == newRest && oldRest != "":
	case !usual(f.Old, oldTop, oldRest) || !usual(f.New, newTop, newRest):
		return
	}
	if !git {
		f.prefixed = f.Old
	}
	f.Old, f.New = oldRest, newRest
}

func (p *parser) gitHeader() (File, error) {
	var file File
	file.Old, file.New = gitNames(strings.TrimPrefix(p.peek(0), "diff --git "))
	var from, to string
	for p.at++; p.at < len(p.lines); p.at++ {
		key, value := gitField(p.peek(0))
		if key == "" {
			break
		}
		switch key {
		case "rename from ":
			file.Op, from = Rename, unquote(value)
		case "copy from ":
			file.Op, from = Copy, unquote(value)
		case "rename to ", "copy to ":
			to = unquote(value)
		case "deleted file mode ":
			file.Op = Delete
		case "new file mode ":
			file.Op = Add
			fallthrough
		case "new mode ":
			mode, _ := strconv.ParseUint(value, 8, 32)
			file.Mode = fs.FileMode(mode).Perm()
		}
		if strings.HasSuffix(p.peek(0), " 120000") || strings.HasSuffix(p.peek(0), " 160000") {
			if key == "index " || strings.HasSuffix(key, "mode ") {
				return file, p.unsupported("symbolic links and submodules cannot be patched")
			}
		}
	}
	if hasAnyPrefix(p.peek(0), "Binary files ", "GIT binary patch") {
		return file, p.unsupported("binary files cannot be patched")
	}
	// A rename, say, needs no hunks, so the names may be those of the next file.
	whole := file.Op != Modify || file.Mode != 0
	if p.atNamePair(0) && (!whole || p.namesAny(file.Old, file.New, from, to)) {
		p.names(&file)
	}
	file.dropPrefixes(true)
	file.Old, file.New = cmp.Or(from, file.Old), cmp.Or(to, file.New)
	return file, nil
}

// gitField splits a line of git's extended header.
func gitField(line string) (key, value string) {
	for _, key := range []string{
		"old mode ", "new mode ", "deleted file mode ", "new file mode ", "copy from ", "copy to ",
		"rename from ", "rename to ", "similarity index ", "dissimilarity index ", "index ",
	} {
		if value, ok := strings.CutPrefix(line, key); ok {
			return key, value
		}
	}
	return "", ""
}

// gitNames splits the two names of a "diff --git" line. Names with spaces are not
// quoted, but they differ only in a rename or a copy, which names them again.
func gitNames(s string) (oldName, newName string) {
	if quoted, err := strconv.QuotedPrefix(s); err == nil && s[0] == '"' {
		return unquote(quoted), unquote(s[len(quoted):])
	}
	if half := len(s) / 2; len(s)%2 == 1 && s[half] == ' ' {
		return s[:half], s[half+1:]
	}
	oldName, newName, _ = strings.Cut(s, " ")
	return oldName, unquote(newName)
}

// envelopeHeader reads the "*** Update File:" form that some models are trained on.
func (p *parser) envelopeHeader() File {
	verb, name, _ := strings.Cut(p.peek(0), ": ")
	p.at++
	file := File{Old: unquote(name), New: unquote(name)}
	switch verb {
	case "*** Add File":
		file.Op = Add
	case "*** Delete File":
		file.Op = Delete
	}
	if to, ok := strings.CutPrefix(p.peek(0), "*** Move to: "); ok {
		file.Op, file.New = Rename, unquote(to)
		p.at++
	}
	return file
}
