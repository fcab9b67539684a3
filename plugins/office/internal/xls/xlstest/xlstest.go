// Package xlstest writes binary workbooks for tests, record by record. It shares
// no code with the reader.
package xlstest

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// Fields lays out values: an int takes two bytes, a string is its own bytes, and
// any other has the size of its type.
func Fields(values ...any) (data []byte) {
	for _, v := range values {
		switch v := v.(type) {
		case int:
			data = append(data, byte(v), byte(v>>8)) //nolint:gosec // The low bytes are wanted.
		case string:
			data = append(data, v...)
		default:
			data, _ = binary.Append(data, binary.LittleEndian, v)
		}
	}
	return data
}

// Record is a record of the kind, with [Fields].
func Record(kind int, values ...any) []byte {
	data := Fields(values...)
	return Fields(kind, len(data), data)
}

// Wide is text in UTF-16.
func Wide(text string) []byte { return Fields(utf16.Encode([]rune(text))) }

// Text is a string of BIFF8 with its length in two bytes.
func Text(text string) []byte { return Fields(len(Wide(text))/2, "\x01", Wide(text)) }

// ShortText is like [Text], with the length in one byte.
func ShortText(text string) []byte { return slices.Delete(Text(text), 1, 2) }

// Substream is records between a BOF of BIFF8 for that content, and an EOF.
func Substream(content int, records ...[]byte) []byte {
	return slices.Concat(Record(0x809, 0x600, content, make([]byte, 12)), slices.Concat(records...), Record(0x0A))
}

// Workbook is a stream with some global records and one sheet, named Data.
func Workbook(globals []byte, cells ...[]byte) []byte {
	head := func(start int) []byte {
		return Substream(0x05, globals, Record(0x85, start, start>>16, 0, ShortText("Data")))
	}
	return append(head(len(head(0))), Substream(0x10, cells...)...)
}

// Compound is a compound file with one stream, of at most 60 KB.
func Compound(name string, stream []byte) []byte {
	const sector, least, none, end, ofTable = 512, 4096, int32(-1), int32(-2), int32(-3)
	count := max(len(stream)+sector-1, least) / sector
	table := slices.Repeat([]int32{none}, sector/4)
	table[0], table[1] = ofTable, end
	for i := range int32(count) { //nolint:gosec // It is small.
		table[2+i] = 3 + i
	}
	table[1+count] = end
	entry := func(name string, kind byte, child, start int32, size int) []byte {
		wide := Wide(name + "\x00")
		return Fields(wide, make([]byte, 64-len(wide)), len(wide), kind, "\x01", none, none, child, make([]byte, 36), start, size, size>>16, int32(0))
	}
	return Fields(
		"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", make([]byte, 16), 0x3E, 3, 0xFFFE, 9, 6, make([]byte, 10),
		[]int32{1, 1, 0, least, end, 0, end, 0, 0}, bytes.Repeat([]byte{0xFF}, 108*4),
		table, entry("Root Entry", 5, 1, end, 0), entry(name, 2, none, 2, count*sector), make([]byte, 256),
		stream, make([]byte, count*sector-len(stream)))
}
