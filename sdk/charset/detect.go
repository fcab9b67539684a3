package charset

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// Certainty says how far the name of a file's encoding can be trusted.
type Certainty uint8

// The degrees of certainty.
const (
	Known Certainty = iota // the file is UTF-8 or has a BOM, or a person named its encoding
	Guess
	WeakGuess // good enough to read by, but not to write anything but ASCII
)

// Points on the detector's scale of confidence, which ends at 100.
const (
	noEvidence = 10 // what it gives to any encoding in which the bytes are legal
	firm       = 30
	firmLead   = 20 // over the next best
)

const (
	sampleSize = 8 << 10 // as much as the detector looks at
	// reach is how much ASCII on each side of other bytes goes into a sample.
	reach = 12
)

// Detect names the encoding of text that has no byte order mark. It reads until
// it has seen enough that is not ASCII, which may be to the end.
func Detect(r io.Reader) (Encoding, Certainty, error) {
	sample, err := sampleOf(r)
	if err != nil || utf8.Valid(sample) {
		return UTF8, Known, err
	}
	// The detector gives up on UTF-8 at the first stray byte.
	switch whole, stray := countUTF8(sample); {
	case whole > stray:
		return UTF8, Guess, nil
	case whole == stray:
		return UTF8, WeakGuess, nil
	}
	e, certainty := guess(sample)
	return e, certainty, nil
}

func guess(sample []byte) (Encoding, Certainty) {
	// DetectBest would settle a tie by which goroutine ends first.
	results, _ := chardet.NewTextDetector().DetectAll(sample) // its only error is that there are none
	slices.SortFunc(results, func(a, b chardet.Result) int {
		return cmp.Or(b.Confidence-a.Confidence, cmp.Compare(a.Charset, b.Charset))
	})
	results = append(results, chardet.Result{}, chardet.Result{})
	best, next := results[0], results[1]
	codec, _ := htmlindex.Get(best.Charset) // as browsers do, take ISO-8859-1 for Windows-1252
	e, ok := usable(codec)
	switch {
	case !ok || best.Confidence <= noEvidence:
		return Encoding{charmap.Windows1252}, WeakGuess
	case best.Confidence < firm || best.Confidence-next.Confidence < firmLead,
		// It cannot tell these from Windows-1250 and -1253, which store a few letters elsewhere.
		codec == charmap.ISO8859_2, codec == charmap.ISO8859_7:
		return e, WeakGuess
	}
	return e, Guess
}

func countUTF8(b []byte) (whole, stray int) {
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		if b = b[size:]; size > 1 {
			whole++
		} else if r == utf8.RuneError {
			stray++
		}
	}
	return whole, stray
}

// sampleOf gathers the bytes that are not ASCII, with their neighbours. Given a
// whole file, the detector would judge source code by its English keywords.
func sampleOf(r io.Reader) ([]byte, error) {
	var sample []byte
	buf, owed := make([]byte, 32<<10), 0
	for held := 0; ; {
		n, err := io.ReadFull(r, buf[held:])
		rest := buf[:held+n]
		for len(rest) > 0 {
			if len(sample) >= sampleSize && (utf8.RuneStart(rest[0]) || len(sample) > sampleSize+utf8.UTFMax) {
				return sample, nil
			}
			if owed == 0 {
				ascii := asciiPrefix(rest)
				if ascii == len(rest) {
					break
				}
				sample, rest = append(sample, rest[max(ascii-reach, 0):ascii]...), rest[ascii:]
			}
			if owed--; rest[0] >= utf8.RuneSelf {
				owed = reach
			}
			sample, rest = append(sample, rest[0]), rest[1:]
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return sample, nil
		} else if err != nil {
			return nil, err
		}
		held = copy(buf, rest[max(len(rest)-reach, 0):])
	}
}

// IsASCII reports whether b reads the same in every encoding but UTF-16.
func IsASCII(b []byte) bool { return asciiPrefix(b) == len(b) }

func asciiPrefix(b []byte) int {
	rest := b
	for len(rest) >= 8 && binary.LittleEndian.Uint64(rest)&0x8080808080808080 == 0 {
		rest = rest[8:]
	}
	return len(b) - len(bytes.TrimLeftFunc(rest, func(r rune) bool { return r < utf8.RuneSelf }))
}
