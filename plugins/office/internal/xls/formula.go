package xls

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/a1"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/book"
	"github.com/paddock-mcp/paddock/plugins/office/internal/sheet/numfmt"
)

// The tokens of a formula, which is stored with its operators last. Those from
// ptgArray on come in three classes, which read alike.
const (
	ptgExp       = 0x01
	ptgAdd       = 0x03
	ptgRange     = 0x11
	ptgUplus     = 0x12
	ptgUminus    = 0x13
	ptgPercent   = 0x14
	ptgParen     = 0x15
	ptgMissArg   = 0x16
	ptgStr       = 0x17
	ptgAttr      = 0x19
	ptgErr       = 0x1C
	ptgBool      = 0x1D
	ptgInt       = 0x1E
	ptgNum       = 0x1F
	ptgArray     = 0x20
	ptgFunc      = 0x21
	ptgFuncVar   = 0x22
	ptgName      = 0x23
	ptgRef       = 0x24
	ptgArea      = 0x25
	ptgMemArea   = 0x26
	ptgMemErr    = 0x27
	ptgMemNoMem  = 0x28
	ptgMemFunc   = 0x29
	ptgRefErr    = 0x2A
	ptgAreaErr   = 0x2B
	ptgRefN      = 0x2C
	ptgAreaN     = 0x2D
	ptgNameX     = 0x39
	ptgRef3d     = 0x3A
	ptgArea3d    = 0x3B
	ptgRefErr3d  = 0x3C
	ptgAreaErr3d = 0x3D
)

// operators are those from ptgAdd to ptgRange.
var operators = [...]string{"+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"}

// The size of a sheet in BIFF8.
const rows, columns = 1 << 16, 1 << 8

// A decompiler puts one formula into words.
type decompiler struct {
	*workbook
	tokens record
	extra  *record // what follows the tokens: the values of arrays
	origin a1.Ref
	stack  []string
	failed bool
}

// decompile reads a formula whose tokens take size bytes, as the cell at origin has it.
func (w *workbook) decompile(r *record, size int, origin a1.Ref) (string, bool) {
	const maxLength = 8192 // Excel's own limit
	d := decompiler{workbook: w, tokens: record{data: r.take(size)}, extra: r, origin: origin}
	for d.tokens.more() && !d.failed {
		token := d.tokens.u8()
		if token > ptgArray {
			token = token&0x1F | ptgArray
		}
		d.step(token)
		d.failed = d.failed || len(at(d.stack, len(d.stack)-1)) > maxLength
	}
	return at(d.stack, 0), len(d.stack) == 1 && !d.failed && !d.tokens.short && !r.short
}

func (d *decompiler) push(text string) { d.stack = append(d.stack, text) }

// join replaces the last count operands with one.
func (d *decompiler) join(opening string, count int, between, closing string) {
	from := len(d.stack) - count
	if d.failed = from < 0; !d.failed {
		d.stack = append(d.stack[:from], opening+strings.Join(d.stack[from:], between)+closing)
	}
}

func (d *decompiler) step(token int) {
	switch t := &d.tokens; token {
	case ptgUplus:
		d.join("+", 1, "", "")
	case ptgUminus:
		d.join("-", 1, "", "")
	case ptgPercent:
		d.join("", 1, "", "%")
	case ptgParen:
		d.join("(", 1, "", ")")
	case ptgAttr:
		const choose, sum = 0x04, 0x10
		if kind, value := t.u8(), t.u16(); kind&choose != 0 {
			t.take(2 * (value + 1))
		} else if kind&sum != 0 {
			d.join("SUM(", 1, "", ")")
		}
	case ptgFunc:
		f := functions[t.u16()]
		d.call(f.name, f.arguments)
	case ptgFuncVar:
		const named = 255 // by its first operand
		count, index := t.u8()&0x7F, t.u16()
		if from := len(d.stack) - count; index == named && count > 0 && from >= 0 {
			d.call(d.stack[from], count-1)
			d.stack = append(d.stack[:from], d.stack[from+1:]...)
		} else {
			d.call(functions[index].name, count)
		}
	case ptgMemArea:
		t.take(6)
		d.extra.take(8 * d.extra.u16())
	case ptgMemErr, ptgMemNoMem:
		t.take(6)
	case ptgMemFunc:
		t.take(2)
	default:
		if token >= ptgAdd && token <= ptgRange {
			d.join("", 2, operators[token-ptgAdd], "")
		} else {
			d.push(d.operand(token))
		}
	}
}

func (d *decompiler) call(name string, count int) {
	d.join(name+"(", count, ",", ")")
	d.failed = d.failed || name == ""
}

func (d *decompiler) operand(token int) string {
	switch t := &d.tokens; token {
	case ptgMissArg:
		return ""
	case ptgStr:
		return quoted(d.text(t, t.u8()))
	case ptgErr, ptgBool:
		return constant(boolOrError(t.u8(), token == ptgErr))
	case ptgInt:
		return strconv.Itoa(t.u16())
	case ptgNum:
		return numfmt.Plain(t.float())
	case ptgArray:
		t.take(7)
		return d.array()
	case ptgName:
		return d.known(at(d.defined, t.u32()-1))
	case ptgNameX:
		source, index := at(d.books, at(d.ranges, t.u16()).book), t.u32()-1
		if source.own {
			return d.known(at(d.defined, index))
		}
		return source.prefix("!") + d.known(at(source.names, index))
	case ptgRef, ptgRefN:
		return d.corner(t.u16(), t.u16(), token == ptgRefN).String()
	case ptgArea, ptgAreaN:
		return d.area(token == ptgAreaN)
	case ptgRef3d:
		return d.sheetName(t.u16()) + d.corner(t.u16(), t.u16(), d.extra.kind == recShrFmla).String()
	case ptgArea3d:
		return d.sheetName(t.u16()) + d.area(d.extra.kind == recShrFmla)
	case ptgRefErr, ptgAreaErr, ptgRefErr3d, ptgAreaErr3d:
		t.take(map[int]int{ptgRefErr: 4, ptgAreaErr: 8, ptgRefErr3d: 6, ptgAreaErr3d: 10}[token])
		return "#REF!"
	}
	return d.known("")
}

// known fails the formula if a name that it needs is missing.
func (d *decompiler) known(name string) string {
	d.failed = d.failed || name == ""
	return name
}

func quoted(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

func constant(v book.Value) string {
	if v.Kind == book.Bool {
		return strings.ToUpper(strconv.FormatBool(v == book.BoolValue(true)))
	}
	return v.Text
}

func (d *decompiler) array() string {
	const number, text, boolean, failure = 0x01, 0x02, 0x04, 0x10
	r := d.extra
	width, height := r.u8()+1, r.u16()+1
	var lines []string
	for ; height > 0 && !r.short; height-- {
		items := make([]string, width)
		for i := range items {
			switch kind := r.u8(); kind {
			case number:
				items[i] = numfmt.Plain(r.float())
			case text:
				items[i] = quoted(d.text(r, r.u16()))
			case boolean, failure:
				items[i] = constant(boolOrError(int(at(r.take(8), 0)), kind == failure))
			default:
				r.take(8)
			}
		}
		lines = append(lines, strings.Join(items, ","))
	}
	return "{" + strings.Join(lines, ";") + "}"
}

// corner reads one end of a reference. In a shared formula, what is not fixed is
// an offset from the origin.
func (d *decompiler) corner(row, col int, shared bool) a1.Corner {
	const movingCol, movingRow = 0x4000, 0x8000
	c := a1.Corner{FixedRow: col&movingRow == 0, FixedCol: col&movingCol == 0}
	if shared && !c.FixedRow {
		row += d.origin.Row - 1
	}
	if shared && !c.FixedCol {
		col += d.origin.Col - 1
	}
	c.Ref = a1.Ref{Row: row%rows + 1, Col: col%columns + 1}
	return c
}

func (d *decompiler) area(shared bool) string {
	t := &d.tokens
	top, bottom := t.u16(), t.u16()
	from, to := d.corner(top, t.u16(), shared), d.corner(bottom, t.u16(), shared)
	if from.Row == 1 && to.Row == rows {
		from.Row, from.FixedRow, to.Row, to.FixedRow = 0, false, 0, false
	} else if from.Col == 1 && to.Col == columns {
		from.Col, from.FixedCol, to.Col, to.FixedCol = 0, false, 0, false
	}
	return from.String() + ":" + to.String()
}

// sheetName is what goes in front of a reference to a range of sheets.
func (d *decompiler) sheetName(index int) string {
	span := at(d.ranges, index)
	source := at(d.books, span.book)
	name := func(sheet int) string {
		if source.own {
			return at(d.sheets, sheet).name
		}
		return at(source.sheets, sheet)
	}
	first, last := name(span.first), name(span.last)
	if first == "" || last == "" {
		return "#REF!"
	}
	if first != last {
		first += ":" + last
	}
	if first = source.prefix("") + first; !plainSheet.MatchString(first) {
		first = "'" + strings.ReplaceAll(first, "'", "''") + "'"
	}
	return first + "!"
}

// plainSheet matches what needs no quotes. They do no harm around the rest.
var plainSheet = regexp.MustCompile(`^(\[\d+\])?[A-Za-z_]\w*(:[A-Za-z_]\w*)?$`)

// names holds what formulas refer to by a number.
type names struct {
	defined []string
	books   []source
	ranges  []sheetRange
	others  int // how many of the books are other workbooks
}

// A source is this workbook, another one, or the functions of add-ins.
type source struct {
	own           bool
	number        int // from 1 among the other workbooks, as an .xlsx file numbers them
	sheets, names []string
}

func (s source) prefix(after string) string {
	if s.number == 0 {
		return ""
	}
	return "[" + strconv.Itoa(s.number) + "]" + after
}

type sheetRange struct{ book, first, last int }

// builtinNames are stored as one character, whose code is their index.
var builtinNames = strings.Fields(`Consolidate_Area Auto_Open Auto_Close Extract Database Criteria Print_Area Print_Titles`)

func (n *names) readName(r *record) {
	text := func(length int) string { return decode(r.rich(length).units) }
	switch r.kind {
	case recLbl:
		r.take(3)
		length := r.u8()
		r.take(10)
		name := text(length)
		if len(name) == 1 {
			name = cmp.Or(at(builtinNames, int(name[0])), name)
		}
		n.defined = append(n.defined, name)
	case recSupBook:
		const own, addIns = 0x0401, 0x3A01
		count, length := r.u16(), r.u16()
		s := source{own: length == own}
		if length != own && length != addIns {
			s.number, n.others = n.others+1, n.others+1
			for text(length); count > 0 && r.more(); count-- {
				s.sheets = append(s.sheets, text(r.u16()))
			}
		}
		n.books = append(n.books, s)
	case recExternName:
		if r.take(6); len(n.books) > 0 {
			s := &n.books[len(n.books)-1]
			s.names = append(s.names, text(r.u8()))
		}
	case recExternSheet:
		for r.take(2); r.more(); {
			n.ranges = append(n.ranges, sheetRange{r.u16(), r.u16(), r.u16()})
		}
	}
}
