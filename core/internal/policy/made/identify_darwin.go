package made

import (
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// identify gives no id unless dir is a folder. APFS never uses an inode number again,
// and its times of birth move back when a program sets an earlier time of change.
func identify(dir string) (id string, born time.Time) {
	var s unix.Stat_t
	if unix.Lstat(dir, &s) != nil || s.Mode&unix.S_IFMT != unix.S_IFDIR {
		return "", time.Unix(s.Btim.Unix())
	}
	return strconv.FormatUint(s.Ino, 10), time.Unix(s.Btim.Unix())
}
