package amend

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"
	"golang.org/x/text/unicode/norm"
)

const (
	padding          = 2.0
	minSize, maxSize = 5.0, 12.0
	leading          = 1.15
)

// draw gives a widget the picture of its new value, which is what viewers show
// and printers print.
func (d *Document) draw(f field, widget types.Dict, value string) error {
	text := norm.NFC.String(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", " ").Replace(value))
	rect := d.array(widget["Rect"])
	if len(rect) != 4 || d.number(d.dict(widget["MK"])["R"]) != 0 {
		d.leaveUndrawn(f, widget)
		return nil
	}
	b := textBox{
		width:  math.Abs(d.number(rect[2]) - d.number(rect[0])),
		height: math.Abs(d.number(rect[3]) - d.number(rect[1])),
		align:  d.number(d.inherited(widget, "Q")) / 2,
		size:   fontSize(cmp.Or(d.text(d.inherited(widget, "DA")), d.text(d.form()["DA"]))),
		wraps:  f.kind == "Tx" && f.flags&multiline != 0,
	}
	if f.kind == "Tx" && f.flags&comb != 0 {
		b.cells = int(d.number(d.inherited(f.dict, "MaxLen")))
	}
	content, resources, ok := d.write(b, text)
	if !ok {
		d.leaveUndrawn(f, widget)
		return nil
	}
	stream, err := d.pdf.NewStreamDictForBuf([]byte(d.frame(widget, b) + "/Tx BMC q\n" + content + "Q EMC"))
	if err != nil {
		return err
	}
	stream.Dict["Type"], stream.Dict["Subtype"] = types.Name("XObject"), types.Name("Form")
	stream.Dict["BBox"] = types.NewNumberArray(0, 0, b.width, b.height)
	stream.Dict["Resources"] = resources
	if err := stream.Encode(); err != nil {
		return err
	}
	ref, err := d.pdf.IndRefForNewObject(*stream)
	if err == nil {
		widget["AP"] = types.Dict{"N": *ref}
	}
	return err
}

func (d *Document) leaveUndrawn(f field, widget types.Dict) {
	delete(widget, "AP")
	d.form()["NeedAppearances"] = types.Boolean(true)
	d.note(fmt.Sprintf("%q is stored, but is left to the PDF viewer to draw, which some do not", f.name))
}

// fontSize reads the size in a default appearance such as "/Helv 10 Tf 0 g".
func fontSize(appearance string) float64 {
	words := strings.Fields(appearance)
	if at := slices.Index(words, "Tf"); at > 0 {
		if size, err := strconv.ParseFloat(words[at-1], 64); err == nil && size > 0 && size < 200 {
			return size
		}
	}
	return maxSize
}

// frame draws the widget's background and border, if it has them.
func (d *Document) frame(widget types.Dict, b textBox) string {
	var out strings.Builder
	look := d.dict(widget["MK"])
	for _, part := range []struct {
		key, paint string
		operators  map[int]string // by the number of components
	}{
		{"BG", "f", map[int]string{1: "g", 3: "rg", 4: "k"}},
		{"BC", "S", map[int]string{1: "G", 3: "RG", 4: "K"}},
	} {
		colour := d.array(look[part.key])
		if operator := part.operators[len(colour)]; operator != "" {
			out.WriteString("q ")
			for _, component := range colour {
				fmt.Fprintf(&out, "%.3f ", d.number(component))
			}
			fmt.Fprintf(&out, "%s 0.5 0.5 %.2f %.2f re %s Q\n", operator, b.width-1, b.height-1, part.paint)
		}
	}
	return out.String()
}

type textBox struct {
	width, height float64
	size          float64
	align         float64 // 0 for left, 1 for right
	wraps         bool
	cells         int // if each character has a box of its own
}

// fill draws text, smaller if it would not fit.
func (b textBox) fill(p pen, text string) {
	lines := b.lines(p, text)
	for b.size > minSize && !b.fits(p, lines) {
		b.size -= 0.5
		lines = b.lines(p, text)
	}
	y := (b.height - 0.72*b.size) / 2 // Capitals are that high.
	if b.wraps {
		y = max(y, b.height-padding-0.85*b.size)
	}
	for _, line := range lines {
		if b.cells > 0 {
			for i, char := range strings.Split(line, "") {
				p.Draw(char, (float64(i)+0.5)*b.width/float64(b.cells)-b.size*p.Width(char)/2, y, b.size)
			}
		} else {
			p.Draw(line, padding+b.align*max(b.width-2*padding-b.size*p.Width(line), 0), y, b.size)
		}
		y -= leading * b.size
	}
}

func (b textBox) lines(p pen, text string) []string {
	if !b.wraps {
		return []string{strings.ReplaceAll(text, "\n", " ")}
	}
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for word := range strings.SplitAfterSeq(paragraph, " ") {
			if line != "" && b.size*p.Width(line+strings.TrimRight(word, " ")) > b.width-2*padding {
				lines, line = append(lines, line), ""
			}
			line += word
		}
		lines = append(lines, line)
	}
	return lines
}

func (b textBox) fits(p pen, lines []string) bool {
	return float64(len(lines))*leading*b.size <= b.height+padding && !slices.ContainsFunc(lines, func(line string) bool {
		return b.size*p.Width(strings.TrimRight(line, " ")) > b.width-2*padding
	})
}
