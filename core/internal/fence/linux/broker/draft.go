//go:build linux

package broker

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A Draft is an answer to an open for writing. The caller gets a file of its own in
// place of the one that it asked for. Once it has closed that, the real file gets
// the text if Accept agrees; a new file is otherwise removed again.
type Draft struct {
	// Max is the most bytes that are read of either file. Accept gets one more if there are.
	Max    int64
	Accept func(current, next string) bool
}

func (*Draft) Error() string { return "open a draft" }

// maxDrafts bounds the threads that wait for a draft to be closed.
const maxDrafts = 64

// A draft is one that its caller may still have open.
type draft struct {
	*Draft
	real int      // holds the real file
	text *os.File // the broker's own way to the draft

	// dir is -1 unless the real file was made for the draft, there under name.
	dir  int
	name string
}

// drafts are those that are open. The broker hears of no close, so each caller's
// descriptor holds a lock, which goes with its last copy.
type drafts struct {
	count atomic.Int32
	mu    sync.Mutex
	open  []*draft
}

// openDraft serves an open of a held file. made is its entry, if the open made it.
func (c *call) openDraft(answer *Draft, held int, made *entry, flags int) (err error) {
	if c.drafts.count.Load() >= maxDrafts {
		return unix.EMFILE
	}
	memory, err := unix.MemfdCreate("draft", unix.MFD_CLOEXEC)
	if err != nil {
		return err
	}
	d := &draft{Draft: answer, text: os.NewFile(uintptr(memory), "draft"), real: -1, dir: -1}
	defer func() {
		if err != nil {
			d.close()
		}
	}()
	if d.real, err = unix.Open(fdPath(held), unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
		return err
	}
	if made != nil {
		d.name = made.name
		if d.dir, err = unix.Openat(made.dir, ".", unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
			return err
		}
	}
	theirs, err := c.hold(c.proc.reopen(memory, flags&(unix.O_ACCMODE|unix.O_APPEND)))
	if err != nil {
		return err
	}
	if err := d.start(theirs, flags&unix.O_TRUNC == 0); err != nil {
		return err
	}
	c.file, c.closeFirst = theirs, true
	c.drafts.add(d)
	return nil
}

// start makes the draft look like the real file, and locks the caller's descriptor.
func (d *draft) start(theirs int, withText bool) error {
	var stat unix.Stat_t
	if err := unix.Fstat(d.real, &stat); err != nil {
		return err
	}
	if withText {
		if _, err := d.text.WriteString(d.current()); err != nil {
			return err
		}
	}
	if err := unix.Fchmod(theirs, stat.Mode&0o777); err != nil {
		return err
	}
	return unix.Flock(theirs, unix.LOCK_EX)
}

func (d *draft) current() string {
	file, err := os.Open(fdPath(d.real))
	if err != nil {
		return ""
	}
	defer file.Close()
	return d.read(file)
}

func (d *draft) read(file *os.File) string {
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, d.Max+1)) // what was read is what is judged
	return string(text)
}

func (all *drafts) add(d *draft) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open = append(all.open, d)
	all.count.Add(1)
	lock := int(d.text.Fd())
	go func() {
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			err = unix.Flock(lock, unix.LOCK_SH)
		}
		all.settle()
		d.close()
	}()
}

// settle completes the drafts that have been closed. It comes before each call, so
// a process finds what it has written.
func (all *drafts) settle() {
	if all.count.Load() == 0 {
		return
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	all.open = slices.DeleteFunc(all.open, func(d *draft) bool {
		if unix.Flock(int(d.text.Fd()), unix.LOCK_SH|unix.LOCK_NB) != nil {
			return false
		}
		d.complete()
		return true
	})
	all.count.Store(int32(len(all.open)))
}

// complete has nobody to tell of a failure: the caller has closed its file.
func (d *draft) complete() {
	current, next := d.current(), d.read(d.text)
	isNew := d.dir >= 0
	if !d.Accept(current, next) {
		if isNew {
			_ = unix.Unlinkat(d.dir, d.name, 0)
		}
		return
	}
	file := fdPath(d.real)
	var stat unix.Stat_t
	if isNew && unix.Fstat(int(d.text.Fd()), &stat) == nil {
		_ = unix.Chmod(file, 0o600)
		defer func() {
			_ = unix.Chmod(file, stat.Mode&0o777)
			_ = unix.UtimesNano(file, []unix.Timespec{stat.Atim, stat.Mtim})
		}()
	}
	if next != current {
		_ = os.WriteFile(file, []byte(next), 0)
	}
}

func (d *draft) close() {
	_, _, _ = d.text.Close(), unix.Close(d.real), unix.Close(d.dir)
}

// Settle completes the drafts that have been closed.
func (b *Broker) Settle() { b.drafts.settle() }
