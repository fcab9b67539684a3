package amend

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/paddock-mcp/paddock/sdk"
)

// The flags of a field, from ISO 32000-1, section 12.7.
const (
	readOnly   = 1 << 0
	multiline  = 1 << 12
	password   = 1 << 13
	radio      = 1 << 15
	pushButton = 1 << 16
	comboBox   = 1 << 17
	editable   = 1 << 18
	comb       = 1 << 24
)

// A field holds one value, and shows it in each of its widgets.
type field struct {
	name    string // in full, as in address.city
	kind    string // Tx, Btn, Ch or Sig
	flags   int
	dict    types.Dict
	widgets []types.Dict
}

func (d *Document) form() types.Dict { return d.dict(d.pdf.RootDict["AcroForm"]) }

func (d *Document) fields() []field {
	var all []field
	seen := map[types.IndirectRef]bool{}
	var walk func(o types.Object, parent string)
	walk = func(o types.Object, parent string) {
		ref, isRef := o.(types.IndirectRef)
		if isRef && seen[ref] || d.dict(o) == nil {
			return
		}
		seen[ref] = true
		f := field{dict: d.dict(o)}
		f.name = strings.Trim(parent+"."+d.text(f.dict["T"]), ".")
		f.kind, f.flags = d.text(d.inherited(f.dict, "FT")), int(d.number(d.inherited(f.dict, "Ff")))
		kids := d.array(f.dict["Kids"])
		if len(kids) == 0 {
			f.widgets = []types.Dict{f.dict}
		}
		for _, kid := range kids {
			if widget := d.dict(kid); widget != nil && widget["T"] == nil && widget["Kids"] == nil {
				f.widgets = append(f.widgets, widget)
			} else {
				walk(kid, f.name)
			}
		}
		if len(f.widgets) > 0 {
			all = append(all, f)
		}
	}
	for _, o := range d.array(d.form()["Fields"]) {
		walk(o, "")
	}
	return all
}

// Fill sets the field with the name. A box takes true or false, and a list or a
// group of buttons one of its choices.
func (d *Document) Fill(name, value string) error {
	if err := d.permit(mayFill); err != nil {
		return err
	}
	all := d.fields()
	named := slices.DeleteFunc(slices.Clone(all), func(f field) bool { return f.name != name })
	if len(named) == 0 {
		return noField(name, all)
	}
	for _, f := range named { // Some programs list a field once for each place that shows it.
		if err := d.fill(f, value); err != nil {
			return sdk.Errorf(sdk.InvalidArgument, "fields: %q %v", name, err)
		}
	}
	delete(d.form(), "XFA") // Acrobat would show the old values that it holds.
	if needs, _ := d.pdf.Dereference(d.form()["NeedAppearances"]); needs == types.Boolean(true) && !inHelvetica(value) {
		return d.drawAll(all)
	}
	return nil
}

// drawAll draws a form that had left this to the viewer, which would use a font
// that lacks some of the new characters.
func (d *Document) drawAll(fields []field) error {
	d.form()["NeedAppearances"] = types.Boolean(false)
	for _, f := range fields {
		value := d.text(d.inherited(f.dict, "V"))
		if stored, shown := d.choices(f); slices.Contains(stored, value) {
			value = shown[slices.Index(stored, value)]
		}
		if f.kind == "Tx" || f.kind == "Ch" && f.flags&comboBox != 0 {
			if err := d.show(f, value); err != nil {
				return err
			}
		} else if f.kind != "Sig" && slices.ContainsFunc(f.widgets, func(w types.Dict) bool { return w["AP"] == nil }) {
			d.form()["NeedAppearances"] = types.Boolean(true)
		}
	}
	return nil
}

func noField(name string, all []field) error {
	if len(all) == 0 {
		return sdk.Errorf(sdk.NotFound, "there is no field %q: the PDF has no form that can be filled", name)
	}
	var names []string
	for _, f := range all {
		names = append(names, f.name)
	}
	return sdk.Errorf(sdk.NotFound, "there is no field %q", name).WithHint("the form has %s", listed(names))
}

func listed(items []string) string {
	const most = 40
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, strconv.Quote(item))
	}
	if len(items) > most {
		quoted = append(quoted, "and more, which read_file shows")
	}
	return strings.Join(quoted, ", ")
}

func (d *Document) fill(f field, value string) error {
	switch {
	case f.flags&readOnly != 0:
		return errors.New("is read-only")
	case f.kind == "Tx":
		if most := int(d.number(d.inherited(f.dict, "MaxLen"))); most > 0 && utf8.RuneCountInString(value) > most {
			return fmt.Errorf("takes at most %d characters", most)
		}
		delete(f.dict, "RV") // the same in rich text
		return d.setText(f, value, value)
	case f.kind == "Ch":
		return d.choose(f, value)
	case f.kind == "Btn" && f.flags&pushButton == 0:
		return d.press(f, value)
	}
	return errors.New("is a button or a signature, which takes no value")
}

func (d *Document) setText(f field, stored, shown string) error {
	f.dict["V"] = types.NewHexLiteral([]byte(types.EncodeUTF16String(stored)))
	return d.show(f, shown)
}

func (d *Document) show(f field, shown string) error {
	if f.flags&password != 0 {
		shown = strings.Repeat("*", utf8.RuneCountInString(shown))
	}
	for _, widget := range f.widgets {
		if err := d.draw(f, widget, shown); err != nil {
			return err
		}
	}
	return nil
}

// pick finds a choice, forgiving the letter case if it must.
func pick(choices []string, value string) int {
	if at := slices.Index(choices, value); at >= 0 {
		return at
	}
	return slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(strings.TrimSpace(c), strings.TrimSpace(value)) })
}

// choices lists what a list's options store, and what they show.
func (d *Document) choices(f field) (stored, shown []string) {
	for _, option := range d.array(d.inherited(f.dict, "Opt")) {
		pair := d.array(option)
		if len(pair) < 2 {
			pair = types.Array{option, option}
		}
		stored, shown = append(stored, d.text(pair[0])), append(shown, d.text(pair[1]))
	}
	return stored, shown
}

func (d *Document) choose(f field, value string) error {
	stored, shown := d.choices(f)
	delete(f.dict, "I") // the index of the old choice
	if at := pick(slices.Concat(shown, stored), value); at >= 0 {
		return d.setText(f, stored[at%len(stored)], shown[at%len(shown)])
	}
	if value == "" || f.flags&comboBox != 0 && f.flags&editable != 0 {
		return d.setText(f, value, value)
	}
	return fmt.Errorf("takes one of %s", listed(shown))
}

const off = "Off"

// press sets a check box or a group of radio buttons.
func (d *Document) press(f field, value string) error {
	var states, labels []string
	names := d.array(d.inherited(f.dict, "Opt"))
	for i, widget := range f.widgets {
		states = append(states, d.onState(widget))
		if labels = append(labels, states[i]); i < len(names) {
			labels[i] = cmp.Or(d.text(names[i]), labels[i])
		}
	}
	chosen, single := off, len(slices.Compact(slices.Clone(states))) == 1
	switch at := pick(slices.Concat(labels, states), value); {
	case at >= 0:
		chosen = states[at%len(states)]
	case pick([]string{"", "false", "no", "off", "unchecked", "0"}, value) >= 0:
	case single && pick([]string{"true", "yes", "on", "checked", "x", "1"}, value) >= 0:
		chosen = states[0]
	case single && f.flags&radio == 0:
		return errors.New("takes true or false")
	default:
		return fmt.Errorf("takes one of %s", listed(labels))
	}
	f.dict["V"] = types.Name(chosen)
	for i, widget := range f.widgets {
		if widget["AS"] = types.Name(off); states[i] == chosen {
			widget["AS"] = types.Name(chosen)
		}
	}
	return nil
}

// onState is the name of a button's look when it is on.
func (d *Document) onState(widget types.Dict) string {
	for _, state := range slices.Sorted(maps.Keys(d.dict(d.dict(widget["AP"])["N"]))) {
		if state != off {
			return state
		}
	}
	return "Yes"
}
