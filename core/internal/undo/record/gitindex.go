package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"strings"

	"github.com/paddock-mcp/paddock/core/internal/undo/disk"
)

// Git rewrites its index whenever anyone so much as runs git status, to refresh
// the file times cached there. That is nobody's work, so an index is compared
// by what is staged in it. The layout is that of gitformat-index(5).

// stagedHash returns a digest of what the git index at path has staged, or ""
// for any other file.
func stagedHash(path string) string {
	if !strings.HasSuffix(path, "/index") || !strings.Contains(path, "/.git/") {
		return ""
	}
	f, _, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return ""
	}
	defer f.Close()
	return stagedIn(f)
}

func stagedIn(index io.Reader) string {
	data, err := io.ReadAll(io.LimitReader(index, MaxHashed))
	if err != nil {
		return ""
	}
	// Only the repository's config says whether its object names are SHA-1 or SHA-256.
	for _, nameSize := range []int{20, 32} {
		if digest := digestIndex(data, nameSize); digest != "" {
			return digest
		}
	}
	return ""
}

func digestIndex(data []byte, nameSize int) string {
	const (
		headerSize    = 12
		modeAt, idAt  = 24, 40 // the rest of an entry's first 40 bytes is the cache
		extendedFlags = 0x4000
	)
	if len(data) < headerSize+nameSize || string(data[:4]) != "DIRC" {
		return ""
	}
	version, entries := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	rest, sum := data[headerSize:len(data)-nameSize], sha256.New()
	for range entries {
		at := idAt + nameSize + 2
		if len(rest) < at {
			return ""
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
			return ""
		}
		sum.Write(rest[modeAt : modeAt+4])
		sum.Write(rest[idAt:end])
		rest = rest[end:]
	}
	if version < 2 || version > 4 || !onlyCaches(rest) {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// onlyCaches reports whether the entries tell all, whatever these extensions
// hold. One whose name starts with a capital is optional; "sdir" is empty.
func onlyCaches(extensions []byte) bool {
	for len(extensions) >= 8 {
		name, size := string(extensions[:4]), uint64(binary.BigEndian.Uint32(extensions[4:]))
		if (name[0] < 'A' || name[0] > 'Z') && name != "sdir" || size > uint64(len(extensions)-8) {
			return false
		}
		extensions = extensions[8+size:]
	}
	return len(extensions) == 0
}
