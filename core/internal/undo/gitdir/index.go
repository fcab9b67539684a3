package gitdir

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
)

// An index is git's list of staged files, as gitformat-index(5) lays it out.
type index struct {
	idSize int
	// entries holds each file's mode, object id, flags and path. It leaves out
	// the times and inode numbers, which git refreshes even on git status.
	entries    [][]byte
	extensions map[string][]byte
}

// IsIndex reports whether path is named like the index of a work tree.
func IsIndex(path string) bool {
	return strings.HasSuffix(path, "/index") && strings.Contains(path, "/.git/")
}

// Staged returns a digest of what the index at path has staged, or "" if the
// file alone does not tell.
func Staged(path string) string { return parseIndex(read(path)).digest() }

// parseIndex returns nil for anything but an index.
func parseIndex(data []byte) *index {
	// Only the repository's config says whether its ids are SHA-1 or SHA-256.
	if x := parseIndexWith(data, 20); x != nil {
		return x
	}
	return parseIndexWith(data, 32)
}

func parseIndexWith(data []byte, idSize int) *index {
	const (
		headerSize    = 12
		modeAt, idAt  = 24, 40
		extendedFlags = 0x4000
	)
	if len(data) < headerSize+idSize || string(data[:4]) != "DIRC" {
		return nil
	}
	version, entries := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	x, rest := &index{idSize: idSize, extensions: map[string][]byte{}}, data[headerSize:len(data)-idSize]
	for range entries {
		at := idAt + idSize + 2
		if len(rest) < at {
			return nil
		}
		if binary.BigEndian.Uint16(rest[at-2:])&extendedFlags != 0 {
			at += 2
		}
		// In version 4, a number of variable length comes before the path.
		for more := version == 4; more && at < len(rest); at++ {
			more = rest[at]&0x80 != 0
		}
		length := bytes.IndexByte(rest[min(at, len(rest)):], 0)
		end := at + length + 1
		if version < 4 {
			end = (end + 7) &^ 7
		}
		if length < 0 || end > len(rest) {
			return nil
		}
		x.entries = append(x.entries, append(bytes.Clone(rest[modeAt:modeAt+4]), rest[idAt:end]...))
		rest = rest[end:]
	}
	for len(rest) >= 8 {
		size := uint64(binary.BigEndian.Uint32(rest[4:]))
		if size > uint64(len(rest)-8) {
			return nil
		}
		x.extensions[string(rest[:4])], rest = rest[8:8+size], rest[8+size:]
	}
	if version < 2 || version > 4 || len(rest) > 0 {
		return nil
	}
	return x
}

func (x *index) digest() string {
	if x == nil {
		return ""
	}
	// An extension whose name starts with a capital is optional, and "sdir" is
	// empty. With any other, the entries do not tell all.
	for name := range x.extensions {
		if (name[0] < 'A' || name[0] > 'Z') && name != "sdir" {
			return ""
		}
	}
	sum := sha256.Sum256(bytes.Join(x.entries, nil))
	return hex.EncodeToString(sum[:])
}

// objects returns the ids of the staged files, and of the trees cached for them.
func (x *index) objects() (ids []string) {
	if x == nil {
		return nil
	}
	for _, entry := range x.entries {
		if binary.BigEndian.Uint32(entry) != submoduleMode {
			ids = append(ids, hex.EncodeToString(entry[4:4+x.idSize]))
		}
	}
	// Each cached tree is "path\0entries subtrees\n", then an id unless entries is negative.
	for rest := x.extensions["TREE"]; len(rest) > 0; {
		_, counts, _ := bytes.Cut(rest, []byte{0})
		_, rest, _ = bytes.Cut(counts, []byte{'\n'})
		if len(rest) >= x.idSize && counts[0] != '-' {
			ids, rest = append(ids, hex.EncodeToString(rest[:x.idSize])), rest[x.idSize:]
		}
	}
	return ids
}
