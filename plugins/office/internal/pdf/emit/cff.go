package emit

import (
	"encoding/binary"
	"math"
	"slices"
)

// This file writes the Compact Font Format (Adobe Technical Notes 5176 and 5177). Every
// font is embedded through its outlines, whatever its own format.

// The operators of dictionaries. Those from 0x0c00 take two bytes.
const (
	opFontBBox, opCharset, opCharStrings, opPrivate, opDefaultWidth = 5, 15, 17, 18, 20
	opROS, opCIDCount, opFDArray, opFDSelect                        = 0x0c1e, 0x0c22, 0x0c24, 0x0c25
)

// The operators of glyphs.
const opLineTo, opCurveTo, opEndChar, opMoveTo = 5, 8, 14, 21

// compactFont is a CID-keyed font in which each glyph's CID is its index. There must be
// two glyphs at least. The bounds are the left, bottom, right and top of them all.
func compactFont(name string, glyphs []glyph) (program []byte, bounds [4]int) {
	programs := make([][]byte, len(glyphs))
	for i, g := range glyphs {
		programs[i] = charString(g, &bounds)
	}
	var (
		count       = uint16(len(glyphs))
		charset     = binary.BigEndian.AppendUint16([]byte{2, 0, 1}, count-2)        // one range of CIDs, from 1
		fdSelect    = binary.BigEndian.AppendUint16([]byte{3, 0, 1, 0, 0, 0}, count) // one range, for the one font dictionary
		charStrings = index(programs...)
		private     = dictEntry(opDefaultWidth, 0)
	)
	// Operands have a fixed size, so the head's own length does not depend on the offsets in it.
	head := func(length int) []byte {
		const firstString = 391
		selectAt := length + len(charset)
		glyphsAt := selectAt + len(fdSelect)
		privateAt := glyphsAt + len(charStrings)
		top := slices.Concat(
			dictEntry(opROS, firstString, firstString+1, 0), dictEntry(opCIDCount, len(glyphs)), dictEntry(opFontBBox, bounds[:]...),
			dictEntry(opCharset, length), dictEntry(opFDSelect, selectAt), dictEntry(opCharStrings, glyphsAt), dictEntry(opFDArray, privateAt+len(private)),
		)
		return slices.Concat([]byte{1, 0, 4, 4}, index([]byte(name)), index(top), index([]byte("Adobe"), []byte("Identity")), index())
	}
	body := slices.Concat(head(len(head(0))), charset, fdSelect, charStrings)
	return slices.Concat(body, private, index(dictEntry(opPrivate, len(private), len(body)))), bounds
}

func index(items ...[]byte) []byte {
	out := binary.BigEndian.AppendUint16(nil, uint16(len(items)))
	if len(items) == 0 {
		return out
	}
	const offsetSize = 4
	out = binary.BigEndian.AppendUint32(append(out, offsetSize), 1)
	end := 1
	for _, item := range items {
		end += len(item)
		out = binary.BigEndian.AppendUint32(out, uint32(end))
	}
	return append(out, slices.Concat(items...)...)
}

func dictEntry(operator int, operands ...int) []byte {
	const int32Follows = 29
	var out []byte
	for _, n := range operands {
		out = binary.BigEndian.AppendUint32(append(out, int32Follows), uint32(n))
	}
	if operator > math.MaxUint8 {
		out = append(out, byte(operator>>8))
	}
	return append(out, byte(operator))
}

// charString draws a glyph, and widens the bounds to hold it.
func charString(g glyph, bounds *[4]int) []byte {
	out := appendOperand(nil, g.width)
	var penX, penY int
	for _, contour := range g.outline {
		for i, segment := range contour {
			for _, p := range segment {
				x, y := units(p.X), units(p.Y)
				out, penX, penY = appendOperand(appendOperand(out, x-penX), y-penY), x, y
				*bounds = [4]int{min(bounds[0], x), min(bounds[1], y), max(bounds[2], x), max(bounds[3], y)}
			}
			switch {
			case i == 0:
				out = append(out, opMoveTo)
			case len(segment) == 1:
				out = append(out, opLineTo)
			default:
				out = append(out, opCurveTo)
			}
		}
	}
	return append(out, opEndChar)
}

func appendOperand(out []byte, n int) []byte {
	const small, bias, int16Follows = 107, 139, 28
	if n >= -small && n <= small {
		return append(out, byte(n+bias))
	}
	return binary.BigEndian.AppendUint16(append(out, int16Follows), uint16(min(max(n, math.MinInt16), math.MaxInt16)))
}
