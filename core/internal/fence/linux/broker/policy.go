//go:build linux

package broker

import (
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// A Policy decides what the confined processes may do. A method's error, a
// [unix.Errno], becomes the call's. Methods are called from many threads at once.
type Policy interface {
	// CheckFile decides an operation on one file, or on the socket at its path.
	CheckFile(Op, File) error
	// CheckLink decides whether a file may get the real path to as a second name.
	CheckLink(f File, to string) error
	// Rename decides a move, and carries it out by one of the [Move]'s methods.
	Rename(*Move) error
	// CheckAddress decides an operation on a socket that has no path. The address
	// is the zero value unless it is an IP one.
	CheckAddress(Op, netip.AddrPort) error
	// CheckProcess decides an operation on a process or a group.
	CheckProcess(Op, Target) error
	// Changing is called, and returns, just before an allowed change is made. to
	// is the new name in a Rename, and the existing one when Create makes a hard link.
	// Here a Truncate leaves nothing, and may be served by replacing the file.
	Changing(op Op, path, to string) error
}

// An Op is a set of the things that one call does. An open has Read, Write or
// both, with Create if the file is new; a bind to a path has Create and Bind.
// Every other call does one thing.
type Op uint32

// The operations.
const (
	Read          Op = 1 << iota // open for reading, or list
	Write                        // open for writing
	Create                       // make a file of any type
	CreateUnnamed                // O_TMPFILE, in a folder
	Truncate
	Append // only for Changing: a Write that can only add to the file
	Remove
	Rename
	Chmod
	Chown
	SetTimes
	SetXattr // set or remove one
	SetACL   // SetXattr, of the attribute that also sets the mode
	Stat     // also access and readlink

	NewSocket // asked only if the filter sends it
	Bind
	Listen
	Connect

	Exec // asked only if the filter sends it: of the file if it is advisory, else of the process
	Signal
	Probe // signal 0, which only asks whether the target exists
	Limit // read or set a resource limit
	Serve // only told: the caller's memory is closed to the broker, so its call fails
)

// A Substitute is an answer to an open for reading. The caller gets a file with
// this text, which it cannot change, in place of the one that it asked for.
type Substitute struct{ Text []byte }

func (*Substitute) Error() string { return "open a substitute" }

// A File is one that exists, or that a call would make. Of the latter, Stat
// holds only the mode.
type File struct {
	// Path is its real path, or the one it last had. It is empty for what never
	// had one: a pipe, a socket, a memfd. A process's controlling terminal, when
	// it is opened as such, has the path /dev/tty.
	Path string
	Stat unix.Stat_t
	// Own marks a terminal that the confined processes made or were given, and,
	// in a Connect, a socket that they bound.
	Own bool
	// NewMode is the mode that a Chmod asks for.
	NewMode uint32
	// Target is where a symbolic link that is being made will lead.
	Target string
	// Caller is the thread that asks, in an open, a creation, a move or a removal.
	Caller int

	fd       int // an O_PATH descriptor that holds the file, or -1
	unlinked bool
}

// Is reports whether the file is of a type, such as [unix.S_IFDIR].
func (f File) Is(fileType uint32) bool { return f.Stat.Mode&unix.S_IFMT == fileType }

// Held gives a link to the very file that an open, [Move.Source] or [Move.Replaced]
// found, whatever has its name now. It is empty for any other.
func (f File) Held() string {
	if f.fd < 0 {
		return ""
	}
	return fdPath(f.fd)
}

// Open opens the held file for reading.
func (f File) Open() (*os.File, error) { return os.Open(f.Held()) }

// A Target is the process, or the group, that a call is aimed at.
type Target struct {
	ID     int  // as kill(2) numbers it
	Self   bool // it is the caller
	Inside bool // it is confined with the caller; of a group, that every member is
}
