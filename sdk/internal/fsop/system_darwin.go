package fsop

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// cloneACL is CLONE_ACL of <sys/clonefile.h>. Older releases reject it.
const cloneACL = 0x4

func native() system {
	rename := func(flag uint32) func(from, to string) error {
		return func(from, to string) error { return unix.RenamexNp(from, to, flag) }
	}
	return system{exchange: rename(unix.RENAME_SWAP), renameNew: rename(unix.RENAME_EXCL), draft: clonedDraft, clone: clone}
}

func clone(from, to string) error {
	err := unix.Clonefile(from, to, unix.CLONE_NOFOLLOW|cloneACL)
	if errors.Is(err, unix.EINVAL) {
		err = unix.Clonefile(from, to, unix.CLONE_NOFOLLOW)
	}
	return err
}

// clonedDraft starts from an emptied clone of like, which has what extended
// attributes do not carry: its flags, its date of creation and its access
// control list.
func clonedDraft(name, like string, perm fs.FileMode) (*os.File, func() error, error) {
	if like != "" && clone(like, name) == nil {
		f, err := os.OpenFile(name, os.O_RDWR|os.O_TRUNC|unix.O_NOFOLLOW, 0)
		return f, nil, err
	}
	return namedDraft(name, like, perm)
}
