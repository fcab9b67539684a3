package xls

import (
	"bytes"
	"crypto/md5"  //nolint:gosec // The format uses it.
	"crypto/rc4"  //nolint:gosec // The format uses it.
	"crypto/sha1" //nolint:gosec // The format uses it.
	"encoding/binary"
	"slices"
)

// noPassword is what Excel encrypts a workbook with when only its structure is
// protected, and tries before it asks for one. [MS-XLS] gives it, here in UTF-16.
const noPassword = "V\x00e\x00l\x00v\x00e\x00t\x00S\x00w\x00e\x00a\x00t\x00s\x00h\x00o\x00p\x00"

// unlock decrypts the records from start on, in place, and reports true if the
// workbook opens without a password. [MS-OFFCRYPTO] has the two schemes.
func unlock(filePass *record, stream []byte, start int) bool {
	const usesRC4, blockSize, header = 1, 1024, 4
	if filePass.u16() != usesRC4 {
		return false
	}
	s := readScheme(filePass)
	check := slices.Concat(s.verifier, s.verifierHash)
	s.xor(0, check)
	if filePass.short || !bytes.Equal(s.hash(check[:len(s.verifier)]), check[len(s.verifier):]) {
		return false
	}
	plain := slices.Clone(stream)
	for at := 0; at < len(plain); at += blockSize {
		s.xor(at/blockSize, plain[at:min(at+blockSize, len(plain))])
	}
	for rest := (records{stream[start:]}); ; {
		at := len(stream) - len(rest.rest) + header
		kind, data, ok := rest.cut()
		if !ok {
			return true
		}
		switch kind {
		case recBOF: // These are stored as they are, like others that are not read here.
		case recBoundSheet:
			copy(data[min(4, len(data)):], plain[min(at+4, len(plain)):])
		default:
			copy(data, plain[at:])
		}
	}
}

type scheme struct {
	hash                   func([]byte) []byte
	base                   []byte // of each block's key
	keySize                int
	verifier, verifierHash []byte
}

func readScheme(r *record) (s scheme) {
	const saltSize, oldest = 16, 1
	major := r.u16()
	if r.take(2); major == oldest {
		s.hash = func(data []byte) []byte { sum := md5.Sum(data); return sum[:] } //nolint:gosec // As above.
		salted := slices.Concat(s.hash([]byte(noPassword))[:5], r.take(saltSize))
		s.base, s.keySize = s.hash(bytes.Repeat(salted, 16))[:5], md5.Size
		s.verifier, s.verifierHash = r.take(saltSize), r.take(md5.Size)
		return s
	}
	s.hash = func(data []byte) []byte { sum := sha1.Sum(data); return sum[:] } //nolint:gosec // As above.
	r.take(4)
	header := record{data: r.take(r.u32())}
	header.take(16)
	s.keySize = min(max(header.u32()/8, 5), 16)
	r.take(4)
	s.base = s.hash(slices.Concat(r.take(saltSize), []byte(noPassword)))
	s.verifier = r.take(saltSize)
	r.take(4)
	s.verifierHash = r.take(sha1.Size)
	return s
}

// xor decrypts the start of a block.
func (s scheme) xor(block int, data []byte) {
	key := s.hash(binary.LittleEndian.AppendUint32(slices.Clip(s.base), uint32(block)))[:s.keySize] //nolint:gosec // A file is far smaller.
	if len(key) == 5 {
		key = append(key, make([]byte, 11)...)
	}
	cipher, _ := rc4.NewCipher(key) //nolint:gosec // Its size is valid.
	cipher.XORKeyStream(data, data)
}
