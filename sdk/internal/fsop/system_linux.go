package fsop

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

func native() system {
	rename := func(flag uint) func(from, to string) error {
		return func(from, to string) error { return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, flag) }
	}
	return system{exchange: rename(unix.RENAME_EXCHANGE), renameNew: rename(unix.RENAME_NOREPLACE), draft: namelessDraft}
}

// namelessDraft leaves nothing behind if the process is killed while it writes.
func namelessDraft(name, like string, perm fs.FileMode) (*os.File, func() error, error) {
	f, err := os.OpenFile(filepath.Dir(name), os.O_RDWR|unix.O_TMPFILE, perm)
	if err != nil {
		return namedDraft(name, like, perm)
	}
	publish := func() error {
		return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(f.Fd())), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
	}
	return f, publish, nil
}
