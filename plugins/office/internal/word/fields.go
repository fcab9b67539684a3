package word

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/drawing"
	"github.com/paddock-mcp/paddock/plugins/office/internal/markdown"
	"github.com/paddock-mcp/paddock/plugins/office/internal/xmltree"
)

// A field is an instruction, which is not shown, and then its last result, which is.
type field struct {
	instruction strings.Builder
	begin, form *xmltree.Node
	// parent is the field whose instruction holds this one, if any.
	parent   *field
	inResult bool
	link     string
}

func (s *story) field() *field {
	if len(s.fields) == 0 {
		return nil
	}
	return s.fields[len(s.fields)-1]
}

func (s *story) inInstruction() bool {
	f := s.field()
	return f != nil && (!f.inResult || f.parent != nil)
}

// instruct adds to the instruction being read, which takes in the results of the fields inside it.
func (s *story) instruct(text string) {
	f := s.field()
	if f != nil && f.inResult {
		f = f.parent
	}
	if f != nil {
		f.instruction.WriteString(text)
	}
}

func (s *story) fieldLink() string {
	if f := s.field(); f != nil {
		return f.link
	}
	return ""
}

// inGeneratedField reports whether the text being read is some that Word writes anew
// whenever it updates its field.
func (s *story) inGeneratedField() bool {
	return slices.ContainsFunc(s.fields, func(f *field) bool {
		name, _, _ := strings.Cut(strings.ToUpper(strings.TrimSpace(f.instruction.String())), " ")
		return slices.Contains([]string{"TOC", "TOA", "INDEX", "BIBLIOGRAPHY"}, name)
	})
}

func (s *story) fieldChar(n *xmltree.Node, hidden bool) {
	f := s.field()
	switch kind := n.Attr("fldCharType"); {
	case kind == "begin":
		inner := &field{begin: n, form: n.Child("w:ffData"), link: s.fieldLink()}
		if f != nil && !f.inResult {
			inner.parent = f
		} else if f != nil {
			inner.parent = f.parent
		}
		s.fields = append(s.fields, inner)
	case f == nil:
	case kind == "separate" && !f.inResult:
		f.inResult = true
		if link := fieldLink(fieldWords(f.instruction.String())); link != "" {
			f.link = link
		}
	case kind == "end":
		if s.fields = s.fields[:len(s.fields)-1]; f.parent != nil || hidden {
			return
		}
		if f.form.Child("w:checkBox") != nil {
			s.piece(f.begin, f.drawn(), markdown.Style{})
		} else {
			s.object(nil, f.drawn())
		}
	}
}

// abandonFields ends the fields that are still in their instruction when a
// paragraph ends and will never be closed, so that they do not hide the rest.
func (s *story) abandonFields(paragraph *xmltree.Node) {
	if !s.inInstruction() {
		return
	}
	const lookAhead = 50
	next := paragraph.Next()
	for range lookAhead {
		for n := range next.Descendants("w:fldChar") {
			if n.Attr("fldCharType") != "begin" {
				return
			}
		}
		next = next.Next()
	}
	s.fields = nil
}

// drawn is the text of the fields that store no result, since Word draws them itself.
func (f *field) drawn() string {
	if box := f.form.Child("w:checkBox"); box != nil {
		if state := box.Child("w:checked"); on(state) || state == nil && on(box.Child("w:default")) {
			return "☒"
		}
		return "☐"
	}
	if menu := f.form.Child("w:ddList"); menu != nil {
		entries := slices.Collect(menu.All("w:listEntry"))
		if chosen := menu.Child("w:result").Int("val", menu.Child("w:default").Int("val", 0)); chosen >= 0 && chosen < len(entries) {
			return entries[chosen].Attr("val")
		}
	}
	if f.inResult {
		return ""
	}
	switch words := fieldWords(f.instruction.String()); {
	case len(words) > 2 && strings.EqualFold(words[0], "MACROBUTTON"):
		return strings.Join(words[2:], " ")
	case len(words) > 1 && strings.EqualFold(words[0], "SYMBOL"):
		if code, err := strconv.ParseUint(words[1], 0, 16); err == nil && code >= ' ' {
			return string(drawing.Symbol(fieldSwitch(words, `\f`), rune(code)))
		}
	}
	return ""
}

var fieldWord = regexp.MustCompile(`"[^"]*"|[^\s"]+`)

func fieldWords(instruction string) []string {
	words := fieldWord.FindAllString(instruction, 64)
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	return words
}

// fieldSwitch is the argument of a switch such as \l.
func fieldSwitch(words []string, name string) string {
	if at := slices.Index(words, name); at >= 0 && at+1 < len(words) {
		return words[at+1]
	}
	return ""
}

// fieldLink is the address of a HYPERLINK field, and "" for any other.
func fieldLink(words []string) string {
	if len(words) == 0 || !strings.EqualFold(words[0], "HYPERLINK") {
		return ""
	}
	for i := 1; i < len(words); i++ {
		switch words[i] {
		case `\l`, `\o`, `\t`:
			i++
		case `\h`, `\m`, `\n`:
		default:
			return withAnchor(strings.ReplaceAll(words[i], `\\`, `\`), fieldSwitch(words, `\l`))
		}
	}
	return ""
}
