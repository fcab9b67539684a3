package broker

import "golang.org/x/sys/unix"

// addLegacy adds the calls that came before the *at family.
func addLegacy(t map[uintptr]handler) {
	const creat = unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	t[unix.SYS_OPEN] = func(c *call) error { return c.open(c.path(0), c.int(1), c.mode(2)) }
	t[unix.SYS_CREAT] = func(c *call) error { return c.open(c.path(0), creat, c.mode(1)) }
	t[unix.SYS_MKDIR] = func(c *call) error { return c.mkdir(c.path(0), c.mode(1)) }
	t[unix.SYS_MKNOD] = func(c *call) error { return c.mknod(c.path(0), c.mode(1)) }
	t[unix.SYS_SYMLINK] = func(c *call) error { return c.symlink(c.args[0], c.path(1)) }
	t[unix.SYS_LINK] = func(c *call) error { return c.link(c.path(0), c.path(1), 0) }
	t[unix.SYS_UNLINK] = func(c *call) error { return c.unlink(c.path(0), 0) }
	t[unix.SYS_RMDIR] = func(c *call) error { return c.unlink(c.path(0), unix.AT_REMOVEDIR) }
	t[unix.SYS_RENAME] = func(c *call) error { return c.rename(c.path(0), c.path(1), 0) }
	t[unix.SYS_CHMOD] = func(c *call) error { return c.chmod(c.path(0), c.mode(1)) }
	t[unix.SYS_CHOWN] = func(c *call) error { return c.chown(c.path(0), c.int(1), c.int(2)) }
	t[unix.SYS_LCHOWN] = func(c *call) error { return c.chown(c.path(0).with(noFollow), c.int(1), c.int(2)) }
	t[unix.SYS_UTIME] = func(c *call) error { return c.touch(c.path(0), c.args[1], seconds) }
	t[unix.SYS_UTIMES] = func(c *call) error { return c.touch(c.path(0), c.args[1], microseconds) }
	t[unix.SYS_FUTIMESAT] = func(c *call) error { return c.touch(c.at(0), c.args[2], microseconds) }
}

// addLegacyStats adds the calls for [Stat] that came before the *at family.
func addLegacyStats(t map[uintptr]handler) {
	t[unix.SYS_STAT] = func(c *call) error { return c.advise(Stat, c.path(0)) }
	t[unix.SYS_LSTAT] = func(c *call) error { return c.advise(Stat, c.path(0).with(noFollow)) }
	t[unix.SYS_ACCESS], t[unix.SYS_READLINK] = t[unix.SYS_STAT], t[unix.SYS_LSTAT]
}
