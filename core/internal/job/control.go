package job

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// The control FIFO can be opened for writing only while a launcher reads it.
// That tells any server whether the job is attended, and lets it ask for a
// stop, with no pid that might have passed to another process.

const stopByte = 's'

// Attend marks the calling process as the job's launcher until it exits, and
// calls stop for each [Record.Stop].
func (r Record) Attend(stop func()) error {
	fifo, err := os.OpenFile(r.Path(controlFile), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	go func() {
		for request := make([]byte, 1); ; {
			if _, err := fifo.Read(request); err != nil {
				return
			}
			if request[0] == stopByte {
				stop()
			}
		}
	}()
	return nil
}

// Attended reports whether the job's launcher is alive. In doubt it says yes.
func (r Record) Attended() bool {
	err := r.write(nil)
	return !errors.Is(err, unix.ENXIO) && !errors.Is(err, unix.ENOENT)
}

// Stop asks the launcher to end the job with all its descendants, and reports
// whether there was a launcher to ask.
func (r Record) Stop() bool { return r.write([]byte{stopByte}) == nil }

func (r Record) write(request []byte) error {
	fd, err := unix.Open(r.Path(controlFile), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if len(request) > 0 {
		_, err = unix.Write(fd, request)
	}
	return err
}
