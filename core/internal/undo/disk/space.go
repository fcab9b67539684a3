package disk

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

// Block is the unit in which files usually take up room.
const Block = 4096

// Plenty is more bytes than any disk has, and is safe to add to.
const Plenty = 1 << 60

// Space returns the bytes available in dir's file system, and its size. Both
// are [Plenty] if it does not say.
func Space(dir string) (free, total int64) {
	var st unix.Statfs_t
	if unix.Statfs(dir, &st) != nil || st.Blocks == 0 {
		return Plenty, Plenty
	}
	size := uint64(st.Bsize)
	return int64(min(st.Bavail, Plenty/size) * size), int64(min(st.Blocks, Plenty/size) * size)
}

// Used returns the room that the file at path takes up, which its holes do not.
func Used(path string) int64 {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return 0
	}
	return st.Blocks * 512
}

// Extents yields the start and end of each stretch of f's first size bytes that is
// no hole. It moves f's offset.
func Extents(f *os.File, size int64) iter.Seq2[int64, int64] {
	return func(yield func(start, end int64) bool) {
		for at := int64(0); at < size; {
			start, err := f.Seek(at, unix.SEEK_DATA)
			if errors.Is(err, unix.ENXIO) || start >= size {
				return
			}
			end, endErr := f.Seek(start, unix.SEEK_HOLE)
			if err != nil || endErr != nil || end <= at { // this file system does not tell
				start, end = at, size
			}
			if at = min(end, size); !yield(start, at) {
				return
			}
		}
	}
}

var zeros [Block]byte

// WriteSparse writes data at an offset, but for its blocks of zeros.
func WriteSparse(w io.WriterAt, data []byte, offset int64) error {
	start := 0
	for at := 0; start < len(data); at += Block {
		block := data[min(at, len(data)):min(at+Block, len(data))]
		if !bytes.Equal(block, zeros[:len(block)]) {
			continue
		}
		if start < at {
			if _, err := w.WriteAt(data[start:min(at, len(data))], offset+int64(start)); err != nil {
				return err
			}
		}
		start = at + Block
	}
	return nil
}
