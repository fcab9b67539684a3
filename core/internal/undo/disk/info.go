package disk

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// Kind is the type of a file.
type Kind string

// The kinds of file. Other stands for sockets, FIFOs and devices.
const (
	File    Kind = "file"
	Dir     Kind = "dir"
	Symlink Kind = "symlink"
	Other   Kind = "other"
)

// ID tells apart the files that exist at one time. Once a file is gone, its ID is
// handed out again: see [Info.SameFile].
type ID struct {
	Dev uint64 `json:"dev,omitempty"`
	Ino uint64 `json:"ino,omitempty"`
}

// Info describes a file. Times are in nanoseconds since 1970.
type Info struct {
	ID
	Kind   Kind   `json:"kind"`
	Mode   uint32 `json:"mode"` // the 07777 bits
	Size   int64  `json:"size,omitempty"`
	MTime  int64  `json:"mtime,omitempty"`
	CTime  int64  `json:"ctime,omitempty"`
	Born   int64  `json:"btime,omitempty"` // 0 if the file system does not say
	Links  uint64 `json:"links,omitempty"`
	UID    uint32 `json:"uid,omitempty"`
	GID    uint32 `json:"gid,omitempty"`
	Target string `json:"target,omitempty"`
	// Remote marks a file whose content is in a cloud. Reading it would download it.
	Remote bool `json:"-"`
}

// Is reports whether there is a file, and it is of the given kind.
func (i *Info) Is(kind Kind) bool { return i != nil && i.Kind == kind }

// HasOtherLinks reports whether this is a regular file with several hard links.
func (i *Info) HasOtherLinks() bool { return i.Is(File) && i.Links > 1 }

// SameFile reports whether two descriptions, made at different times, are of one
// file. Equal IDs do not prove it, but are all there is where births are unknown.
func (i *Info) SameFile(other *Info) bool {
	return i.ID == other.ID && (i.Born == other.Born || i.Born == 0 || other.Born == 0)
}

// Version names a regular file's content, once [Info.AwaitTick] has returned. It
// ends with the size, after a dash.
func (i *Info) Version() string {
	name := append(make([]byte, 0, 64), i.prefix()...)
	for _, n := range []int64{i.CTime, i.MTime} {
		name = append(strconv.AppendUint(name, uint64(n), 36), '-')
	}
	return string(strconv.AppendInt(name, i.Size, 10))
}

// Versions is a glob for every [Info.Version] of the file.
func (id ID) Versions() string { return id.prefix() + "*" }

func (id ID) prefix() string {
	return strconv.FormatUint(id.Dev, 36) + "-" + strconv.FormatUint(id.Ino, 36) + "-"
}

// AwaitTick returns when any further change to the file would alter its change
// time. File systems take that from a clock with coarse steps.
func (i *Info) AwaitTick() {
	const tick = 12 * time.Millisecond
	if age := time.Since(time.Unix(0, i.CTime)); age.Abs() < tick {
		time.Sleep(tick - age)
	}
}

// classified sets the kind from a Mode that still has its type bits, and clears
// what counts only for a regular file.
func classified(info Info) *Info {
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		info.Kind = File
	case unix.S_IFDIR:
		info.Kind = Dir
	case unix.S_IFLNK:
		info.Kind = Symlink
	default:
		info.Kind = Other
	}
	if info.Mode &= 0o7777; info.Kind != File {
		info.Size, info.Links, info.MTime, info.Born = 0, 0, 0, 0
	}
	return &info
}
