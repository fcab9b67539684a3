package made

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// identify gives no id unless dir is a folder. Some file systems give no time of birth.
func identify(dir string) (id string, born time.Time) {
	var s unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, dir, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE|unix.STATX_INO|unix.STATX_BTIME, &s)
	if born = time.Unix(s.Btime.Sec, int64(s.Btime.Nsec)); err != nil || s.Mode&unix.S_IFMT != unix.S_IFDIR {
		return "", born
	}
	return fmt.Sprintf("%d-%d.%d", s.Ino, s.Btime.Sec, s.Btime.Nsec), born
}
