package grep

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// commonBytes lists bytes from the most frequent in code and prose. One that is
// not listed counts as rare.
const commonBytes = " et\tarniso0,cl_dupfm.x()h1g/=\"b2v:y-{}w3k4*685;SE79TARICN[]OPLDM'FB"

// rareFrom is the rank from which a byte is best sought by itself.
const rareFrom = 40

// A needle finds a literal by looking for its two rarest bytes.
type needle struct {
	literal
	a, b int // their positions; a is the rarer
}

func newNeedle(l literal) *needle {
	n := &needle{literal: l}
	for i := range len(l.text) {
		if n.rarity(i) > n.rarity(n.a) {
			n.a = i
		}
	}
	n.b = n.a
	for i := range len(l.text) {
		if i != n.a && (n.b == n.a || n.rarity(i) > n.rarity(n.b)) {
			n.b = i
		}
	}
	return n
}

func (n *needle) rarity(i int) int {
	if n.text[i] >= 0xc0 {
		return 0 // the lead byte of UTF-8 is the same for a whole alphabet
	}
	if rank := strings.IndexByte(commonBytes, n.text[i]); rank >= 0 {
		return rank
	}
	return len(commonBytes)
}

// index returns the offset of the first occurrence at or after from, or -1.
func (n *needle) index(s []byte, from int) int {
	last := len(s) - len(n.text) // the last offset at which it fits
	if n.mask[n.a] == 0 && n.rarity(n.a) >= rareFrom {
		// IndexByte is the fastest for as long as the byte proves rare.
		for misses, start := 0, from; from <= last && misses < 8+(from-start)/128; misses++ {
			i := bytes.IndexByte(s[from+n.a:last+n.a+1], n.text[n.a])
			if i < 0 {
				return -1
			}
			if from += i; n.at(s, from) {
				return from
			}
			from++
		}
	}
	for from <= last {
		from += n.skip(s[from+n.a:last+n.a+1], s[from+n.b:last+n.b+1])
		for end := min(from+16, last+1); from < end; from++ {
			if n.at(s, from) {
				return from
			}
		}
	}
	return -1
}

// skip returns the length of a start of as and bs, in steps of 16 bytes, that
// nowhere has the needle's first rare byte in as opposite its second in bs.
func (n *needle) skip(as, bs []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	wantA, maskA := ones*uint64(n.text[n.a]), ones*uint64(n.mask[n.a])
	wantB, maskB := ones*uint64(n.text[n.b]), ones*uint64(n.mask[n.b])
	bs = bs[:len(as)]
	i := 0
	for ; i < len(as)-15; i += 16 {
		a, b := (*[16]byte)(as[i:i+16]), (*[16]byte)(bs[i:i+16])
		x := (load(a[:8]) | maskA ^ wantA) | (load(b[:8]) | maskB ^ wantB)
		y := (load(a[8:]) | maskA ^ wantA) | (load(b[8:]) | maskB ^ wantB)
		if ((x-ones)&^x|(y-ones)&^y)&highs != 0 { // some byte of x or y is zero
			break
		}
	}
	return i
}

func load(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

func (n *needle) at(s []byte, offset int) bool {
	for i, b := range s[offset : offset+len(n.text)] {
		if b|n.mask[i] != n.text[i] {
			return false
		}
	}
	return true
}
