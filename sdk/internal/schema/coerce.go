package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Coerce reads a tool's arguments the way models send them: "5" for 5, a list
// inside a string, null for absent. It returns them with their declared types,
// in declared order and with defaults filled in, so that equal calls are equal
// bytes. An error names the argument and what is accepted.
func (s *Schema) Coerce(arguments json.RawMessage) (json.RawMessage, error) {
	own, _, err := s.CoerceWith(arguments, nil)
	return own, err
}

// CoerceWith is like Coerce, but also accepts some extra optional arguments, and
// returns those in an object of their own.
func (s *Schema) CoerceWith(arguments json.RawMessage, extra []Property) (own, extras json.RawMessage, err error) {
	arguments = bytes.TrimSpace(arguments)
	if len(arguments) == 0 || isNull(arguments) {
		arguments = []byte("{}")
	}
	members, err := s.With(extra...).members("", arguments)
	if err != nil {
		return nil, nil, err
	}
	if own, err = s.coerceMembers("", members); err != nil {
		return nil, nil, err
	}
	extras, err = (&Schema{Properties: extra}).coerceMembers("", members)
	return own, extras, err
}

// coerce converts the valid JSON value at path.
func (s *Schema) coerce(path string, value []byte) ([]byte, error) {
	switch s.Type {
	case String:
		return s.coerceString(path, value)
	case Boolean:
		if word := strings.ToLower(string(unwrap(value))); word == "true" || word == "false" {
			return []byte(word), nil
		}
		return nil, mismatch(path, "true or false", value)
	case Array:
		return s.coerceArray(path, value)
	case Object:
		members, err := s.members(path+".", value)
		if err != nil {
			return nil, err
		}
		return s.coerceMembers(path+".", members)
	default:
		return s.coerceNumber(path, value)
	}
}

func (s *Schema) coerceString(path string, value []byte) ([]byte, error) {
	switch value[0] {
	case '"':
	case '{', '[':
		if !strings.HasSuffix("."+path, ".content") {
			return nil, mismatch(path, "a string", value)
		}
		var text bytes.Buffer
		if err := json.Indent(&text, unescaped(value), "", "  "); err != nil {
			return nil, mismatch(path, "a string", value)
		}
		value = quote(text.String() + "\n")
	default:
		value = quote(string(value))
	}
	if s.Enum == nil && s.pattern == nil && s.MinLength == nil && s.MaxLength == nil {
		return value, nil // possibly megabytes, and not worth decoding
	}
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return nil, mismatch(path, "a string", value)
	}
	switch length := utf8.RuneCountInString(text); {
	case s.Enum != nil && !slices.Contains(s.Enum, text):
		return nil, mismatch(path, "one of "+strings.Join(s.Enum, ", "), value)
	case !within(float64(length), s.MinLength, s.MaxLength):
		return nil, fmt.Errorf("%s must have %s characters, not %d", path, span(s.MinLength, s.MaxLength), length)
	case s.pattern != nil && !s.pattern.MatchString(text):
		return nil, mismatch(path, "text that matches "+s.Pattern, value)
	}
	return value, nil
}

var escapes = regexp.MustCompile(`(\\u[[:xdigit:]]{4})+|\\.`)

// unescaped spells out the printable characters that a client's encoder wrote as
// \uXXXX, so that a file holds "a && b" as the model wrote it.
func unescaped(value []byte) []byte {
	return escapes.ReplaceAllFunc(value, func(escape []byte) []byte {
		text := unwrap(slices.Concat([]byte(`"x`), escape, []byte(`x"`))) // x keeps spaces from being trimmed
		text = text[1 : len(text)-1]
		if bytes.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune("\"\\\uFFFD", r) }) {
			return escape
		}
		return text
	})
}

// maxExact is the largest integer below which a float64 holds every other.
const maxExact = 1 << 53

func (s *Schema) coerceNumber(path string, value []byte) ([]byte, error) {
	want := "a number"
	if s.Type == Integer {
		want = "a whole number"
	}
	if s.Minimum != nil || s.Maximum != nil {
		want += " (" + span(s.Minimum, s.Maximum) + ")"
	}
	text := string(unwrap(value))
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) || !within(n, s.Minimum, s.Maximum) {
		return nil, mismatch(path, want, value)
	}
	if s.Type == Integer {
		if exact, err := strconv.ParseInt(text, 10, 64); err == nil {
			return strconv.AppendInt(nil, exact, 10), nil
		}
		if n != math.Trunc(n) || math.Abs(n) > maxExact {
			return nil, mismatch(path, want, value)
		}
		return strconv.AppendInt(nil, int64(n), 10), nil
	}
	return []byte(number(n)), nil
}

func (s *Schema) coerceArray(path string, value []byte) ([]byte, error) {
	var items []json.RawMessage
	if err := json.Unmarshal(unwrap(value), &items); err != nil {
		return nil, mismatch(path, "a list of "+string(s.Items.Type)+"s", value)
	}
	if !within(float64(len(items)), s.MinItems, s.MaxItems) {
		return nil, fmt.Errorf("%s must have %s items, not %d", path, span(s.MinItems, s.MaxItems), len(items))
	}
	coerced := make([][]byte, len(items))
	for i, item := range items {
		at := fmt.Sprintf("%s[%d]", path, i)
		if isNull(item) {
			return nil, mismatch(at, "of type "+string(s.Items.Type), item)
		}
		var err error
		if coerced[i], err = s.Items.coerce(at, item); err != nil {
			return nil, err
		}
	}
	return slices.Concat([]byte("["), bytes.Join(coerced, []byte(",")), []byte("]")), nil
}

// members takes an object apart. Their paths start with prefix.
func (s *Schema) members(prefix string, value []byte) (map[string]json.RawMessage, error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(unwrap(value), &members); err != nil {
		return nil, mismatch(cmp.Or(strings.TrimSuffix(prefix, "."), "the arguments"), "an object", value)
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if s.Property(name) == nil {
			return nil, s.unknown(prefix + shorten(name))
		}
	}
	return members, nil
}

func (s *Schema) coerceMembers(prefix string, members map[string]json.RawMessage) ([]byte, error) {
	var object objectWriter
	for _, p := range s.Properties {
		member, sent := members[p.Name]
		switch {
		case sent && !isNull(member):
			coerced, err := p.coerce(prefix+p.Name, member)
			if err != nil {
				return nil, err
			}
			object.add(p.Name, coerced)
		case p.Default != nil:
			object.add(p.Name, p.Default)
		case slices.Contains(s.Required, p.Name):
			return nil, errors.New(prefix + p.Name + " is required")
		}
	}
	return object.close(), nil
}

func (s *Schema) unknown(name string) error {
	if len(s.Properties) == 0 {
		return fmt.Errorf("unknown argument %q; none are accepted", name)
	}
	names := make([]string, len(s.Properties))
	for i, p := range s.Properties {
		names[i] = p.Name
	}
	return fmt.Errorf("unknown argument %q; accepted: %s", name, strings.Join(names, ", "))
}

// unwrap returns what a JSON string holds, and any other value as it is.
func unwrap(value []byte) []byte {
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		return value
	}
	return []byte(strings.TrimSpace(text))
}

func isNull(value []byte) bool { return string(value) == "null" }

func within(n float64, low, high *float64) bool {
	return (low == nil || n >= *low) && (high == nil || n <= *high)
}

// span puts bounds into words. At least one is set.
func span(low, high *float64) string {
	switch {
	case low == nil:
		return "at most " + number(*high)
	case high == nil:
		return "at least " + number(*low)
	}
	return number(*low) + " to " + number(*high)
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func mismatch(path, want string, got []byte) error {
	return fmt.Errorf("%s must be %s, not %s", path, want, shorten(string(got)))
}

func shorten(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
