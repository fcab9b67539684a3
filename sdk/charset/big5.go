package charset

import (
	"encoding/binary"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/traditionalchinese"
)

// standardBig5 replaces the codes of Hong Kong's supplement that the encoder
// chose for characters, such as 包 and 港, that Big5 itself has. Windows and
// iconv cannot read those.
func standardBig5(raw []byte) {
	for ; len(raw) > 1; raw = raw[1:] {
		if raw[0] >= utf8.RuneSelf {
			if code, ok := big5Twins()[binary.BigEndian.Uint16(raw)]; ok {
				binary.BigEndian.PutUint16(raw, code)
			}
			raw = raw[1:]
		}
	}
}

var big5Twins = sync.OnceValue(func() map[uint16]uint16 {
	isStandard := func(code uint16) bool { return 0xa140 <= code && code <= 0xc67e || 0xc940 <= code && code <= 0xf9fe }
	decoder, encoder := traditionalchinese.Big5.NewDecoder(), traditionalchinese.Big5.NewEncoder()
	twins := map[uint16]uint16{}
	for code := uint16(0xa140); code <= 0xf9fe; code++ {
		char, _ := decoder.Bytes(binary.BigEndian.AppendUint16(nil, code))
		if chosen, err := encoder.Bytes(char); err == nil && isStandard(code) && !isStandard(binary.BigEndian.Uint16(chosen)) {
			twins[binary.BigEndian.Uint16(chosen)] = code
		}
	}
	return twins
})
