// Package gitconfig reads git's config files as git does, and judges whether a
// new version of a file that git obeys could make it run a program.
package gitconfig

import (
	"errors"
	"fmt"
	"strings"
)

// A Setting is one line of `git config --list`.
type Setting struct {
	// Key is "section.name" or "section.subsection.name". Only the subsection
	// keeps its letter case.
	Key   string
	Value string
	// Bare marks a name with no "=", which git reads as true.
	Bare bool
}

// Parse returns the settings in text, in order. It follows no include.
func Parse(text string) ([]Setting, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it holds a NUL byte")
	}
	p := parser{text: strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")}
	var settings []Setting
	section := ""
	for p.pos < len(p.text) {
		start, ok := p.pos, true
		switch c := p.next(); {
		case isSpace(c):
		case c == '#' || c == ';':
			p.skipLine()
		case c == '[':
			section, ok = p.section()
		case isLetter(c) && section != "":
			p.pos--
			var s Setting
			s, ok = p.setting()
			s.Key = section + "." + s.Key
			settings = append(settings, s)
		default:
			ok = false
		}
		if !ok {
			return nil, fmt.Errorf("line %d is malformed", 1+strings.Count(p.text[:start], "\n"))
		}
	}
	return settings, nil
}

type parser struct {
	text string
	pos  int
}

// next gives newlines once the text has ended.
func (p *parser) next() byte {
	if p.pos++; p.pos > len(p.text) {
		return '\n'
	}
	return p.text[p.pos-1]
}

func (p *parser) skipLine() {
	for c := p.next(); c != '\n'; {
		c = p.next()
	}
}

// word reads a name in lower case, and the byte that ends it.
func (p *parser) word(dots bool) (string, byte) {
	for start := p.pos; ; {
		if c := p.next(); !isLetter(c) && (c < '0' || c > '9') && c != '-' && (c != '.' || !dots) {
			return strings.ToLower(p.text[start : p.pos-1]), c
		}
	}
}

// section reads what follows "[": `name]` or `name "subsection"]`.
func (p *parser) section() (string, bool) {
	name, c := p.word(true)
	if name == "" || !isSpace(c) {
		return name, name != "" && c == ']'
	}
	for isSpace(c) && c != '\n' {
		c = p.next()
	}
	if c != '"' {
		return "", false
	}
	full := []byte(name + ".")
	for c = p.next(); c != '"'; c = p.next() {
		if c == '\\' {
			c = p.next()
		}
		if c == '\n' {
			return "", false
		}
		full = append(full, c)
	}
	return string(full), p.next() == ']'
}

func (p *parser) setting() (Setting, bool) {
	name, c := p.word(false)
	for c == ' ' || c == '\t' {
		c = p.next()
	}
	if c != '=' {
		return Setting{Key: name, Bare: true}, c == '\n'
	}
	value, ok := p.value()
	return Setting{Key: name, Value: value}, ok
}

func (p *parser) value() (string, bool) {
	var value, spaces []byte
	for quoted := false; ; {
		c := p.next()
		switch {
		case c == '\n':
			return string(value), !quoted
		case !quoted && (c == '#' || c == ';'):
			p.skipLine()
			return string(value), true
		case !quoted && isSpace(c):
			if len(value) > 0 {
				spaces = append(spaces, c)
			}
			continue
		}
		value, spaces = append(value, spaces...), nil
		switch c {
		case '"':
			quoted = !quoted
		case '\\':
			if c = p.next(); c == '\n' {
				continue
			}
			i := strings.IndexByte(`ntb\"`, c)
			if i < 0 {
				return "", false
			}
			value = append(value, "\n\t\b\\\""[i])
		default:
			value = append(value, c)
		}
	}
}

func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
