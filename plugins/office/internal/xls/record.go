package xls

import (
	"encoding/binary"
	"errors"
	"math"
	"unicode/utf16"
)

// The kinds of record, by their names in [MS-XLS]. A digit tells the version of
// a kind that BIFF8 no longer has.
const (
	recInteger2    = 0x0002
	recNumber2     = 0x0003
	recLabel2      = 0x0004
	recBoolErr2    = 0x0005
	recFormula     = 0x0006
	recString2     = 0x0007
	recBOF2        = 0x0009
	recEOF         = 0x000A
	recHeader      = 0x0014
	recFooter      = 0x0015
	recExternSheet = 0x0017
	recLbl         = 0x0018
	recNote        = 0x001C
	recFormat2     = 0x001E
	recDate1904    = 0x0022
	recExternName  = 0x0023
	recFilePass    = 0x002F
	recFont        = 0x0031
	recContinue    = 0x003C
	recCodePage    = 0x0042
	recObj         = 0x005D
	recBoundSheet  = 0x0085
	recMulRk       = 0x00BD
	recRString     = 0x00D6
	recXF          = 0x00E0
	recMergeCells  = 0x00E5
	recSST         = 0x00FC
	recLabelSst    = 0x00FD
	recSupBook     = 0x01AE
	recTxO         = 0x01B6
	recHLink       = 0x01B8
	recRecalcID    = 0x01C1
	recNumber      = 0x0203
	recLabel       = 0x0204
	recBoolErr     = 0x0205
	recFormula3    = 0x0206
	recString      = 0x0207
	recRow         = 0x0208
	recBOF3        = 0x0209
	recArray       = 0x0221
	recXF3         = 0x0243
	recRK          = 0x027E
	recFormula4    = 0x0406
	recBOF4        = 0x0409
	recFormat      = 0x041E
	recXF4         = 0x0443
	recShrFmla     = 0x04BC
	recBOF         = 0x0809
	recSeriesText  = 0x100D
	recText        = 0x1025
	recObjectLink  = 0x1027
)

var errTruncated = errors.New("it ends too soon")

// records is what is left of a stream.
type records struct{ rest []byte }

// next takes a record off the stream, with the Continue records that follow it.
func (s *records) next() (r record, ok bool) {
	if r.kind, r.data, ok = s.cut(); !ok {
		return r, false
	}
	for len(s.rest) >= 2 && binary.LittleEndian.Uint16(s.rest) == recContinue {
		_, data, whole := s.cut()
		if !whole {
			break
		}
		r.continued = append(r.continued, data)
	}
	return r, true
}

func (s *records) cut() (kind int, data []byte, ok bool) {
	const header = 4
	if len(s.rest) < header {
		return 0, nil, false
	}
	end := header + int(binary.LittleEndian.Uint16(s.rest[2:]))
	if end > len(s.rest) {
		return 0, nil, false
	}
	kind, data, s.rest = int(binary.LittleEndian.Uint16(s.rest)), s.rest[header:end], s.rest[end:]
	return kind, data, true
}

// A record gives up its fields one after another. Past its end they are zero.
type record struct {
	kind      int
	data      []byte
	continued [][]byte
	short     bool // whether more was taken than it had
}

func (r *record) isBOF() bool {
	return (r.kind == recBOF || r.kind == recBOF2 || r.kind == recBOF3 || r.kind == recBOF4) && len(r.data) >= 4 && len(r.data) <= 20
}

func startsWithBOF(stream []byte) bool {
	first, ok := (&records{stream}).next()
	return ok && first.isBOF()
}

// more reports whether anything is left, and moves on to the piece that has it.
func (r *record) more() bool {
	for len(r.data) == 0 && len(r.continued) > 0 {
		r.data, r.continued = r.continued[0], r.continued[1:]
	}
	return len(r.data) > 0
}

// take gives the next n bytes, or as many as there are.
func (r *record) take(n int) []byte {
	if n <= len(r.data) {
		taken := r.data[:n]
		r.data = r.data[n:]
		return taken
	}
	var joined []byte
	for len(joined) < n && r.more() {
		joined = append(joined, r.take(min(n-len(joined), len(r.data)))...)
	}
	r.short = r.short || len(joined) < n
	return joined
}

func (r *record) unsigned(size int) uint64 {
	var field [8]byte
	copy(field[:], r.take(size))
	return binary.LittleEndian.Uint64(field[:])
}

func (r *record) u8() int        { return int(r.unsigned(1)) } //nolint:gosec // It fits.
func (r *record) u16() int       { return int(r.unsigned(2)) } //nolint:gosec // It fits.
func (r *record) u32() int       { return int(r.unsigned(4)) } //nolint:gosec // It fits.
func (r *record) float() float64 { return math.Float64frombits(r.unsigned(8)) }

// rk reads a number in its packed form: a whole number or the top of a float,
// perhaps in hundredths.
func (r *record) rk() float64 {
	const hundredths, whole = 1, 2
	packed := r.unsigned(4)
	x := math.Float64frombits(packed &^ 3 << 32)
	if packed&whole != 0 {
		x = float64(int32(packed) >> 2) //nolint:gosec // The top bit is its sign.
	}
	if packed&hundredths != 0 {
		x /= 100
	}
	return x
}

// The flags in front of a string's characters.
const (
	wideText     = 1
	phoneticText = 4
	richText     = 8
)

// A richString is text with the places where its font changes.
type richString struct {
	units []uint16
	runs  []fontRun
}

type fontRun struct{ start, font int }

// rich reads what follows the length of a string in BIFF8.
func (r *record) rich(length int) (s richString) {
	if length == 0 && !r.more() { // Some programs leave out the flags of an empty string.
		return s
	}
	flags, runs, phonetic := r.u8(), 0, 0
	if flags&richText != 0 {
		runs = r.u16()
	}
	if flags&phoneticText != 0 {
		phonetic = r.u32()
	}
	s.units = r.units(length, flags&wideText != 0)
	for ; runs > 0 && !r.short; runs-- {
		s.runs = append(s.runs, fontRun{r.u16(), r.u16()})
	}
	r.take(phonetic)
	return s
}

// units reads characters of one byte or of two. Where they run on into another
// piece, that starts by saying anew which they are.
func (r *record) units(count int, wide bool) []uint16 {
	units := make([]uint16, 0, min(count, len(r.data)))
	for len(units) < count && !r.short {
		switch {
		case len(r.data) == 0:
			wide = r.u8()&wideText != 0
		case wide:
			units = append(units, uint16(r.u16())) //nolint:gosec // It fits.
		default:
			units, r.data = append(units, uint16(r.data[0])), r.data[1:]
		}
	}
	return units
}

func decode(units []uint16) string { return string(utf16.Decode(units)) }
